#include "systems/apple/platform.hpp"

#include "systems/apple/refusals.hpp"
#include "wheelaudit/base/table.hpp"

namespace wheelaudit::systems {

namespace {

std::string cpu_in(const PlatformTag& tag) {
  return tag.architecture.substr(0, tag.architecture.find("_iphone"));
}

std::string_view name_of(formats::AppleSystem system) {
  return system == formats::AppleSystem::macos           ? "macOS"
         : system == formats::AppleSystem::ios           ? "iOS"
         : system == formats::AppleSystem::ios_simulator ? "the iOS simulator"
                                                         : "another of Apple's systems";
}

// Programs from before macOS 11 know it as 10.16.
Version by_its_own_number(const Version& macos) { return macos == Version{10, 16} ? Version{11, 0} : macos; }

void add_dated_symbols(const formats::MachOFacts& slice, std::vector<OsDemand>& demands) {
  static const std::vector<Row> dated = read_table("macos-symbols.tsv");
  for (const formats::MachOFacts::Import& import : slice.imports) {
    if (import.is_weak || import.library < 0) continue;
    const std::string& library = slice.dylibs[import.library - 1].name;
    for (const Row& row : dated) {
      const bool is_prefix = row[0].ends_with('*');
      if (library == row[1] &&
          (is_prefix ? import.name.starts_with(before(row[0], "*")) : import.name == row[0]))
        demands.push_back({Version::parse(row[2]), OsDemand::Cause::symbol, import.name});
    }
  }
}

}  // namespace

bool is_apple_system_path(std::string_view path) {
  return path.starts_with("/usr/lib/") || path.starts_with("/System/Library/");
}

ApplePlatform::ApplePlatform(const PlatformTag& own_tag)
    : TagPlatform(own_tag, cpu_in(own_tag),
                  own_tag.system == PlatformTag::System::macos ? cpu_in(own_tag) : ""),
      system(own_tag.system == PlatformTag::System::macos ? formats::AppleSystem::macos
             : own_tag.text.ends_with("simulator")        ? formats::AppleSystem::ios_simulator
                                                          : formats::AppleSystem::ios) {
  constexpr Version first_simulator_on_arm{14, 0};
  if (cpu_in_binaries == "arm64") first_python = {3, 8};
  if (system == formats::AppleSystem::macos) tag.release = by_its_own_number(tag.release);
  if (system == formats::AppleSystem::ios_simulator && cpu_in_binaries == "arm64")
    tag.release = std::max(tag.release, first_simulator_on_arm);
}

// On iOS a framework has no folder for each version. IOKit is the exception (dyld's list of aliases for its
// cache).
bool ApplePlatform::may_have(std::string_view system_path) const {
  const std::string_view library = base_name(system_path);
  return system == formats::AppleSystem::macos || library == "IOKit" ||
         (!mentions(system_path, ".framework/Versions/") && library != "AppKit" && library != "Cocoa");
}

bool ApplePlatform::takes(const Slice& slice) const {
  return static_cast<const formats::MachOFacts&>(slice).build_for(system) != nullptr;
}

std::vector<OsDemand> ApplePlatform::demands_of(const Slice& slice) const {
  const auto& facts = static_cast<const formats::MachOFacts&>(slice);
  const Version& minimum = facts.build_for(system)->minimum;
  if (system != formats::AppleSystem::macos) return {{minimum}};
  std::vector<OsDemand> demands{{by_its_own_number(minimum)}};
  if (facts.has_chained_fixups) demands.push_back({{10, 15}, OsDemand::Cause::feature, "chained fixups"});
  add_dated_symbols(facts, demands);
  return demands;
}

bool ApplePlatform::refuses(const Slice& slice) const {
  const auto& facts = static_cast<const formats::MachOFacts&>(slice);
  return facts.signature.state > formats::CodeSignature::State::sound ||
         std::ranges::any_of(dyld_refusals(facts, system), &DyldRefusal::is_certain);
}

std::string ApplePlatform::kind_of(const Binary& binary) const {
  const auto* facts = dynamic_cast<const formats::MachOFacts*>(binary.slices[0].get());
  if (facts == nullptr || facts->builds.empty() || (system == formats::AppleSystem::macos && takes(*facts)))
    return TagPlatform::kind_of(binary);
  return fmt::format("a file for {} on {}", name_of(facts->builds[0].system), listed(binary.cpus()));
}

std::string ApplePlatform::summary() const {
  return system == formats::AppleSystem::macos ? cpu_in_binaries
                                               : fmt::format("{} on {}", name_of(system), cpu_in_binaries);
}

}  // namespace wheelaudit::systems
