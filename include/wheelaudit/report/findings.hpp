// How the formats tell findings. Nothing here is escaped.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

// Findings with one cause, to be told once.
struct FindingGroup {
  const FindingReport& first() const { return *findings.front(); }
  const std::string& headline() const {
    return first().headline.empty() ? first().message : first().headline;
  }
  // The one that breaks the most.
  const FindingReport& worst() const;
  // All the modules and commands that they stop.
  Strings broken() const;

  std::vector<const FindingReport*> findings;
};

// Sorted, and without those that a package among them stands for.
Strings outermost_modules(Strings names);

// Of those with one severity, what breaks the most comes first.
std::vector<FindingGroup> group_findings(const Result& result);

// The lines under a group's headline, indented: members with their evidence, the consequence, and help.
// Unless `whole`, long lists are cut.
Strings cause_details(const FindingGroup& group, bool whole);
// The same, after what the group breaks.
Strings group_details(const FindingGroup& group, bool whole);
// For a large stack: what it breaks, the first evidence or the consequence, and one help.
Strings brief_details(const FindingGroup& group);
// A finding in one sentence, with its member and help.
std::string one_line(const FindingReport& finding);

// For tools that track findings. A fingerprint rests on the key, so it stays the same in a project's next
// release, and no two in a report are the same.
class Fingerprints {
 public:
  std::string of(const Result& result, const FindingReport& finding);

 private:
  std::unordered_map<std::string, size_t> given_;
};

// CI services want a path from the root of the checkout. One outside it, and an address, stay as they are.
std::string path_in_checkout(const std::string& path);

// The modules and commands, and under that the chain that leads from the first to the fault. Empty if it is
// not known to break any.
Strings breakage_lines(const FindingGroup& group, bool whole);

// The same in a few words: the first name, and how many more.
std::string breakage_in_short(const FindingGroup& group);

// All that one rule has to say of optional parts, in two lines: what is wrong, and which members.
std::pair<std::string, std::string> sum_up_optional(std::span<const FindingGroup> groups);

}  // namespace wheelaudit::report
