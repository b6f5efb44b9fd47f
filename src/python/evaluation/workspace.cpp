#include "python/evaluation/workspace.hpp"

#include "python/binary_strings.hpp"
#include "python/evaluation/evaluator.hpp"
#include "python/start_up.hpp"
#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/python/syntax/grammar.hpp"

namespace wheelaudit::python {

Workspace::Workspace(NameStore& names, const packaging::MarkerValues& markers, const Package* package,
                     const Code::Scrutiny* given)
    : owner(package),
      modules(names.modules()),
      scrutiny(given),
      name_store(names),
      namespaces(names, [this](const File& file) { return parse_for_names(file); }),
      standard_modules(markers),
      library(modules, markers),
      python(Version::parse(value_or(markers, "python_version", ""))),
      first_aim(checks_names() ? Aim::import : Aim::functions) {
  if (const Package* own = modules.tree().is_complete() ? owner : modules.tree().wheel();
      own != nullptr && checks_names())
    for (const packaging::EntryPoint& entry : packaging::parse_entry_points(own->entry_points.value_or("")))
      if (entry.is_script()) command_functions.emplace(entry.object());
}

bool Workspace::is_python_from(std::uint32_t minor) {
  asked_divisions.insert(minors_from(minor));
  return python >= Version{3, minor};
}

std::set<Minors> Workspace::divisions() const {
  std::set<Minors> all = standard_modules.lacking();
  all.insert(asked_divisions.begin(), asked_divisions.end());
  for (Minors left = library.has_told_version() ? small_numbers : 0; left != 0; left &= left - 1) {
    const auto number = static_cast<std::uint32_t>(std::countr_zero(left));
    all.insert({minors_from(number), minors_from(number + 1)});
  }
  return all;
}

// A compiler keeps the file's name for tracebacks. mypyc may put the code in a library that the module
// imports.
bool Workspace::follows_source(const Module& module) {
  if (module.source == nullptr || module.builds.empty()) return module.source != nullptr;
  const auto [known, is_new] = is_compiled_from_source.try_emplace(&module);
  if (!is_new) return known->second;
  const std::vector<const File*> builds = module.builds_for(python);
  return known->second =
             builds.empty() || may_mention(modules.tree(), *builds[0], {"__mypyc", module.source->name()});
}

const ScriptSteps& Workspace::steps_of(const File& file, Aim aim) {
  constexpr size_t heaviest_heap = 24 * limits::mib;
  if (const ScriptSteps* known = find_in(scripts, &file);
      known != nullptr && (aim == Aim::import || known->has_tried_functions))
    return *known;
  if (heap.weight > heaviest_heap) heap = {};
  bytes_for_names += std::min(file.size, limits::python_source);
  ScriptSteps steps = evaluate(file, aim);
  steps.has_tried_functions = aim == Aim::functions;
  return keep(file, std::move(steps));
}

// Replays point into the steps that are known already.
const ScriptSteps& Workspace::keep(const File& file, ScriptSteps steps) {
  const auto note_opening = [&](const Step& step, bool /*is_guarded*/) {
    if (step.kind == Step::Kind::open || step.kind == Step::Kind::open_outside) new_openings.push_back(&step);
  };
  const auto [place, is_new] = scripts.try_emplace(&file);
  ScriptSteps& script = place->second;
  if (!steps.fault.empty() && script.fault.empty()) unread.push_back(&file);
  if (is_new) {
    script = std::move(steps);
    for_each_step(script.steps, note_opening);
  } else {
    script.functions = std::move(steps.functions);
    script.has_tried_functions = true;
    if (script.fault.empty()) script.fault = steps.fault;
  }
  for (const FunctionSteps& function : script.functions) for_each_step(function.steps, note_opening);
  return script;
}

void Workspace::add_to_path(const std::string& folder) {
  const Tree& tree = modules.tree();
  if (!tree.is_complete()) return modules.add_to_path(folder);
  if (const auto known = tree.folders.find(normal_path(folder));
      known != tree.folders.end() && added_to_path.size() < ModuleIndex::most_roots)
    add_unique(added_to_path, *known);
}

// Only the steps of a module tell what it imports, so this goes in waves.
std::vector<const Module*> Workspace::follow(std::span<const Code::Start> starts, Pool* pool) {
  std::vector<const Module*> wanted = transformed(starts, &Code::Start::module);
  const auto want_import = [&](const Step& step, bool /*is_guarded*/) {
    if (step.kind == Step::Kind::import && !read_ahead.contains(step.module)) wanted.push_back(step.module);
  };
  for (const auto& [module, function] : starts)
    if (!function.empty() && module->source != nullptr && holds(*module->source))
      for_each_step(steps_of(*module->source, Aim::functions).steps_of_function(function), want_import);
  std::vector<const Module*> foreign;
  while (!wanted.empty()) {
    std::vector<const File*> wave;
    for (const Module* module : std::exchange(wanted, {})) {
      const auto packages_first = std::ssize(wave);
      for (; module != nullptr && read_ahead.insert(module).second; module = module->parent)
        if (module->source != nullptr && !holds(*module->source))
          foreign.push_back(module);
        else if (follows_source(*module))
          wave.insert(wave.begin() + packages_first, module->source);
    }
    read_all(wave, first_aim, pool);
    for (const File* file : wave) for_each_step(scripts.at(file).steps, want_import);
  }
  return foreign;
}

void Workspace::rest() {
  constexpr size_t heaviest_idle_heap = 4 * limits::mib;
  if (modules.tree().is_complete() && heap.weight > heaviest_idle_heap) heap = {};
  parsed.clear();
  lent.reset();
  bytes_parsed_for_names = 0;
}

void Workspace::read_all(std::span<const File* const> files, Aim aim, Pool* pool) {
  constexpr std::uint64_t bytes_at_once = limits::mib;
  while (!files.empty()) {
    std::vector<const File*> batch;
    for (std::uint64_t bytes = 0; !files.empty() && bytes < bytes_at_once; files = files.subspan(1))
      if (!scripts.contains(files[0]) || (aim == Aim::functions && !scripts.at(files[0]).has_tried_functions))
        bytes += batch.emplace_back(files[0])->size;
    for (const File* file : batch) parsed[file];
    const auto parse = [&](size_t i) {
      std::unique_ptr<Script>& script = parsed.at(batch[i]);
      if (!script && !is_start_up_file(*batch[i])) script = read(*batch[i]);
      if (script) script->parse_ahead();
    };
    if (pool != nullptr) pool->for_each(batch.size(), parse);
    for (const File* file : batch) steps_of(*file, aim);
    for (const File* file : batch) parsed.erase(file);
  }
}

Scope* Workspace::globals_of(const File& file) {
  if (const auto* known = find_in(heap.globals, &file)) return *known;
  if (depth > Evaluator::deepest / 2 || file.size > bytes_for_names) return nullptr;
  bytes_for_names -= file.size;
  const size_t steps_before = steps_left;
  ScriptSteps steps = evaluate(file, Aim::import);
  // Then it need not be gone through again. A package is not made to depend on one of its own modules.
  if (first_aim == Aim::import && holds(file) && !scripts.contains(&file) &&
      !file.name().starts_with("__init__.") && steps.fault.empty()) {
    bytes_for_names += 2 * file.size;
    keep(file, std::move(steps));
  } else {
    steps_left = steps_before;
  }
  return heap.globals[&file];
}

std::unique_ptr<Script> Workspace::read(const File& file) {
  std::optional<std::string> source = modules.tree().read_source(file);
  if (!source) return nullptr;
  return std::make_unique<Script>(
      is_start_up_file(file) ? code_of_start_up_file(file, *source, python, modules) : std::move(*source));
}

// A module whose names are asked for has been imported, so it is kept for its own turn.
const Script* Workspace::parse_for_names(const File& file) {
  constexpr std::uint64_t most_bytes_kept = 4 * limits::mib;
  const auto waiting = parsed.find(&file);
  if (waiting != parsed.end() && waiting->second) return waiting->second.get();
  lent = read(file);
  if (!lent || !checks_names() || !holds(file) || scripts.contains(&file) ||
      bytes_parsed_for_names > most_bytes_kept)
    return lent.get();
  lent->parse_ahead();
  bytes_parsed_for_names += file.size;
  return (parsed[&file] = std::move(lent)).get();
}

std::optional<Step> Workspace::syntax_fault_of(const File& file, const Script& script) const {
  const Minors own = standard_modules.python();
  const std::vector<SyntaxFault> faults = find_syntax_faults(script.source());
  Minors refusing = 0;
  for (const SyntaxFault& fault : faults) refusing |= fault.minors;
  for (const SyntaxFault& fault : faults)
    if (own != 0 ? (fault.minors & own) != 0
                 : refusing == known_minors() && (python.empty() || python > Version{3, 8}))
      return Step{.kind = Step::Kind::import_absent,
                  .at = {&file, fault.line},
                  .lack = Step::Lack::syntax,
                  .errors = syntax_error,
                  .name = fault.reason};
  return std::nullopt;
}

// Only a file that shows something odd is held to the whole grammar.
ScriptSteps Workspace::evaluate(const File& file, Aim aim) {
  heap.globals[&file] = nullptr;
  std::unique_ptr<Script> taken = std::move(parsed[&file]);
  parsed.erase(&file);
  if (taken) bytes_parsed_for_names -= std::min(bytes_parsed_for_names, file.size);
  if (!taken) taken = read(file);
  if (!taken) return {.fault = file.size > limits::python_source ? "it is too large" : "it is damaged"};
  Script& script = *heap.scripts.emplace_back(std::move(taken));
  heap.weight += script.size();
  Scope& globals = heap.scopes.emplace_back(&file, modules.module_of(file));
  heap.globals[&file] = &globals;
  if (checks_names() && globals.module != nullptr) {
    script.parse_ahead();
    name_store.names_of(*globals.module, [&] { return &script; });
  }
  Evaluator evaluator(*this, globals);
  ScriptSteps steps;
  try {
    steps = evaluator.run_file(script, aim);
  } catch (const Malformed& fault) {
    heap.globals[&file] = nullptr;
    steps = {.fault = fault.what()};
  }
  script.drop_statements();
  const bool is_odd = compiles_all || !steps.fault.empty() || evaluator.has_met_unparsed() ||
                      file.seems_malformed || (scrutiny != nullptr && scrutiny->uncompilable.contains(&file));
  if (std::optional<Step> fault =
          is_odd && !is_start_up_file(file) ? syntax_fault_of(file, script) : std::nullopt)
    steps.steps.insert(steps.steps.begin(), std::move(*fault));
  return steps;
}

}  // namespace wheelaudit::python
