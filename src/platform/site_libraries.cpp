
#include "wheelaudit/platform/site_libraries.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/table.hpp"

namespace wheelaudit {

namespace {

// Empty if there is none, or it only names a build, as `cu12` does.
std::string second_word_of(std::string_view name) {
  const Strings words = split_any(lower(before(name, ".")), "-_");
  return words.size() > 1 && std::ranges::all_of(words[1], is_letter) ? words[1] : "";
}

}  // namespace

std::string first_word_of(std::string_view name) {
  while (name.starts_with('_')) name.remove_prefix(1);
  if (name.starts_with("lib")) name.remove_prefix(3);
  const std::string word = lower(before(name, "-_."));
  return word.size() >= 3 && word != "python" ? word : "";
}

std::string_view SiteLibrary::supplier() const {
  constexpr std::array<std::string_view, 8> suppliers{"the GPU driver",
                                                      "the CUDA toolkit",
                                                      "ROCm",
                                                      "the site's MPI",
                                                      "the Visual C++ Redistributable",
                                                      "MinGW",
                                                      "Visual Studio",
                                                      "another package"};
  return suppliers.at(static_cast<size_t>(kind));
}

const SiteLibrary* find_site_library(const std::string& name) {
  static const std::vector<SiteLibrary> all = [] {
    constexpr std::array<std::string_view, 8> kinds{"driver",          "cuda",  "rocm",  "mpi",
                                                    "redistributable", "mingw", "debug", "package"};
    std::vector<SiteLibrary> rows;
    for (const Row& row : read_table("site-libraries.tsv"))
      rows.push_back({std::string(row[0]),
                      static_cast<SiteLibrary::Kind>(std::ranges::find(kinds, row[1]) - kinds.begin()),
                      split_any(row[2])});
    return rows;
  }();
  const auto found =
      std::ranges::find_if(all, [&](const SiteLibrary& row) { return glob_match(row.pattern, name); });
  return found == all.end() ? nullptr : &*found;
}

const SiteLibrary* find_left_to_site(const std::string& name) {
  const SiteLibrary* site = find_site_library(name);
  return site != nullptr && site->kind <= SiteLibrary::Kind::redistributable ? site : nullptr;
}

bool is_developer_runtime(const std::string& name) {
  const SiteLibrary* site = find_site_library(name);
  return site != nullptr &&
         (site->kind == SiteLibrary::Kind::mingw || site->kind == SiteLibrary::Kind::debug);
}

const Requirement* tabled_requirement_for(const std::string& library, const Package* package,
                                          const MarkerValues& markers) {
  const SiteLibrary* known = package != nullptr ? find_site_library(library) : nullptr;
  for (const std::string& pattern : known != nullptr ? known->projects : Strings())
    for (const Requirement& requirement : package->requirements)
      if (glob_match(pattern, requirement.project) && may_apply(requirement, markers)) return &requirement;
  return nullptr;
}

const Requirement* requirement_named_for(const std::string& library, const Package* package,
                                         const MarkerValues& markers) {
  const std::string word = first_word_of(library);
  if (package == nullptr || word.empty() || has_repair_hash(library)) return nullptr;
  const std::string own_name = normal_project_name(package->name.project);
  // All the projects of a family share their first word, so there the second tells them apart.
  const auto is_of_another_member = [&](const std::string& project) {
    const std::string second = second_word_of(project);
    return word == first_word_of(own_name) && !second.empty() && !second_word_of(library).empty() &&
           second != second_word_of(library);
  };
  for (const Requirement& requirement : package->requirements)
    if (requirement.project != own_name && first_word_of(requirement.project) == word &&
        !is_of_another_member(requirement.project) && may_apply(requirement, markers))
      return &requirement;
  return nullptr;
}

const Requirement* requirement_for(const std::string& library, const Package* package) {
  if (package == nullptr || package->requirements.empty()) return nullptr;
  const MarkerValues markers = markers_of(package->name);
  const Requirement* tabled = tabled_requirement_for(library, package, markers);
  return tabled != nullptr ? tabled : requirement_named_for(library, package, markers);
}

}  // namespace wheelaudit
