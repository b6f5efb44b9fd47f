#include "wheelaudit/rules/problems.hpp"

namespace wheelaudit {

void report_problems(const Tree& tree, Problem::Kind kind, Findings& out) {
  for (const Problem& problem : tree.problems) {
    if (problem.kind != kind) continue;
    out.push_back({.member = problem.member, .message = problem.message, .help = problem.help});
    if (!problem.stops_reading || kind != Problem::Kind::ambiguous) continue;
    out.back().details[Finding::unread] = true;
    out.back().consequence = "it could not be read, so this finding cannot be ignored";
  }
}

}  // namespace wheelaudit
