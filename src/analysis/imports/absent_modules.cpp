#include "wheelaudit/analysis/imports/absent_modules.hpp"

#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/suspects.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"

namespace wheelaudit::analysis {

namespace {

class AbsentModuleFinder {
 public:
  AbsentModuleFinder(python::Code& wheel, DlopenModel* dlopen_model)
      : code_(wheel), dlopen_model_(dlopen_model) {}

  std::vector<AbsentModule> find() {
    const std::vector<Root> commands = find_commands();
    const std::vector<const python::Module*> suspects = find_suspects(code_);
    // A handler may import an absent module once a binary has failed.
    if ((dlopen_model_ != nullptr && !suspects.empty()) || may_reach_absence(code_, suspects, commands))
      add_reached();
    for (const python::Module* module : suspects) add_unreached(*module);
    return std::move(found_);
  }

 private:
  std::vector<Root> find_commands() {
    TopRoots tops;
    add_commands(code_, tops);
    for (const auto& [command, module] : tops.broken_commands)
      found_.push_back({.name = module,
                        .member = join_path(code_.tree().wheel()->dist_info, "entry_points.txt"),
                        .breakage = {Reach::module, Impact::program, {command}, {command}},
                        .is_reached = true});
    return std::move(tops.commands);
  }

  void add(const python::Step& step, Breakage breakage, bool is_reached, bool may_be_made) {
    if (step.kind == python::Step::Kind::import_absent && told_.emplace(step.at, step.name).second)
      found_.push_back({step.name, step.at.file->member, step.at.line, std::move(breakage), is_reached,
                        may_be_made, step.errors == python::import_error});
  }

  void add_reached() {
    Requests requests;
    size_t steps_left = limits::replay_steps;
    walk_top_roots({.code = code_,
                    .dlopen_model = dlopen_model_,
                    .observer = requests,
                    .steps_left = steps_left,
                    .follows_extensions = false},
                   find_top_roots(code_));
    for (const auto& [step, breakage, may_be_made] : requests.absent)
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

  python::Code& code_;
  DlopenModel* dlopen_model_;
  std::set<std::pair<python::SourceLine, std::string>> told_;
  std::vector<AbsentModule> found_;
};

}  // namespace

std::vector<AbsentModule> find_absent_modules(python::Code& wheel, DlopenModel* dlopen_model) {
  return AbsentModuleFinder(wheel, dlopen_model).find();
}

}  // namespace wheelaudit::analysis
