#include "wheelaudit/reach/absent_modules.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/import_lines.hpp"
#include "wheelaudit/reach/requests.hpp"
#include "wheelaudit/reach/walk.hpp"

namespace wheelaudit {

namespace {

class AbsentModuleFinder {
 public:
  AbsentModuleFinder(python::Code& wheel, Opener* opener) : code_(wheel), opener_(opener) {}

  std::vector<AbsentModule> find() {
    const std::vector<Root> commands = find_commands();
    std::vector<const python::Module*> suspects;
    bool may_be_reached = false;
    for (const File& file : code_.tree().files) {
      if (!seems_to_import_absent(file)) continue;
      const python::Module* module = code_.modules().module_of(file);
      if (module == nullptr) continue;
      suspects.push_back(module);
      may_be_reached = asks_as_it_is_imported(*module) || may_be_reached || opener_ != nullptr ||
                       std::ranges::count(commands, module, &Root::module) > 0;
    }
    if (may_be_reached ||
        std::ranges::any_of(commands, [](const Root& root) { return root.script != nullptr; }))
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
                        .stake = {Reach::module, Impact::program, {command}, {command}},
                        .is_reached = true});
    return std::move(tops.commands);
  }

  bool seems_to_import_absent(const File& file) {
    if (!file.is_skimmed_whole) return true;
    std::optional<const python::Module*> own;
    const auto importer = [&] { return own ? *own : own.emplace(code_.modules().module_of(file)); };
    return std::ranges::any_of(python::import_lines_of(file), [&](const python::ImportLine& line) {
      const bool is_relative = line.module.starts_with('.');
      if (!is_relative && sound_lines_.contains(line.text)) return false;
      const auto [package, absent] = code_.modules().look_up(line.module, is_relative ? importer() : nullptr);
      bool lacks = package != nullptr && !absent.empty() && code_.package_names().is_closed(*package);
      if (package != nullptr && absent.empty() && package->is_package())
        for (const std::string_view name : line.names())
          lacks = lacks || (code_.modules().child(*package, name) == nullptr &&
                            !code_.package_names().may_define(*package, name, {importer(), 0, line.module == "."}));
      if (!is_relative && !lacks && (package == nullptr || package->source != &file))
        sound_lines_.insert(line.text);
      return lacks;
    });
  }

  bool asks_as_it_is_imported(const python::Module& module) {
    Requests requests;
    const Replay::Setting setting{
        .code = code_, .observer = requests, .steps_left = steps_left_, .follows_imports = false};
    Replay(setting).run({.kind = Root::Kind::top_level, .script = module.source});
    for (const Requests::Absent& absent : requests.absent) escaping_.insert(absent.step);
    return std::ranges::any_of(requests.absent,
                               [](const Requests::Absent& each) { return !each.stake.is_inferred; });
  }

  void add(const python::Step& step, Stake stake, bool is_reached, bool may_be_made) {
    if (step.kind == python::Step::Kind::import_absent && told_.emplace(step.at, step.name).second)
      found_.push_back({step.name, step.at.file->member, step.at.line, std::move(stake), is_reached,
                        may_be_made, step.errors == python::import_error});
  }

  void add_reached() {
    Requests requests;
walk_top_roots({.code = code_, .opener = opener_, .observer = requests, .steps_left = steps_left_, .follows_extensions = false},
        find_top_roots(code_));
    for (const auto& [step, stake, may_be_made] : requests.absent)
      if (stake.reach == Reach::import || stake.impact == Impact::program)
        add(*step, stake, true, may_be_made);
  }

  void add_unreached(const python::Module& module) {
    const python::ScriptSteps& script = code_.steps_of(*module.source);
    const auto add_as = [&](const python::Step& step, Impact impact) {
      add(step, {Reach::module, impact, impact == Impact::import ? Strings{module.name} : Strings()}, false,
          false);
    };
    for_each_step(script.steps, [&](const python::Step& step, bool /*is_guarded*/) {
      if (escaping_.contains(&step)) add_as(step, Impact::import);
    });
    for (const python::FunctionSteps& function : script.functions)
      for_each_step(function.steps, [&](const python::Step& step, bool is_guarded) {
        if (!is_guarded) add_as(step, Impact::use);
      });
  }

  python::Code& code_;
  Opener* opener_;
  size_t steps_left_ = limits::replay_steps;
  std::unordered_set<std::string_view> sound_lines_;
  std::unordered_set<const python::Step*> escaping_;  // from their own module
  std::set<std::pair<python::SourceLine, std::string>> told_;
  std::vector<AbsentModule> found_;
};

}  // namespace

std::vector<AbsentModule> find_absent_modules(python::Code& wheel, Opener* opener) {
  return AbsentModuleFinder(wheel, opener).find();
}

}  // namespace wheelaudit
