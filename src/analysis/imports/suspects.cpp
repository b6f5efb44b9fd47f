#include "wheelaudit/analysis/imports/suspects.hpp"

#include "wheelaudit/analysis/imports/replay.hpp"
#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/python/import_lines.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::analysis {

namespace {

using ModuleSet = std::unordered_set<const python::Module*>;

// Empty for a file that cannot be tokenized.
std::string read_import_lines(const Tree& tree, const File& file) {
  try {
    return python::true_import_lines(tree.read_source(file).value_or(""));
  } catch (const Malformed&) {
    return "";
  }
}

// An import of the standard library within a block is nearly always there to suit one Python.
bool lacks_standard(python::StandardModules& standard, const python::ImportLine& line) {
  if (!standard.absent_part(line.module).empty()) return true;
  return standard.is_module(line.module) && std::ranges::any_of(line.names(), [&](std::string_view name) {
           return standard.lacks_name(line.module, name);
         });
}

// All that the lines of imports lead to from the top, wherever they stand. Empty if that cannot be told.
ModuleSet named_from_the_top(python::Code& wheel) {
  const TopRoots tops = find_top_roots(wheel);
  ModuleSet named;
  std::vector<const python::Module*> left;
  const auto add = [&](const python::Module* module) {
    for (; module != nullptr && named.insert(module).second; module = module->parent)
      if (module->source != nullptr) left.push_back(module);
  };
  for (const auto* roots : {&tops.at_start_up, &tops.packages, &tops.helpers, &tops.commands}) {
    if (contains(*roots, nullptr, &Root::module)) return {};
    for (const Root& root : *roots) add(root.module);
  }
  while (!left.empty()) {
    const python::Module& importer = *left.back();
    left.pop_back();
    const File& file = *importer.source;
    const std::string lines =
        file.is_skimmed_whole ? file.import_lines : read_import_lines(wheel.tree(), file);
    for (const python::ImportLine& line : python::split_import_lines(lines)) {
      const python::Module* found = wheel.modules().look_up(line.module, &importer).deepest;
      add(found);
      if (found != nullptr && found->is_package())
        for (const std::string_view name : line.names()) add(wheel.modules().child(*found, name));
    }
  }
  return named;
}

class SuspectFinder {
 public:
  explicit SuspectFinder(python::Code& wheel) : wheel_(wheel) {}

  // A line that the skim has kept may stand in a string.
  bool is_suspect(const python::Module& module, Extent extent) {
    const File& file = *module.source;
    const auto is_doubtful = [&](const python::ImportLine& line) { return may_name_absent(line, module); };
    return (file.seems_malformed || !file.is_skimmed_whole ||
            std::ranges::any_of(python::split_import_lines(file.import_lines), is_doubtful)) &&
           (extent == Extent::all || may_be_reached(module)) &&
           (file.seems_malformed || imports_absent(file));
  }

  bool may_be_reached(const python::Module& module) {
    if (!named_) named_ = named_from_the_top(wheel_);
    return named_->empty() || named_->contains(&module);
  }

  // What Python lacks is no fault in a module that nothing imports, such as a test.
  bool imports_absent(const File& file) {
    const std::string lines = read_import_lines(wheel_.tree(), file);
    const python::Module* importer = wheel_.modules().module_of(file);
    return std::ranges::any_of(python::split_import_lines(lines), [&](const python::ImportLine& line) {
      const Fault fault = fault_of(line, importer);
      return fault == Fault::own ||
             (fault == Fault::standard && (importer == nullptr || may_be_reached(*importer)));
    });
  }

 private:
  enum class Fault : std::uint8_t { none, standard, own };

  Fault fault_of(const python::ImportLine& line, const python::Module* importer) {
    const auto [package, absent] =
        wheel_.modules().look_up(line.module, line.module.starts_with('.') ? importer : nullptr);
    if (package == nullptr)
      return line.is_outermost && lacks_standard(wheel_.standard_modules(), line) ? Fault::standard
                                                                                  : Fault::none;
    const auto is_absent = [&](std::string_view name) {
      return wheel_.modules().child(*package, name) == nullptr &&
             wheel_.namespaces().presence_of(*package, name, {importer, 0, line.module == ".", true}) ==
                 python::Namespaces::Presence::absent;
    };
    const bool lacks = !absent.empty()
                           ? wheel_.namespaces().is_closed(*package)
                           : package->is_package() && std::ranges::any_of(line.names(), is_absent);
    return lacks ? Fault::own : Fault::none;
  }

  bool may_name_absent(const python::ImportLine& line, const python::Module& importer) {
    // What a package takes from itself depends on the line, and most often stands in its docstring.
    if (importer.is_package() && line.module == importer.name)
      return std::ranges::any_of(line.names(), [&](std::string_view name) {
        return wheel_.modules().child(importer, name) == nullptr;
      });
    const bool is_same_anywhere = !line.module.starts_with('.');
    if (is_same_anywhere && sound_lines_.contains(line.text)) return false;
    const Fault fault = fault_of(line, &importer);
    if (is_same_anywhere && fault == Fault::none) sound_lines_.insert(line.text);
    return fault == Fault::own || (fault == Fault::standard && may_be_reached(importer));
  }

  python::Code& wheel_;
  std::unordered_set<std::string_view> sound_lines_{4 *
                                                    wheel_.tree().files.size()};  // many files have the same
  std::optional<ModuleSet> named_;
};

Requests replay_alone(python::Code& code, const File& source, const ModuleSet& followed, size_t& steps_left) {
  Requests requests;
  ImportMemo memo;
  const Replay::Setting setting{
      .code = code, .observer = requests, .memo = memo, .steps_left = steps_left, .followed = &followed};
  Replay(setting).run({.kind = Root::Kind::top_level, .script = &source});
  return requests;
}

std::vector<const python::Module*> importers_of(python::Code& code, const python::Module& module) {
  const std::string_view name = std::string_view(module.name).substr(module.name.rfind('.') + 1);
  std::vector<const python::Module*> importers;
  for (const File& file : code.tree().files) {
    if (file.is_skimmed_whole && !python::has_word(file.import_lines, name)) continue;
    const python::Module* importer = code.modules().module_of(file);
    const auto leads_there = [&](const python::ImportLine& line) {
      const python::Module* found = code.modules().look_up(line.module, importer).deepest;
      return found != nullptr && (found->is_within(module) ||
                                  (found == module.parent && python::has_word(line.names_text, name)));
    };
    if (importer != nullptr &&
        (!file.is_skimmed_whole ||
         std::ranges::any_of(python::split_import_lines(file.import_lines), leads_there)))
      importers.push_back(importer);
  }
  return importers;
}

// Other than under a condition that is not known.
bool comes_to_absence(const python::Steps& steps, const ModuleSet& broken) {
  return std::ranges::any_of(steps, [&](const python::Step& step) {
    return step.kind == python::Step::Kind::import_absent || broken.contains(step.module) ||
           (step.kind != python::Step::Kind::possibly &&
            (comes_to_absence(step.body, broken) || comes_to_absence(step.otherwise, broken)));
  });
}

// Those that may call one of the module's functions which cannot work.
std::vector<const python::Module*> callers_of(python::Code& code, const python::Module& module,
                                              const ModuleSet& broken) {
  Strings functions;
  for (const python::FunctionSteps& function : code.steps_of(*module.source).functions)
    if (comes_to_absence(function.steps, broken)) add_unique(functions, function.name);
  if (functions.empty()) return {};
  std::vector<const python::Module*> callers = importers_of(code, module);
  std::erase_if(callers, [&](const python::Module* importer) {
    const std::string source = code.tree().read_source(*importer->source).value_or("");
    return std::ranges::none_of(functions,
                                [&](const std::string& name) { return python::has_word(source, name); });
  });
  return callers;
}

}  // namespace

Suspects find_suspects(python::Code& wheel, Extent extent) {
  Suspects suspects;
  SuspectFinder finder(wheel);
  for (const File& file : wheel.tree().files) {
    if (file.is_skimmed_whole && file.import_lines.empty() && !file.seems_malformed) continue;
    const python::Module* module = wheel.modules().module_of(file);
    if (module != nullptr && finder.is_suspect(*module, extent))
      (finder.may_be_reached(*module) ? suspects.named : suspects.others).push_back(module);
  }
  return suspects;
}

std::vector<const python::Step*> escaping_absences(python::Code& wheel, const python::Module& module) {
  size_t steps_left = limits::replay_steps;
  std::vector<const python::Step*> steps;
  for (const Requests::Absent& absent : replay_alone(wheel, *module.source, {}, steps_left).absent)
    steps.push_back(absent.step);
  return steps;
}

bool may_reach_absence(python::Code& wheel, std::vector<const python::Module*> suspects,
                       const std::vector<Root>& commands) {
  constexpr size_t most_searches = 64;
  size_t steps_left = limits::replay_steps;
  ModuleSet broken;
  ModuleSet called;
  const auto fails = [&](const File& source) {
    return std::ranges::any_of(replay_alone(wheel, source, broken, steps_left).absent,
                               [](const Requests::Absent& each) { return !each.breakage.is_inferred; });
  };
  while (!suspects.empty()) {
    const python::Module& module = *suspects.back();
    suspects.pop_back();
    if (broken.contains(&module)) continue;
    if (broken.size() + called.size() >= most_searches || steps_left == 0 ||
        contains(commands, &module, &Root::module))
      return true;
    if (fails(*module.source)) {
      if (is_top_level(module, wheel.modules())) return true;
      broken.insert(&module);
      append(suspects, importers_of(wheel, module));
    } else if (!called.contains(&module)) {
      const std::vector<const python::Module*> callers = callers_of(wheel, module, broken);
      if (!callers.empty()) called.insert(&module);
      append(suspects, callers);
    }
  }
  // Scripts and .pth files are no modules, so the search does not come to them.
  const auto may_fail = [&](const File& script) {
    return (!broken.empty() || SuspectFinder(wheel).imports_absent(script)) && fails(script);
  };
  return std::ranges::any_of(
             commands, [&](const Root& root) { return root.script != nullptr && may_fail(*root.script); }) ||
         std::ranges::any_of(wheel.start_up_files(), [&](const File* file) { return may_fail(*file); });
}

}  // namespace wheelaudit::analysis
