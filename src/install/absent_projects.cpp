#include "wheelaudit/install/absent_projects.hpp"

#include "wheelaudit/analysis/imports/suspects.hpp"
#include "wheelaudit/packaging/import_names.hpp"
#include "wheelaudit/python/import_lines.hpp"

namespace wheelaudit::install {

namespace {

// A name that a namespace lacks raises a plain ImportError, where a module raises ModuleNotFoundError.
FailingImport failure_of(const python::Step& step, const analysis::Breakage& breakage,
                         bool may_be_hidden = false) {
  return {step.name, breakage, step.errors == python::import_error, may_be_hidden};
}

class FailingImportFinder {
 public:
  FailingImportFinder(python::Code& code, const Package& package, const Strings& projects)
      : code_(code), package_(package), projects_(projects) {}

  std::map<std::string, FailingImport> find(std::span<const analysis::Requests::Absent* const> absences) {
    for (const analysis::Requests::Absent* absent : absences) add_import_from_the_top(*absent);
    for (const File* file : code_.files_of(&package_))
      if (found_.size() < projects_.size()) add_imports_of(*file);
    return std::move(found_);
  }

 private:
  void add_import_from_the_top(const analysis::Requests::Absent& absent) {
    const analysis::Breakage& breakage = absent.breakage;
    const bool is_sure =
        breakage.reach == Reach::import || (breakage.impact == Impact::program && !breakage.is_inferred);
    if (is_sure && !absent.may_be_made && is_of_interest(*absent.step))
      lay_to_project(failure_of(*absent.step, breakage, absent.may_be_hidden));
  }

  // The scan of an environment keeps none.
  std::string import_lines_of(const File& file) const {
    if (!code_.tree().is_on_disk()) return file.import_lines;
    File skimmed = file;
    python::skim_script(code_.tree().read_source(file).value_or(""), skimmed, true);
    return skimmed.import_lines;
  }

  const python::Module* module_of(const File& file) {
    return file.package == &package_ && file.path.ends_with(".py") ? code_.modules().module_of(file)
                                                                   : nullptr;
  }

  bool is_of_interest(const python::Step& step) const {
    return step.lacks(python::Step::Lack::project) && step.at.file->package == &package_;
  }

  const std::string* project_for(std::string_view module) const {
    const auto best = std::ranges::min_element(
        projects_, {}, [&](const std::string& each) { return packaging::likeness(module, each); });
    return packaging::likeness(module, *best) == packaging::Likeness::none ? nullptr : &*best;
  }

  void lay_to_project(FailingImport failing) {
    const std::string* project = project_for(failing.module);
    if (project == nullptr) return;
    if (const auto [known, is_new] = found_.emplace(*project, failing);
        !is_new && known->second.breakage.merge(failing.breakage)) {
      failing.breakage = known->second.breakage;
      known->second = std::move(failing);
    }
  }

  bool is_of_due_project(std::string_view module) const {
    const std::string_view absent = code_.modules().absent_part(module);
    const std::string* project = absent.empty() ? nullptr : project_for(absent);
    return project != nullptr && !found_.contains(*project);
  }

  // Users may import any module. One is read only while it could add something.
  void add_imports_of(const File& file) {
    const auto is_news = [&](const python::ImportLine& line) {
      if (line.module.starts_with('.')) return false;
      return is_of_due_project(line.module) || std::ranges::any_of(line.names(), [&](std::string_view name) {
               return is_of_due_project(fmt::format("{}.{}", line.module, name));
             });
    };
    const python::Module* module = module_of(file);
    if (module == nullptr || module->source == nullptr) return;
    if (const std::string lines = import_lines_of(file);
        file.is_skimmed_whole && std::ranges::none_of(python::split_import_lines(lines), is_news))
      return;
    for (const python::Step* step : analysis::escaping_absences(code_, *module))
      if (is_of_interest(*step))
        lay_to_project(failure_of(
            *step,
            {Reach::module, Impact::import, {module->name}, {"import " + module->name, step->at.text()}}));
  }

  python::Code& code_;
  const Package& package_;
  const Strings& projects_;
  std::map<std::string, FailingImport> found_;
};

}  // namespace

std::map<std::string, FailingImport> find_failing_imports(
    python::Code& code, const Package& package, const Strings& absent_projects,
    std::span<const analysis::Requests::Absent* const> absences) {
  if (absent_projects.empty()) return {};
  return FailingImportFinder(code, package, absent_projects).find(absences);
}

}  // namespace wheelaudit::install
