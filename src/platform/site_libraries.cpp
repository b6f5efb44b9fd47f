
#include "wheelaudit/platform/site_libraries.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/table.hpp"

namespace wheelaudit {

namespace {

// libtorch_cpu belongs to torch, and libcudf to libcudf-cu12.
bool is_named_for(std::string_view library, std::string_view project) {
  const auto first_word = [](std::string_view name) {
    if (name.starts_with("lib")) name.remove_prefix(3);
    return lower(before(name, "-_."));
  };
  return first_word(project).size() >= 3 && first_word(project) != "python" &&
         first_word(library) == first_word(project);
}

}  // namespace

std::string_view SiteLibrary::supplier() const {
  constexpr std::array<std::string_view, 5> suppliers{"the GPU driver", "the CUDA toolkit", "ROCm",
                                                      "the site's MPI", "another package"};
  return suppliers.at(static_cast<size_t>(kind));
}

const SiteLibrary* find_site_library(const std::string& name) {
  static const std::vector<SiteLibrary> all = [] {
    constexpr std::array<std::string_view, 5> kinds{"driver", "cuda", "rocm", "mpi", "package"};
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

const Requirement* requirement_for(const std::string& library, const Package* package) {
  if (package == nullptr) return nullptr;
  const SiteLibrary* known = find_site_library(library);
  for (const std::string& pattern : known != nullptr ? known->projects : Strings())
    for (const Requirement& requirement : package->requirements)
      if (glob_match(pattern, requirement.project)) return &requirement;
  const std::string own_name = normal_project_name(package->name.project);
  for (const Requirement& requirement : package->requirements)
    if (requirement.project != own_name && !has_repair_hash(library) &&
        is_named_for(library, requirement.project))
      return &requirement;
  return nullptr;
}

}  // namespace wheelaudit
