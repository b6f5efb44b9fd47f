#include "systems/common/checks.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Subject, Text, Subject, Text, Text> needs_newer_system{
    "release", "tagged {}, but needs {} {}{}{}{}", "{6}"};

std::string describe_demand(const OsDemand& demand, std::string_view system) {
  const std::string release = fmt::format("{} {}", system, demand.release.text());
  const bool is_symbol = demand.cause == OsDemand::Cause::symbol;
  return fmt::format("uses {}, from {} on", is_symbol ? readable_symbol(demand.what) : demand.what, release);
}

std::string how_to_lower(const PlatformTag& tag, const Version& needed) {
  const std::string release = tag.release.text();
  if (tag.system == PlatformTag::System::android)
    return fmt::format("build for API level {}, or tag the wheel android_{}", release, needed.text());
  if (tag.system == PlatformTag::System::ios)
    return fmt::format("build with IPHONEOS_DEPLOYMENT_TARGET={}, or tag the wheel ios_{}", release,
                       needed.text('_'));
  return fmt::format(
      "build it from source with MACOSX_DEPLOYMENT_TARGET={}, since Homebrew's libraries are for the build "
      "machine's macOS, or tag the wheel "
      "macosx_{}_{}",
      release, needed[0], needed[0] > 10 ? 0 : needed[1]);
}

Finding describe_demands(const TagPlatform& platform, const File& file,
                         const std::vector<OsDemand>& demands) {
  const PlatformTag& tag = platform.tag;
  const Version needed = std::ranges::max(demands, {}, &OsDemand::release).release;
  const bool is_past_tags =
      tag.system == PlatformTag::System::macos && needed[0] > 10 && needed[0] == tag.release[0];
  const std::string cpu = file.binary->slices.size() > 1 ? platform.cpu_in_binaries : "";
  Finding finding{
      .cause = needs_newer_system(tag.text, tag.family(), needed.text(), cpu.empty() ? "" : " on ", cpu,
                                  is_past_tags ? ", which no tag can say" : "",
                                  is_past_tags ? "" : how_to_lower(tag, needed)),
      .member = file.member,
      .severity = is_past_tags ? Severity::note : Severity::error,
      .details = {{"needed", needed.text()}, {"allowed", tag.release.text()}}};
  constexpr size_t most_lines = 4;
  for (const OsDemand& demand : demands)
    if (demand.cause != OsDemand::Cause::declared && finding.evidence.size() < most_lines)
      add_unique(finding.evidence, describe_demand(demand, tag.family()));
  if (finding.evidence.empty() && !is_past_tags) finding.impact = Impact::promise;
  return finding;
}

}  // namespace

void check_os_versions(const rules::PlatformContext& context, Findings& out) {
  const TagPlatform& platform = tag_platform_of(context);
  for_each_slice<Slice>(context, [&](const File& file, const Slice& slice) {
    std::vector<OsDemand> demands = platform.demands_of(slice);
    std::erase_if(demands, [&](const OsDemand& demand) { return demand.release <= platform.tag.release; });
    if (!demands.empty()) out.push_back(describe_demands(platform, file, demands));
  });
}

}  // namespace wheelaudit::systems
