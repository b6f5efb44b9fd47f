// From findings to a verdict. This needs the result alone, and none of the input.
#pragma once

#include "wheelaudit/driver/baseline.hpp"

namespace wheelaudit::driver {

// RULE[:MEMBER][@WHEEL], where MEMBER and WHEEL are globs.
class Ignore {
 public:
  // Throws Failure for an unknown rule, and for one that may not be ignored.
  explicit Ignore(std::string_view text);
  bool matches(const FindingReport& finding, const std::string& path) const;
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string rule_;
  std::string member_;
  std::string wheel_;
};

struct VerdictPolicy {
  std::span<const Ignore> ignores;
  bool strict = false;
  FailOn fail_on = FailOn::promise;
  Baseline* baseline = nullptr;
  bool for_installer = false;
  bool is_of_installation = false;
};

// Drops what is ignored, lowers each finding that `fail_on` lets pass, and gives the input, each target and
// each distribution its verdict. What the baseline has does not fail. Returns the ignores that matched.
std::set<const Ignore*> apply_policy(const VerdictPolicy& policy, Result& result);

}  // namespace wheelaudit::driver
