// How a report arranges the findings of a whole run, so that each cause is told once, and counted once in
// every format. Nothing here is escaped.
#pragma once

#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

// An input, or one distribution of an environment.
struct Holder {
  auto operator<=>(const Holder&) const = default;

  size_t result;  // its place among the results
  std::string distribution;
};

// What starts with one `error[...]` or `warning[...]` line.
struct Paragraph {
  const FindingReport& first() const { return groups.front().first(); }

  std::vector<FindingGroup> groups;  // several only if it is folded
  bool is_folded = false;
};

// The paragraphs that the same holders have.
struct Chapter {
  std::vector<Holder> holders;
  std::vector<Paragraph> paragraphs;
};

enum class Folding : std::uint8_t {
  none,          // nor is a cause shared between holders
  optional,      // a rule's warnings about optional parts are one paragraph in each chapter
  all_harmless,  // for a large stack: those, and its warnings about false tags, are one paragraph in the
                 // whole report
};

// Chapters come in the order of their first holders, or with `all_harmless`, worst first.
std::vector<Chapter> outline(std::span<const Result> results, Folding folding);

// Adds each paragraph to the count of its kind.
void count_causes(const std::vector<Chapter>& chapters, Summary& summary);

}  // namespace wheelaudit::report
