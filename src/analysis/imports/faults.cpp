#include "wheelaudit/analysis/imports/faults.hpp"

#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/python/outside_setters.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::analysis {

namespace {

using Lack = python::Step::Lack;

// The scan of an environment passes over bytecode and links.
bool may_be_on_disk(const Tree& tree, const python::Module* package, std::string_view dotted) {
  const std::string_view name = dotted.substr(dotted.rfind('.') + 1);
  return tree.is_on_disk() && package != nullptr && package->is_package() &&
         std::ranges::any_of(try_list_folder(package->folder), [&](const FolderEntry& entry) {
           if (tree.is_uninstalled(join_path(package->folder, entry.name))) return false;
           return entry.name == name || (before(entry.name, ".") == name &&
                                         contains(std::array{"py", "pyc", "so"}, file_extension(entry.name)));
         });
}

class ImportFaultFinder {
 public:
  explicit ImportFaultFinder(python::Code& code) : code_(code) {}

  // The last search reads much, so it is left for what would be reported.
  std::vector<ImportFault> take() {
    const auto is_attribute = [](const ImportFault& fault) {
      return fault.is_reached && !fault.may_be_made && fault.errors != python::module_not_found_error &&
             (fault.lack == Lack::name || fault.lack == Lack::submodule);
    };
    Strings names;
    for (const ImportFault& fault : found_ | std::views::filter(is_attribute)) names.push_back(fault.name);
    sort_unique(names);
    const std::set<std::string> set = python::find_names_set_from_outside(code_, names);
    std::erase_if(found_,
                  [&](const ImportFault& fault) { return is_attribute(fault) && set.contains(fault.name); });
    return std::move(found_);
  }

  void add_entry_points() {
    for (const auto& package : code_.tree().packages)
      for (const packaging::EntryPoint& entry :
           packaging::parse_entry_points(package->entry_points.value_or("")))
        add_entry_point(*package, entry);
  }

  void add_reached(const std::deque<Requests::Absent>& absences) {
    for (const Requests::Absent& absent : absences) {
      const python::Step& step = *absent.step;
      const bool is_sure = !absent.may_be_made && !absent.breakage.is_inferred && !step.may_not_fail;
      const bool is_reached =
          absent.breakage.reach == Reach::import || absent.breakage.impact == Impact::program;
      if (!is_reached || (!is_sure && !step.lacks(Lack::submodule)) || may_be_set_by_extension(step))
        continue;
      ImportFault fault{.breakage = absent.breakage,
                        .is_reached = true,
                        .may_be_made = absent.may_be_made,
                        .may_be_hidden = absent.may_be_hidden};
      for (const python::Step* other : absent.alternatives)
        if (other->lacks(Lack::project)) fault.other_projects.push_back(other->name);
      add(step, std::move(fault));
    }
  }

  void add_unreached(const python::Module& module) {
    if (!code_.follows_source(module)) return;
    const python::ScriptSteps& script = code_.steps_of(*module.source);
    const auto add_as = [&](const python::Step& step, Impact impact) {
      if (step.lacks(Lack::submodule))
        add(step, {.breakage = {Reach::module, impact,
                                impact == Impact::import ? Strings{module.name} : Strings()}});
    };
    for (const python::Step* step : escaping_absences(code_, module)) add_as(*step, Impact::import);
    for (const python::FunctionSteps& function : script.functions)
      for_each_step(function.steps, [&](const python::Step& step, bool is_guarded) {
        if (!is_guarded) add_as(step, Impact::use);
      });
  }

 private:
  // An extension module may put its names straight into its package.
  bool may_be_set_by_extension(const python::Step& step) {
    return step.lacks(Lack::name) && step.module != nullptr && !step.is_told_by_code &&
           std::ranges::any_of(code_.modules_of(step.module->owner()), [&](const python::Module* each) {
             return each->parent == step.module && !each->builds.empty() &&
                    code_.may_mention(*each->builds[0], step.name.substr(step.module->name.size() + 1));
           });
  }

  // Other groups may hold any text, and only their own package can be known to lack something.
  void add_entry_point(const Package& package, const packaging::EntryPoint& entry) {
    const auto [module, absent] = code_.modules().look_up(entry.module(), nullptr);
    const std::string_view name = absent.empty() ? before(entry.object(), ".") : absent;
    if (module == nullptr || !python::is_identifier(name) ||
        (!entry.is_script() && module->owner() != &package))
      return;
    const auto lacks_name = [&] {
      return code_.modules().child(*module, name) == nullptr &&
             code_.namespaces().presence_of(*module, name, {}) == python::Namespaces::Presence::absent;
    };
    const bool is_absent = absent.empty() ? lacks_name() : code_.namespaces().is_closed(*module);
    // Some hosts take `package.Class` for `package:Class`.
    if (!entry.is_script() && !absent.empty() && !lacks_name()) return;
    // A project that loads plug-ins may have a broken one for its own tests.
    if (!is_absent || (!entry.is_script() && mentions(module->name + ".", ".tests.")) ||
        may_be_on_disk(code_.tree(), module, name))
      return;
    found_.push_back(
        {.lack = absent.empty() ? Lack::name : Lack::submodule,
         .name = fmt::format("{}.{}", module->name, name),
         .owner = &package,
         .member = join_path(package.dist_info, "entry_points.txt"),
         .entry_point = entry.is_script() ? "the command " + entry.name
                                          : fmt::format("the plug-in {} of {}", entry.name, entry.group),
         .provider = module->owner(),
         .errors = absent.empty() ? python::import_error : python::module_not_found_error,
         .breakage = entry.is_script() ? Breakage{Reach::module, Impact::program, {entry.name}, {entry.name}}
                                       : Breakage{Reach::plugin, Impact::optional},
         .is_reached = true});
  }

  void add(const python::Step& step, ImportFault fault) {
    if (!is_fault_of_python(step) || !told_.emplace(step.at, step.name).second ||
        may_be_on_disk(code_.tree(), step.module, step.name))
      return;
    fault.lack = step.lack;
    fault.name = step.name;
    fault.owner = step.at.file->package;
    fault.member = step.at.file->member;
    fault.line = step.at.line;
    fault.provider = step.module != nullptr ? step.module->owner() : nullptr;
    fault.errors = step.errors;
    fault.is_told_by_code = step.is_told_by_code;
    fault.is_for_old_finder = step.lacks(Lack::submodule) && !step.module->is_package();
    found_.push_back(std::move(fault));
  }

  python::Code& code_;
  std::set<std::pair<python::SourceLine, std::string>> told_;
  std::vector<ImportFault> found_;
};

void walk_lone_wheel(python::Code& wheel, DlopenModel* dlopen_model, ImportFaultFinder& finder) {
  Requests requests;
  ImportMemo memo;
  size_t steps_left = limits::replay_steps;
  walk_top_roots({wheel, dlopen_model, requests, memo, steps_left}, find_top_roots(wheel));
  finder.add_reached(requests.absent);
}

}  // namespace

std::vector<ImportFault> find_suspected_faults(python::Code& wheel, DlopenModel* dlopen_model,
                                               Extent extent) {
  ImportFaultFinder finder(wheel);
  finder.add_entry_points();
  TopRoots commands;
  add_commands(wheel, commands);
  const auto [named, others] = find_suspects(wheel, extent);
  // A handler may import an absent module once a binary has failed.
  if ((dlopen_model != nullptr && !named.empty()) || may_reach_absence(wheel, named, commands.commands))
    walk_lone_wheel(wheel, dlopen_model, finder);
  if (extent == Extent::all)
    for (const auto* suspects : {&named, &others})
      for (const python::Module* module : *suspects) finder.add_unreached(*module);
  return finder.take();
}

std::vector<ImportFault> find_reached_faults(python::Code& wheel, DlopenModel* dlopen_model) {
  ImportFaultFinder finder(wheel);
  walk_lone_wheel(wheel, dlopen_model, finder);
  return finder.take();
}

std::vector<ImportFault> reached_import_faults(python::Code& code,
                                               const std::deque<Requests::Absent>& absences) {
  ImportFaultFinder finder(code);
  finder.add_entry_points();
  finder.add_reached(absences);
  return finder.take();
}

}  // namespace wheelaudit::analysis
