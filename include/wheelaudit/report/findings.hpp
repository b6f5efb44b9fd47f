// How the formats group findings, and how they tell one by itself. Nothing here is escaped.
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
  // All the modules and commands that they stop, top-level packages first.
  Strings broken() const;

  std::vector<const FindingReport*> findings;
  std::vector<const FindingReport*> of_same_culprit;  // other faults, which are only mentioned
};

// Sorted, and without those that a package among them stands for.
Strings outermost_modules(Strings names);

// Of those with one severity, what breaks the most comes first.
std::vector<FindingGroup> group_findings(const Result& result);

// "error[RULE]: MEMBER: MESSAGE".
std::string told_briefly(const FindingReport& finding);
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

}  // namespace wheelaudit::report
