#include "wheelaudit/analysis/imports/requirement_evidence.hpp"

#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/entry_points.hpp"

namespace wheelaudit::analysis {

namespace {

bool brings_others(const Package& wheel, const packaging::MarkerValues& markers) {
  return std::ranges::any_of(wheel.requirements, [&](const Requirement& each) {
    return !each.is_extra && packaging::may_apply(each, markers);
  });
}

// A project may not ship the GPU driver, and that one needs a compiler's runtime does not mean that another
// has it.
bool is_in_no_project(const std::string& library) {
  const SiteLibrary* site = find_site_library(library);
  return is_developer_runtime(library) || (site != nullptr && site->kind == SiteLibrary::Kind::driver);
}

// The top folders of site-packages that the search led into, and that another distribution could fill.
Strings open_folders_searched(const Tree& tree, const Package& wheel, const MissingLibrary& library) {
  const std::string own_name = normal_project_name(wheel.name.project);
  Strings folders;
  if (is_in_no_project(std::string(base_name(library.name)))) return folders;
  for (const Attempt& attempt : library.trail) {
    const std::string folder = normal_path(attempt.place);
    if (!is_within(folder, tree.site_packages) || folder == tree.site_packages) continue;
    const std::string top(before(relative_path(folder, tree.site_packages), "/"));
    const File* init = tree.find(fmt::format("{}/{}/__init__.py", tree.site_packages, top));
    const bool is_own =
        (init != nullptr && init->package != nullptr && init->package->name.project == wheel.name.project) ||
        normal_project_name(before(top, ".")) == own_name;
    // A name that a repair tool made unique is in that wheel's folder of bundled libraries, or nowhere.
    if (!is_own && (!has_repair_hash(base_name(library.name)) || top.ends_with(".libs")))
      add_unique(folders, top);
  }
  return folders;
}

// `nvidia` for nvidia-cublas-cu12, `cmeel.prefix` for cmeel, and `tvm_ffi` for apache-tvm-ffi.
bool is_named_for(const std::string& folder, const Requirement& requirement) {
  const std::string name = normal_project_name(before(folder, "."));
  if (folder.ends_with(".libs")) return name == requirement.project;
  return mentions("-" + requirement.project + "-", "-" + name + "-") ||
         (!first_word_of(folder).empty() && first_word_of(folder) == first_word_of(requirement.project));
}

}  // namespace

Strings projects_filling(const std::string& folder, const Package& wheel,
                         const packaging::MarkerValues& markers) {
  Strings projects;
  for (const Requirement& requirement : wheel.requirements)
    if (!requirement.is_extra && packaging::may_apply(requirement, markers) &&
        is_named_for(folder, requirement))
      projects.push_back(requirement.project);
  return projects;
}

std::optional<Provider> supply_by_requirement(const Installation& installation, const Package& wheel,
                                              python::Evidence& code, const packaging::MarkerValues& markers,
                                              const MissingLibrary& library) {
  using enum Provider::Evidence;
  const Tree& tree = installation.tree();

  if (wheel.requirements.empty()) return std::nullopt;

  const auto by = [&](const Requirement& requirement, Provider::Evidence evidence) {
    const bool is_unsuitable = installation.unsuitable_version(requirement.project) != nullptr;

    return Provider{is_unsuitable ? required_version_unsuitable : evidence, requirement.text, &requirement};
  };
  const std::string name(base_name(library.name));
  if (const Requirement* tabled = tabled_requirement_for(name, &wheel, markers)) return by(*tabled, required);

  const Strings folders = open_folders_searched(tree, wheel, library);
  const Requirement* named = requirement_named_for(name, &wheel, markers);
  if (named != nullptr && !named->is_extra &&
      (std::ranges::any_of(folders,
                           [&](const std::string& folder) { return is_named_for(folder, *named); }) ||
       code.imports(replace_all(named->project, "-", "_")) || code.imports(module_named_like(name))))
    return by(*named, required);
  for (const std::string& folder : folders)
    if (const Strings projects = projects_filling(folder, wheel, markers); !projects.empty())
      return Provider{path_into_requirement, folder,
                      &*std::ranges::find(wheel.requirements, projects[0], &Requirement::project)};
  if (named != nullptr) return by(*named, named_like_requirement);

  // A requirement brings its own, and a project need not be named as its package is.
  if (!brings_others(wheel, markers)) return std::nullopt;
  for (const std::string& folder : folders)
    if (code.imports(folder) ||
        (!first_word_of(folder).empty() && first_word_of(folder) == first_word_of(name)))
      return Provider{path_into_other_package, folder};
  const bool seeks_shared_folder = std::ranges::any_of(library.trail, [&](const Attempt& attempt) {
    return normal_path(attempt.place) == join_path(Tree::wheel_prefix, "lib");
  });
  if (!seeks_shared_folder || has_repair_hash(name) || is_in_no_project(name)) return std::nullopt;
  return Provider{path_into_shared_folder};
}

std::string outside_launcher_of(const Tree& tree, python::Code& code, const packaging::MarkerValues& markers,
                                const File& program) {
  if (program.package == nullptr || !brings_others(*program.package, markers)) return "";
  for (const packaging::EntryPoint& entry :
       packaging::parse_entry_points(program.package->entry_points.value_or(""))) {
    if (!entry.is_script() || entry.name != program.name() || !entry.target) continue;
    const python::Module* top = code.modules().top_level(trim(before(*entry.target, ".:")), nullptr);
    if (top == nullptr || (tree.is_complete() && top->owner() != program.package)) return *entry.target;
  }
  // A script of that name may stand in for an entry point.
  const File* script = tree.find(fmt::format("{}/bin/{}", tree.root, program.name()));
  if (script == nullptr || script->package != program.package || !python::is_python_script(tree, *script))
    return "";
  for (const python::Step& step : code.steps_on_import(*script).steps)
    if (step.kind == python::Step::Kind::import && step.module->owner() != program.package)
      return step.module->name;
  return "";
}

}  // namespace wheelaudit::analysis
