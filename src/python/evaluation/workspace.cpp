#include "python/evaluation/workspace.hpp"

#include "python/binary_strings.hpp"
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

// `site` runs each line of a .pth file that starts with `import`, and puts any other on the path.
std::string code_of_pth_file(const File& file, std::string_view text, ModuleIndex& modules) {
  std::string code;
  const std::string lines = with_plain_line_ends(text);
  for (const std::string_view line : split(lines, '\n')) {
    if (line.starts_with("import ") || line.starts_with("import\t"))
      code += trim(line);
    else if (!line.starts_with('#') && !trim(line).empty())
      modules.add_to_path(join_paths(std::string(parent_of(file.path)), replace_all(trim(line), "\\", "/")));
    code += '\n';
  }
  return code;
}

}  // namespace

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
      if (auto source = modules.tree().read_source(*batch[i]))
        script = std::make_unique<Script>(std::move(*source));
      if (script) script->parse_ahead();
    };
    if (pool != nullptr) pool->for_each(batch.size(), parse);
    for (const File* file : batch) steps_of(*file, aim);
    parsed.clear();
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

ScriptSteps Workspace::evaluate(const File& file, Aim aim) {
  heap.globals[&file] = nullptr;
  std::unique_ptr<Script> script = std::move(parsed[&file]);
  parsed.erase(&file);
  if (!script) {
    std::optional<std::string> source = modules.tree().read_source(file);
    if (!source) return {.fault = file.size > limits::python_source ? "it is too large" : "it is damaged"};
    script = std::make_unique<Script>(file.path.ends_with(".pth") ? code_of_pth_file(file, *source, modules)
                                                                  : std::move(*source));
  }
  heap.weight += script->size();
  Scope& globals = heap.scopes.emplace_back(&file, modules.module_of(file));
  heap.globals[&file] = &globals;
  try {
    return Evaluator(*this, globals).run_file(*heap.scripts.emplace_back(std::move(script)), aim);
  } catch (const Malformed& fault) {
    heap.globals[&file] = nullptr;
    return {.fault = fault.what()};
  }
}

}  // namespace wheelaudit::python
