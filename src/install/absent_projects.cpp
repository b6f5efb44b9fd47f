#include "wheelaudit/install/absent_projects.hpp"

#include "wheelaudit/analysis/imports/suspects.hpp"
#include "wheelaudit/python/import_lines.hpp"

namespace wheelaudit::install {

namespace {

enum class Likeness : std::uint8_t {
  same,
  part,       // yaml of PyYAML
  shortened,  // sklearn of scikit-learn
  none,       // cv2 of opencv-python
};

std::string letters_of(std::string_view name) { return join(split_any(lower(name), "-_."), ""); }

Likeness likeness(std::string_view module, const std::string& project) {
  constexpr size_t shortest_part = 3;
  const std::string whole = letters_of(project);
  const std::string last = letters_of(module.substr(module.rfind('.') + 1));
  // pkg_resources ships in setuptools, though nothing in its name says so.
  if (last == whole || letters_of(module) == whole || (module == "pkg_resources" && project == "setuptools"))
    return Likeness::same;
  if (std::min(last.size(), whole.size()) < shortest_part) return Likeness::none;
  if (mentions(whole, last) || last.starts_with(whole)) return Likeness::part;
  size_t matched = 0;
  for (const char letter : whole)
    if (matched < last.size() && letter == last[matched]) ++matched;
  return matched == last.size() && last[0] == whole[0] ? Likeness::shortened : Likeness::none;
}

// A name that a namespace lacks raises a plain ImportError, where a module raises ModuleNotFoundError.
FailingImport failure_of(const python::Step& step, const analysis::Breakage& breakage) {
  return {step.name, breakage, step.errors == python::import_error};
}

class FailingImportFinder {
 public:
  FailingImportFinder(python::Code& code, const Package& package, const Strings& projects)
      : code_(code), package_(package), projects_(projects) {}

  std::map<std::string, FailingImport> find(std::span<const analysis::Requests::Absent* const> absences) {
    std::vector<FailingImport> unlike_any = add_imports_from_the_top(absences);
    for (const File* file : code_.files_of(&package_))
      if (found_.size() < projects_.size()) add_imports_of(*file);

    // pip and setuptools are often taken for granted.
    std::erase_if(unlike_any, [](const FailingImport& each) {
      return contains(std::array{"pip", "setuptools", "pkg_resources"}, each.module);
    });
    const auto left =
        std::ranges::find_if(projects_, [&](const std::string& each) { return !found_.contains(each); });
    if (!unlike_any.empty() && left != projects_.end()) found_[*left] = unlike_any[0];
    return std::move(found_);
  }

 private:
  // Gives those that are like no project.
  std::vector<FailingImport> add_imports_from_the_top(
      std::span<const analysis::Requests::Absent* const> absences) {
    std::vector<FailingImport> unlike_any;
    for (const analysis::Requests::Absent* absent : absences) {
      const analysis::Breakage& breakage = absent->breakage;
      const bool is_sure =
          breakage.reach == Reach::import || (breakage.impact == Impact::program && !breakage.is_inferred);
      if (is_sure && !absent->may_be_made && is_of_interest(*absent->step) &&
          !lay_to_project(failure_of(*absent->step, breakage)))
        unlike_any.push_back(failure_of(*absent->step, breakage));
    }
    return unlike_any;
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
    return step.kind == python::Step::Kind::import_absent && step.module == nullptr &&
           step.at.file->package == &package_;
  }

  const std::string* project_for(std::string_view module) const {
    const auto best = std::ranges::min_element(
        projects_, {}, [&](const std::string& each) { return likeness(module, each); });
    return likeness(module, *best) == Likeness::none ? nullptr : &*best;
  }

  bool lay_to_project(const FailingImport& failing) {
    const std::string* project = project_for(failing.module);
    if (project == nullptr) return false;
    if (const auto [known, is_new] = found_.emplace(*project, failing);
        !is_new && known->second.breakage.merge(failing.breakage))
      known->second = {failing.module, known->second.breakage, failing.is_taken_from_namespace};
    return true;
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
