// With --upload, each project's files are compared before any is checked, so that results can still be told
// one by one. A wheel's directory and METADATA are enough for that.
#pragma once

#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::driver {

class Releases {
 public:
  Releases(const std::vector<scan::Input>& inputs, const rules::RuleSettings& settings, Pool& pool);

  // What the input's peers show of it.
  std::vector<FindingReport> findings_on(const std::string& path) const;
  // Without a verdict. Throws Failure.
  Result check_sdist(const scan::Input& sdist) const;

 private:
  void compare(const std::vector<const scan::Input*>& files, Pool& pool);

  const rules::RuleSettings& settings_;
  std::map<std::string, std::vector<FindingReport>> findings_;  // by path
  std::map<std::string, Result> sdists_;                        // those that had to be read for a comparison
};

}  // namespace wheelaudit::driver
