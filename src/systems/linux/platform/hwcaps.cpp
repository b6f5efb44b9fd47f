#include "systems/linux/platform/hwcaps.hpp"

#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::systems {

namespace {

// A platform as it is on some of its machines.
class PlatformVariant final : public LinuxPlatform {
 public:
  explicit PlatformVariant(const LinuxPlatform& usual) : LinuxPlatform(usual), usual_(&usual) {}

  analysis::Found open(const std::string& path) const override { return usual_->open(path); }
  bool may_list_library(const std::string& start) const override { return usual_->may_list_library(start); }

  std::vector<analysis::Place> default_places(const std::string& library) const override {
    std::vector<analysis::Place> places = usual_->default_places(library);
    const auto builds = tuned_builds.find(level_of_best(traits.subfolders));
    if (builds == tuned_builds.end() || !builds->second.contains(library)) return places;
    std::erase_if(places, [](const analysis::Place& place) { return place.via == analysis::Via::cache; });
    places.insert(places.begin(), {builds->second.at(library), analysis::Via::cache});
    return places;
  }

 private:
  const LinuxPlatform* usual_;
};

using Variants = std::vector<std::unique_ptr<analysis::Platform>>;

// Gives the new one's traits, for the caller to change.
LoaderTraits& add_variant(const LinuxPlatform& usual, std::string condition, Variants& variants) {
  variants.push_back(std::make_unique<PlatformVariant>(usual));
  variants.back()->condition = std::move(condition);
  return static_cast<LinuxPlatform&>(*variants.back()).traits;
}

// Best first, from each architecture's dl-hwcaps-subdirs.c.
Strings hwcaps_names(const Architecture& architecture) {
  if (architecture.name == "x86_64") return {"x86-64-v4", "x86-64-v3", "x86-64-v2"};
  if (architecture.name == "ppc64le") return {"power10", "power9"};
  return architecture.name == "s390x" ? Strings{"z16", "z15", "z14", "z13"} : Strings();
}

// The loader stops at a file of the right name, even if it is no library.
bool has_library_under(const Tree& tree, const std::string& subfolder) {
  const std::string ending = "/" + subfolder;
  if (std::ranges::none_of(tree.folders, [&](std::string_view folder) { return folder.ends_with(ending); }))
    return false;
  return std::ranges::any_of(tree.files, [&](const File& file) {
    return parent_of(file.path).ends_with(ending) && (file.binary || mentions(file.name(), ".so"));
  });
}

bool has_build_for(const LinuxPlatform& platform, int level) {
  return platform.tuned_builds.contains(level) &&
         std::ranges::any_of(platform.tuned_builds.at(level),
                             [&](const auto& build) { return level_of_folder(build.second) == level; });
}

bool uses_platform_token(const Tree& tree) {
  return std::ranges::any_of(tree.binaries, [](const File* file) {
    const formats::ElfFacts* elf = formats::partial_elf_of(*file->binary);
    const auto has_token = [](const std::string& text) { return mentions(text, "PLATFORM"); };
    return elf != nullptr &&
           (has_token(elf->search_path().value_or("")) || std::ranges::any_of(elf->needed, has_token));
  });
}

void add_hwcaps_variants(const LinuxPlatform& platform, const Tree& tree, Variants& variants) {
  Strings subfolders = platform.traits.subfolders;
  Strings names = hwcaps_names(*platform.traits.architecture);
  std::ranges::reverse(names);
  for (const std::string& name : names) {
    subfolders.insert(subfolders.begin(), "glibc-hwcaps/" + name);
    const int level = level_of_best(subfolders);
    if (!has_library_under(tree, subfolders[0]) && !has_build_for(platform, level)) continue;
    LoaderTraits& traits =
        add_variant(platform, "on a CPU for which the loader prefers " + subfolders[0], variants);
    traits.subfolders = subfolders;
    traits.isa_level = std::max(traits.isa_level, level);
  }
}

}  // namespace

Strings legacy_subfolders(const LoaderTraits& traits) {
  if (traits.libc != Libc::glibc || traits.version >= Version{2, 37}) return {};
  Strings names;
  if (!traits.platform_token.empty()) names.push_back(traits.platform_token);
  if (traits.platform_token == intel_platform) names.emplace_back(traits.architecture->name);
  Strings subfolders;
  for (const std::string& name : names) subfolders.push_back("tls/" + name);
  subfolders.emplace_back("tls");
  append(subfolders, names);
  return subfolders;
}

Strings subfolders_on_level(const LoaderTraits& traits, int level) {
  Strings subfolders;
  for (; traits.architecture->name == "x86_64" && traits.searches_hwcaps && level >= 2; --level)
    subfolders.push_back(fmt::format("glibc-hwcaps/x86-64-v{}", level));
  append(subfolders, legacy_subfolders(traits));
  return subfolders;
}

int level_of_folder(std::string_view path) {
  for (int level = 2; level <= 4; ++level)
    if (parent_of(path).ends_with(fmt::format("glibc-hwcaps/x86-64-v{}", level))) return level;
  return 1;
}

int level_of_best(const Strings& subfolders) {
  return subfolders.empty() ? 1 : level_of_folder(subfolders[0] + "/");
}

Variants LinuxPlatform::variants(const Tree& tree) const {
  Variants variants;
  const bool is_machine = kind == Kind::machine;
  if ((is_machine && cpu.is_known()) || traits.libc != Libc::glibc) return variants;
  const bool any_release = !is_machine && kind != Kind::distribution;
  if (traits.searches_hwcaps) add_hwcaps_variants(*this, tree, variants);

  const Strings legacy = legacy_subfolders(traits);
  const auto used =
      std::ranges::find_if(legacy, [&](const std::string& each) { return has_library_under(tree, each); });
  if (any_release && used != legacy.end())
    add_variant(*this, "under glibc before 2.37, which prefers the subfolder " + *used, variants).subfolders =
        legacy;

  if (traits.architecture->name == "x86_64" && (any_release || traits.version >= Version{2, 26}) &&
      (uses_platform_token(tree) || has_library_under(tree, std::string(intel_platform)))) {
    LoaderTraits& intel = add_variant(
        *this, fmt::format("on a recent Intel CPU, whose platform glibc calls {}", intel_platform), variants);
    intel.platform_token = intel_platform;
    intel.isa_level = std::max(intel.isa_level, 3);
    intel.subfolders = legacy_subfolders(intel);
  }
  return variants;
}

}  // namespace wheelaudit::systems
