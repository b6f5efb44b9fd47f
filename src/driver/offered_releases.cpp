#include "driver/offered_releases.hpp"

#include "wheelaudit/install/index/requirement_pins.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::driver {

void add_constraints(Requirement& requirement, const install::RequirementsFiles& constraints,
                     std::span<const packaging::MarkerValues> markers, const scan::PassedOver& tell) {
  for (const install::RequirementsFiles::Line& line : constraints.lines) {
    const auto holds = [&](const packaging::MarkerValues& values) {
      return packaging::applies(line.requirement, values, {}) != Answer::no;
    };
    if (!line.is_constraint || line.requirement.project != requirement.project ||
        std::ranges::none_of(markers, holds))
      continue;
    if (!line.location.empty())
      throw Failure(fmt::format("{}: {} is given by its address, so there is no release to choose",
                                line.where, requirement.project));
    requirement.specifier += "," + line.requirement.specifier;
    requirement.text += fmt::format(" with {} ({})", line.requirement.text, line.where);
    tell(fmt::format("{}: pip's constraint {} holds too", line.where, line.requirement.text));
  }
}

std::vector<OfferedRelease> offered_releases(
    const install::Index& index, const Requirement& requirement,
    const std::function<bool(std::span<const install::OfferedFile>)>& installs) {
  std::map<std::optional<packaging::ProjectVersion>, std::vector<install::OfferedFile>, std::greater<>>
      by_version;
  for (install::OfferedFile& file : index.files_of(requirement.project, requirement.specifier))
    by_version[packaging::ProjectVersion::parse(file.version)].push_back(std::move(file));

  // pip takes pre-releases if the specifier names one, or nothing else can be installed.
  const auto is_final_and_installs = [&](const auto& release) {
    return release.first && !release.first->is_prerelease() && installs(release.second);
  };
  const bool takes_prereleases = index.settings().prereleases.first_holds_for(requirement.project) == true ||
                                 std::ranges::any_of(packaging::clauses_of(requirement.specifier),
                                                     &packaging::VersionClause::asks_for_prerelease) ||
                                 std::ranges::none_of(by_version, is_final_and_installs);
  const bool takes_yanked =
      install::is_exact(requirement) && std::ranges::all_of(by_version, [](const auto& release) {
        return install::are_all_yanked(release.second);
      });
  std::vector<OfferedRelease> releases;
  for (auto& [version, files] : by_version) {
    OfferedRelease& release = releases.emplace_back(files[0].version);
    if (install::are_all_yanked(files) && !takes_yanked)
      release.obstacle = install::describe_yanking(files[0]);
    else if (version && version->is_prerelease() && !takes_prereleases)
      release.obstacle = "a pre-release, which takes --pre";
    std::erase_if(files, [&](const install::OfferedFile& file) { return file.yanked && !takes_yanked; });
    release.files = std::move(files);
  }
  return releases;
}

// `==2.0` would also admit a 2.0+cu121 that was passed over, and pip would prefer that.
std::string pin_for(const std::string& project, const OfferedRelease& release,
                    std::span<const OfferedRelease> all) {
  const auto is_admitted = [&](const OfferedRelease& other) {
    return &other != &release && before(other.version, "+") == release.version;
  };
  return project + (std::ranges::any_of(all, is_admitted) ? "===" : "==") + release.version;
}

}  // namespace wheelaudit::driver
