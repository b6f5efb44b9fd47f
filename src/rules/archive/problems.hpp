#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Turns the readers' problems of one kind into errors.
inline void report_problems(const Tree& tree, Problem::Kind kind, Findings& out) {
  for (const Problem& problem : tree.problems) {
    if (problem.kind != kind) continue;
    Finding& finding = out.emplace_back(Finding{problem.cause, problem.member});
    if (kind == Problem::Kind::corrupt && tree.is_damaged_on_server)
      finding.cause.help =
          fmt::format("all {} bytes arrived, so this is what the server has; tell whoever keeps it",
                      tree.wheel()->archive_size);
    if (!problem.stops_reading || kind != Problem::Kind::ambiguous) continue;
    finding.flags.unread = true;
    finding.cause.consequence = "it could not be read, so this finding cannot be ignored";
  }
}

}  // namespace wheelaudit::rules
