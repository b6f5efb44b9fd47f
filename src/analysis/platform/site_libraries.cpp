
#include "wheelaudit/analysis/platform/site_libraries.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::analysis {

namespace {

// Empty if there is none, or it only names a build, as `cu12` does.
std::string second_word_of(std::string_view name) {
  const Strings words = split_any(lower(before(name, ".")), "-_");
  return words.size() > 1 && std::ranges::all_of(words[1], is_letter) ? words[1] : "";
}

// A project's name may start with its maker's: libtvm_ffi.so is in apache-tvm-ffi. One word is too little to
// go by for a library with a version, such as libffi.so.8, which is more likely the system's.
std::string ending_for(std::string_view library) {
  const std::string name = normal_project_name(module_named_like(library));
  return mentions(name, "-") || library.ends_with(".so") ? "-" + name : "";
}

}  // namespace

std::string module_named_like(std::string_view library) {
  if (library.starts_with("lib")) library.remove_prefix(3);
  return replace_all(before(library, "."), "-", "_");
}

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
  static constexpr std::array<std::string_view, 8> kinds{"driver",          "cuda",  "rocm",  "mpi",
                                                         "redistributable", "mingw", "debug", "package"};
  static const auto all = transformed(read_table("site-libraries.tsv"), [](const Row& row) {
    const auto kind = static_cast<SiteLibrary::Kind>(std::ranges::find(kinds, row[1]) - kinds.begin());
    return SiteLibrary{std::string(row[0]), kind, split_any(row[2]), split_any(row[3])};
  });
  const auto found =
      std::ranges::find_if(all, [&](const SiteLibrary& row) { return glob_match(row.pattern, name); });
  return found == all.end() ? nullptr : &*found;
}

const SiteLibrary* find_left_to_site(const std::string& name) {
  const SiteLibrary* site = find_site_library(name);
  return site != nullptr && site->kind <= SiteLibrary::Kind::redistributable ? site : nullptr;
}

bool may_export(std::string_view library, std::string_view symbol) {
  // Each of a file's symbols is asked about, for the same few libraries.
  thread_local std::map<std::string, const SiteLibrary*, std::less<>> rows;
  auto row = rows.find(library);
  if (row == rows.end())
    row = rows.emplace(library, find_site_library(std::string(base_name(library)))).first;
  const SiteLibrary* site = row->second;
  if (site == nullptr || site->export_patterns.empty()) return true;
  if (is_python_symbol(symbol)) return false;
  // A library of C++ has its own copies of the standard templates that it uses.
  const auto is_mangled = [](std::string_view name) { return name.starts_with("_Z"); };
  return glob_match_any(site->export_patterns, std::string(symbol)) ||
         (is_mangled(symbol) && is_of_cpp_runtime(symbol) &&
          std::ranges::any_of(site->export_patterns, is_mangled));
}

bool is_developer_runtime(const std::string& name) {
  const SiteLibrary* site = find_site_library(name);
  return site != nullptr &&
         (site->kind == SiteLibrary::Kind::mingw || site->kind == SiteLibrary::Kind::debug);
}

const Requirement* tabled_requirement_for(const std::string& library, const Package* package,
                                          const packaging::MarkerValues& markers) {
  const SiteLibrary* known = package != nullptr ? find_site_library(library) : nullptr;
  for (const std::string& pattern : known != nullptr ? known->projects : Strings())
    for (const Requirement& requirement : package->requirements)
      if (glob_match(pattern, requirement.project) && packaging::may_apply(requirement, markers))
        return &requirement;
  return nullptr;
}

const Requirement* requirement_named_for(const std::string& library, const Package* package,
                                         const packaging::MarkerValues& markers) {
  const std::string word = first_word_of(library);
  if (package == nullptr || word.empty() || has_repair_hash(library)) return nullptr;
  const std::string own_name = normal_project_name(package->name.project);
  // All the projects of a family share their first word, so there the second tells them apart.
  const auto is_of_another_member = [&](const std::string& project) {
    const std::string second = second_word_of(project);
    return word == first_word_of(own_name) && !second.empty() && !second_word_of(library).empty() &&
           second != second_word_of(library);
  };
  const std::string ending = ending_for(library);
  const auto is_alike = [&](const std::string& project) {
    // A project such as python-magic is a binding to the library, and does not hold it.
    return first_word_of(project) == word
               ? !is_of_another_member(project)
               : !ending.empty() && project.ends_with(ending) && !project.starts_with("py");
  };
  for (const Requirement& requirement : package->requirements)
    if (requirement.project != own_name && is_alike(requirement.project) &&
        packaging::may_apply(requirement, markers))
      return &requirement;
  return nullptr;
}

const Requirement* requirement_for(const std::string& library, const Package* package) {
  if (package == nullptr || package->requirements.empty()) return nullptr;
  const packaging::MarkerValues markers = packaging::markers_of(package->name);
  const Requirement* tabled = tabled_requirement_for(library, package, markers);
  return tabled != nullptr ? tabled : requirement_named_for(library, package, markers);
}

}  // namespace wheelaudit::analysis
