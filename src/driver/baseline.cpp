#include "wheelaudit/driver/baseline.hpp"

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/report/key.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

std::string distribution_blamed(const Result& result, const FindingReport& finding) {
  return is_distribution(result.kind)
             ? (result.name.empty() ? std::string(base_name(result.path)) : result.name)
             : finding.distribution;
}

// The items of a finding's list are no part of its key, so that it is not new when one of them goes.
std::set<std::string> items_of(const FindingReport& finding) {
  // Which calls need a version makes no difference to whether the version is there.
  Strings items = finding.details.contains("needed") ? Strings() : finding.detail_list("symbols");
  append(items, finding.detail_list("modules"));
  append(items, transformed(finding.detail_list("entries"), report::steady_path));
  items = transformed(items, valid_utf8);  // as saved results have them
  return {items.begin(), items.end()};
}

std::string entry_name_of(const Result& result, const FindingReport& finding) {
  Strings machines;
  for (const PlatformTag& tag : result.platform_tags())
    machines.push_back(fmt::format("{} {}", tag.family(), tag.architecture));
  sort_unique(machines);
  return valid_utf8(join({normal_project_name(distribution_blamed(result, finding)), join(machines, " "),
                          report::key_of(finding)},
                         "\n"));
}

// Modules come and go with releases, so one more is no news. A command or a whole package is.
bool breaks_more(const FindingReport& earlier, const FindingReport& later) {
  if (!earlier.impact || !later.impact || !is_breakage(*later.impact)) return false;
  return *later.impact < *earlier.impact ||
         std::ranges::any_of(
             later.breaks,
             [&](const std::string& name) {
               const auto is_inside = [&](const std::string& old) { return old.starts_with(name + "."); };
               return !contains(earlier.breaks, name) &&
                      (!mentions(name, ".") || std::ranges::any_of(earlier.breaks, is_inside));
             });
}

// What could not be read never passes.
bool can_be_baselined(const FindingReport& finding) {
  const rules::Rule* rule = systems::rule_named(finding.rule);
  return finding.severity != Severity::note && !finding.flags.unread &&
         (rule == nullptr || rule->ignoring != rules::Rule::Ignoring::never);
}

}  // namespace

// The actual hash tells one damaged content from another.
bool Baseline::Entry::covers(const FindingReport& later) const {
  return finding.severity <= later.severity && finding.detail("actual") == later.detail("actual") &&
         !breaks_more(finding, later) && std::ranges::includes(items_of(finding), items_of(later));
}

Baseline::Baseline(const std::vector<Result>& earlier) {
  for (const Result& result : earlier) {
    for (const FindingReport& finding : result.findings) {
      if (!can_be_baselined(finding)) continue;
      const std::string owner = distribution_blamed(result, finding);
      entries_[entry_name_of(result, finding)].push_back(
          {finding,
           fmt::format("{}: {}: {}{}{}", owner.empty() ? result.path : owner, finding.rule, finding.member,
                       finding.member.empty() ? "" : ": ", finding.message),
           !result.targets.empty()});
    }
  }
}

void Baseline::mark(Result& result) {
  if (entries_.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (FindingReport& finding : result.findings) {
    const auto alike = entries_.find(entry_name_of(result, finding));
    if (alike == entries_.end()) continue;
    // An entry is not stale if its finding has only become a note.
    matched_keys_.insert(alike->first);
    if (!can_be_baselined(finding)) continue;
    Strings new_targets = finding.targets;
    for (const Entry& entry : alike->second) {
      if (!entry.covers(finding)) continue;
      std::erase_if(new_targets, [&](const std::string& target) {
        return !entry.had_targets || contains(entry.finding.targets, target);
      });
      finding.is_baselined = new_targets.empty();
      if (finding.is_baselined) break;
    }
  }
}

Strings Baseline::stale_entries() const {
  Strings stale;
  for (const auto& [key, entries] : entries_)
    for (const Entry& entry : entries)
      if (!matched_keys_.contains(key)) stale.push_back(entry.label);
  sort_unique(stale);
  return stale;
}

}  // namespace wheelaudit::driver
