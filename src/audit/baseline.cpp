#include "wheelaudit/audit/baseline.hpp"

#include <set>

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

namespace {

// `libfoo-#.so.#` for `libfoo-1a2b3c4d.so.5.0.0`. The 2 of `_mod2.so` is part of its name.
std::string without_versions(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const std::string_view word = before(name, "-./");
    const bool varies =
        !plain.empty() && plain.back() != '/' && !word.empty() && (is_repair_hash(word) || is_digit(word[0]));
    if (varies && plain.size() > 1 && plain[plain.size() - 2] == '#')
      plain.pop_back();
    else
      plain += varies ? "#" : word;
    plain += name.substr(word.size(), 1);
    name.remove_prefix(std::min(name.size(), word.size() + 1));
  }
  return plain;
}

// libfoo.so.2 is another library than libfoo.so.1, and GLIBC_2.34 another need than GLIBC_2.28. So a name
// keeps its number, unless it is that of a file in the wheel.
std::string steady_words(const std::string& message) {
  Strings words = split_any(message, " ,;:()");
  for (std::string& word : words) {
    if (is_digit(word[0]) || word.starts_with("manylinux") || word.starts_with("musllinux"))
      word = "#";
    else if (mentions(word, "/") || has_repair_hash(word))
      word = without_versions(word);
  }
  return join(words, " ");
}

std::string distribution_blamed(const Result& result, const Finding& finding) {
  return is_distribution(result.kind)
             ? (result.name.empty() ? std::string(base_name(result.path)) : result.name)
             : finding.distribution;
}

std::set<std::string> symbols_of(const Finding& finding) {
  const auto found = finding.details.find("symbols");
  const Strings* symbols = found == finding.details.end() ? nullptr : std::get_if<Strings>(&found->second);
  // Which calls need a version makes no difference to whether the version is there.
  if (symbols == nullptr || finding.details.contains("needed")) return {};
  return {symbols->begin(), symbols->end()};
}

// Symbols are compared apart, and a requirement's bounds move from release to release.
std::string gist_of(const Finding& finding) {
  if (!symbols_of(finding).empty() && !finding.headline.empty()) return finding.headline;
  const std::string requirement = finding.detail("requirement");
  return requirement.empty() ? finding.message
                             : replace_all(finding.message, requirement, before(requirement, "<>=!~ ([@"));
}

// An extension module is the same one whichever Python it is built for.
std::string steady_member(const std::string& member) {
  const ModuleName module(member);
  return without_versions(module.is_tagged() ? replace_all(member, "." + module.abi + ".", ".") : member);
}

std::string key_of(const Result& result, const Finding& finding) {
  Strings machines;
  for (const PlatformTag& tag : result.platform_tags())
    machines.push_back(fmt::format("{} {}", tag.family(), tag.architecture));
  sort_unique(machines);
  // The actual hash tells one damaged content from another.
  return valid_utf8(
      join({normal_project_name(distribution_blamed(result, finding)), join(machines, " "), finding.rule,
            steady_member(finding.member), steady_words(gist_of(finding)), finding.detail("actual")},
           "\n"));
}

// Modules come and go with releases, so one more is no news. A command or a whole package is.
bool breaks_more(const Finding& earlier, const Finding& later) {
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
bool can_be_baselined(const Finding& finding) {
  const Rule* rule = rule_of(finding);
  return finding.severity != Severity::note && !finding.leaves_unread() &&
         (rule == nullptr || rule->ignoring != Rule::Ignoring::never);
}

}  // namespace

bool Baseline::Entry::covers(const Finding& later) const {
  return finding.severity <= later.severity && !breaks_more(finding, later) &&
         std::ranges::includes(symbols_of(finding), symbols_of(later));
}

Baseline::Baseline(const std::vector<Result>& earlier) {
  for (const Result& result : earlier) {
    for (const Finding& finding : result.findings) {
      if (!can_be_baselined(finding)) continue;
      const std::string owner = distribution_blamed(result, finding);
      entries_[key_of(result, finding)].push_back(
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
  for (Finding& finding : result.findings) {
    const auto alike = can_be_baselined(finding) ? entries_.find(key_of(result, finding)) : entries_.end();
    if (alike == entries_.end()) continue;
    Strings new_targets = finding.targets;
    matched_keys_.insert(alike->first);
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

}  // namespace wheelaudit
