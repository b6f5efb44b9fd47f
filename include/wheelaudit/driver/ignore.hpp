#pragma once

#include "wheelaudit/model/result.hpp"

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

}  // namespace wheelaudit::driver
