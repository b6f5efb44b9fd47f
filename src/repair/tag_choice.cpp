#include "repair/tag_choice.hpp"

namespace wheelaudit::repair {

namespace {

constexpr std::array damage_rules{"archive-corrupt", "archive-ambiguous", "archive-unsafe-path",
                                  "limit-exceeded",  "filename-invalid",  "metadata-invalid",
                                  "record-mismatch", "elf-corrupt"};
constexpr std::array tag_rules{
    "symbol-version", "symbol-forbidden", "symbol-undefined",      "library-missing", "isa-level",
    "elf-unloadable", "page-alignment",   "architecture-mismatch", "libc-mismatch"};

// ARMv6 is audited as ARMv7 is, but no manylinux tag installs there.
std::string_view cpu_of(const PlatformTag& tag) {
  const Architecture* architecture = find_architecture(tag.architecture);
  return architecture == nullptr || tag.architecture == "armv6l" ? std::string_view(tag.architecture)
                                                                 : architecture->name;
}

}  // namespace

Result only_errors_of(Result result, std::span<const char* const> rules) {
  std::erase_if(result.findings, [&](const FindingReport& finding) {
    return finding.severity != Severity::error || !contains(rules, finding.rule);
  });
  return result;
}

std::optional<PlatformTag> asked_tag(const std::string& plat, const std::string& architecture) {
  if (plat.empty() || plat == "auto") return std::nullopt;
  PlatformTag tag = PlatformTag::parse(plat);
  if (tag.is_linux() && tag.architecture.empty())
    tag = PlatformTag::parse(fmt::format("{}_{}", tag.text, architecture));
  if (!tag.is_linux() || find_architecture(tag.architecture) == nullptr)
    throw Failure(fmt::format("unknown platform tag '{}'; see `wheelaudit list policies`", plat));
  if (find_architecture(tag.architecture) != find_architecture(architecture))
    throw Failure(fmt::format("it is for {}, so it cannot be tagged {}", architecture, tag.text));
  return tag;
}

void require_undamaged(const Result& input) {
  Result damage = only_errors_of(input, damage_rules);
  if (damage.findings.empty()) return;
  const bool is_only_stale = std::ranges::all_of(damage.findings, [](const FindingReport& finding) {
    return finding.rule == "record-mismatch" && finding.impact == Impact::promise;
  });
  throw Refused(Refused::Stage::input,
                is_only_stale ? "it is damaged, or was changed after the build; if that was meant, --ignore "
                                "record-mismatch writes a new RECORD"
                              : "it is damaged, which --ignore cannot accept",
                std::move(damage));
}

Result TagChooser::faults_under(const PlatformTag& tag) const {
  return only_errors_of(audit_as_({tag.text}), tag_rules);
}

void TagChooser::require(const PlatformTag& tag) const {
  if (Result faults = faults_under(tag); !faults.findings.empty())
    throw Refused(Refused::Stage::tag, "it does not meet " + tag.text, std::move(faults));
}

// A claimed tag between two tables, such as 2_29, may be older than the first table that fits.
PlatformTag TagChooser::oldest_tag_met(const std::optional<PlatformTag>& asked) const {
  // Binaries that link no libc suit either, so the tag that is asked for tells which is meant.
  const Result now = audit_as_(asked && platforms_.size() == 1 ? Strings{asked->text} : platforms_);
  const PlatformTag by_versions = PlatformTag::parse(now.symbol_tag);
  if (by_versions.libc == Libc::none)
    throw Refused(Refused::Stage::tag, "it needs versions that no policy allows",
                  only_errors_of(now, tag_rules));
  std::vector<PlatformTag> candidates{by_versions};
  for (const systems::Policy& policy : systems::Policy::tables(by_versions.libc, by_versions.architecture))
    if (policy.tag.libc_version > by_versions.libc_version) candidates.push_back(policy.tag);
  for (const PlatformTag& tag : claimed_)
    if (tag.libc == by_versions.libc && tag.architecture == by_versions.architecture)
      candidates.push_back(tag);
  std::ranges::stable_sort(candidates, {}, &PlatformTag::libc_version);
  for (const PlatformTag& tag : candidates)
    if (faults_under(tag).findings.empty()) return tag;
  throw Refused(Refused::Stage::tag, "it meets no tag", faults_under(by_versions));
}

// A tag for another system stays as it is, so it has to be true.
void TagChooser::require_other_system(const PlatformTag& tag, const PlatformTag& chosen) const {
  if (tag.is_linux() && find_architecture(tag.architecture) == find_architecture(chosen.architecture))
    throw Refused(Refused::Stage::tag,
                  fmt::format("it is tagged {}, and {} is another architecture", tag.text, chosen.text), {});
  require(tag);
}

Strings TagChooser::choose_platforms(const std::optional<PlatformTag>& asked, const RewriteOptions& options,
                                     const std::function<void(const std::string&)>& log) const {
  std::vector<PlatformTag> tags;
  if (asked) {
    require(*asked);
    tags.push_back(*asked);
  }
  if (!asked || (options.bundle && !options.only_plat && asked->libc != Libc::none))
    tags.push_back(oldest_tag_met(asked));
  Strings platforms;
  // A true tag for the other libc stays. So does any true tag under repair, as with auditwheel.
  for (const PlatformTag& tag : claimed_) {
    if (tag.system == PlatformTag::System::any) continue;
    if (!tag.is_linux() || cpu_of(tag) != cpu_of(tags[0])) {
      require_other_system(tag, tags[0]);
      platforms.push_back(tag.text);
      continue;
    }
    const bool is_true = tag.libc != Libc::none && faults_under(tag).findings.empty();
    if (is_true && (tag.libc != tags[0].libc || options.bundle)) tags.push_back(tag);
    if (!is_true && tag.libc != Libc::none) log("dropping the false tag " + tag.text);
  }
  for (const PlatformTag& tag : tags) {
    platforms.push_back(PlatformTag::of(tag.libc, tag.libc_version, tag.architecture).text);
    if (!tag.legacy_alias().empty()) platforms.push_back(tag.legacy_alias());
  }
  sort_unique(platforms);
  return platforms;
}

}  // namespace wheelaudit::repair
