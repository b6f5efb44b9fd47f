#include "wheelaudit/analysis/imports/absent_modules.hpp"

#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/suspects.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::analysis {

namespace {

// The scan of an environment passes over bytecode and links.
bool may_be_on_disk(const Tree& tree, const python::Step& step) {
  const std::string_view name = std::string_view(step.name).substr(step.name.rfind('.') + 1);
  return tree.is_on_disk() &&
         std::ranges::any_of(try_list_folder(step.module->folder), [&](const FolderEntry& entry) {
           return entry.name == name || (before(entry.name, ".") == name &&
                                         contains(std::array{"py", "pyc", "so"}, file_extension(entry.name)));
         });
}

class AbsentModuleFinder {
 public:
  explicit AbsentModuleFinder(python::Code& code) : code_(code) {}

  std::vector<AbsentModule> take() { return std::move(found_); }

  void add_commands(const TopRoots& tops) {
    for (const auto& [owner, command, module] : tops.broken_commands)
      found_.push_back({.name = module,
                        .owner = owner,
                        .member = join_path(owner->dist_info, "entry_points.txt"),
                        .breakage = {Reach::module, Impact::program, {command}, {command}},
                        .is_reached = true});
  }

  void add_reached(std::span<const Requests::Absent> absences) {
    for (const auto& [step, breakage, may_be_made] : absences)
      if (breakage.reach == Reach::import || breakage.impact == Impact::program)
        add(*step, breakage, true, may_be_made);
  }

  void add_unreached(const python::Module& module) {
    if (!code_.follows_source(module)) return;
    const python::ScriptSteps& script = code_.steps_of(*module.source);
    const auto add_as = [&](const python::Step& step, Impact impact) {
      add(step, {Reach::module, impact, impact == Impact::import ? Strings{module.name} : Strings()}, false,
          false);
    };
    for (const python::Step* step : escaping_absences(code_, module)) add_as(*step, Impact::import);
    for (const python::FunctionSteps& function : script.functions)
      for_each_step(function.steps, [&](const python::Step& step, bool is_guarded) {
        if (!is_guarded) add_as(step, Impact::use);
      });
  }

 private:
  void add(const python::Step& step, Breakage breakage, bool is_reached, bool may_be_made) {
    if (step.kind == python::Step::Kind::import_absent && step.module != nullptr &&
        told_.emplace(step.at, step.name).second && !may_be_on_disk(code_.tree(), step))
      found_.push_back({step.name, step.at.file->package, step.at.file->member, step.at.line,
                        std::move(breakage), is_reached, may_be_made, step.errors == python::import_error});
  }

  python::Code& code_;

  std::set<std::pair<python::SourceLine, std::string>> told_;
  std::vector<AbsentModule> found_;
};

}  // namespace

std::vector<AbsentModule> find_absent_modules(python::Code& wheel, DlopenModel* dlopen_model) {
  AbsentModuleFinder finder(wheel);
  TopRoots commands;
  add_commands(wheel, commands);
  finder.add_commands(commands);
  const std::vector<const python::Module*> suspects = find_suspects(wheel);
  // A handler may import an absent module once a binary has failed.
  if ((dlopen_model != nullptr && !suspects.empty()) ||
      may_reach_absence(wheel, suspects, commands.commands)) {
    Requests requests;
    ImportMemo memo;
    size_t steps_left = limits::replay_steps;
    walk_top_roots({wheel, dlopen_model, requests, memo, steps_left}, find_top_roots(wheel));
    finder.add_reached(requests.absent);
  }
  for (const python::Module* module : suspects) finder.add_unreached(*module);
  return finder.take();
}

std::vector<AbsentModule> reached_absent_modules(python::Code& code, const TopRoots& tops,
                                                 std::span<const Requests::Absent> absences) {
  AbsentModuleFinder finder(code);
  finder.add_commands(tops);
  finder.add_reached(absences);
  return finder.take();
}

}  // namespace wheelaudit::analysis
