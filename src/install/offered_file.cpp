#include "wheelaudit/install/offered_file.hpp"

#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::install {

bool are_all_yanked(std::span<const OfferedFile> files) {
  return std::ranges::all_of(files, [](const OfferedFile& file) { return file.yanked.has_value(); });
}

std::string describe_yanking(const OfferedFile& file) {
  const std::string reason = file.yanked.value_or("");
  return reason.empty() ? "yanked" : "yanked: " + reason;
}

bool FileCriteria::admits(const OfferedFile& file) const {
  return file.version.empty() || std::ranges::all_of(specifiers, [&](const std::string& specifier) {
           return packaging::meets(file.version, specifier);
         });
}

const OfferedFile* best_file(std::span<const OfferedFile> files, const TargetEnvironment& environment,
                             const FileCriteria& criteria) {
  Strings platforms = environment.platform_tags;
  if (criteria.installer == Installer::uv)
    std::ranges::stable_partition(platforms,
                                  [](const std::string& tag) { return !tag.starts_with("linux_"); });
  const auto is_wanted = [&](const scan::ExpectedHash& stated) {
    return contains(criteria.wanted_hashes, stated.any_of[0]);
  };
  // A lower rank is better, so each file is ordered by the other's.
  const auto order = [&](const OfferedFile& file, const analysis::TagRank& other_rank) {
    return std::tuple(std::ranges::any_of(file.input.hashes, is_wanted), !file.yanked,
                      criteria.prefers_wheels && file.is_wheel(),
                      packaging::ProjectVersion::parse(file.version), other_rank,
                      packaging::build_order(file.name));
  };
  const OfferedFile* best = nullptr;
  analysis::TagRank best_rank{};
  for (const OfferedFile& file : files) {
    const std::optional<analysis::TagRank> rank =
        file.is_wheel() ? analysis::rank_tags(file.name, environment.python, platforms)
                        : analysis::rank_of_sdist;
    if (!rank || !environment.admits(file.requires_python) || !criteria.admits(file)) continue;
    if (best != nullptr && order(file, best_rank) <= order(*best, *rank)) continue;
    best = &file;
    best_rank = *rank;
  }
  return best;
}

std::string why_none_installs(std::span<const OfferedFile> files, const TargetEnvironment& environment) {
  Strings pythons;
  Strings platforms;
  Strings near_platforms;
  const auto machine = environment.markers.find("platform_machine");
  for (const OfferedFile& file : files) {
    if (!environment.admits(file.requires_python)) return "it requires Python " + file.requires_python;
    if (!file.is_wheel()) continue;
    append(pythons, file.name.pythons);
    if (!analysis::rank_tags(file.name, environment.python, file.name.platforms)) continue;
    append(platforms, file.name.platforms);
    for (const PlatformTag& tag : file.name.platform_tags())
      if (tag.is_linux() && machine != environment.markers.end() && tag.architecture == machine->second)
        near_platforms.push_back(tag.text);
  }
  Strings& tags = !near_platforms.empty() ? near_platforms : !platforms.empty() ? platforms : pythons;
  sort_unique(tags);
  if (tags.empty()) return "it has no wheel";
  return fmt::format("its wheels {}are tagged {}", &tags == &pythons ? "" : "for that Python ",
                     listed(tags, 6));
}

}  // namespace wheelaudit::install
