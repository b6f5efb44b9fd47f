#include "wheelaudit/driver/ignore.hpp"

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

Ignore::Ignore(std::string_view text) : text_(text) {
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    wheel_ = text.substr(at + 1);
    text = text.substr(0, at);
  }
  const rules::Rule& rule = systems::find_rule(before(text, ":"));
  rule_ = rule.id;
  if (rule_.size() < text.size()) member_ = text.substr(rule_.size() + 1);
  if (rule.ignoring == rules::Rule::Ignoring::never)
    throw Failure(rule_ + " cannot be ignored: what could not be read never passes");
  if (rule.ignoring == rules::Rule::Ignoring::by_member && member_.empty())
    throw Failure(fmt::format("{0} can be ignored only by member, as in {0}:demo/tests/*", rule_));
}

bool Ignore::matches(const FindingReport& finding, const std::string& path) const {
  return finding.rule == rule_ && !finding.flags.unread &&
         (member_.empty() || member_ == finding.member || glob_match(member_, finding.member)) &&
         (wheel_.empty() || glob_match(wheel_, std::string(base_name(path))) || glob_match(wheel_, path) ||
          (!finding.distribution.empty() && glob_match(wheel_, finding.distribution)));
}

}  // namespace wheelaudit::driver
