// Which tags a rewritten wheel gets. Each is tried by an audit.
#pragma once

#include "wheelaudit/repair/rewrite.hpp"

namespace wheelaudit::repair {

// The result with only the errors of those rules.
Result only_errors_of(Result result, std::span<const char* const> rules);

// The tag that --plat names, with the wheel's architecture if it has none. Throws Failure.
std::optional<PlatformTag> asked_tag(const std::string& plat, const std::string& architecture);

// No tag is true of a damaged wheel. Throws Refused.
void require_undamaged(const Result& input);

class TagChooser {
 public:
  // Audits the wheel as if it had those platform tags.
  using AuditAs = std::function<Result(const Strings& platforms)>;

  TagChooser(const WheelName& claimed, AuditAs audit_as)
      : platforms_(claimed.platforms), claimed_(claimed.platform_tags()), audit_as_(std::move(audit_as)) {}

  // Each throws Refused.
  void require(const PlatformTag& tag) const;
  PlatformTag oldest_tag_met(const std::optional<PlatformTag>& asked) const;
  Strings choose_platforms(const std::optional<PlatformTag>& asked, const RewriteOptions& options,
                           const std::function<void(const std::string&)>& log) const;

 private:
  Result faults_under(const PlatformTag& tag) const;
  void require_other_system(const PlatformTag& tag, const PlatformTag& chosen) const;

  Strings platforms_;
  std::vector<PlatformTag> claimed_;
  AuditAs audit_as_;
};

}  // namespace wheelaudit::repair
