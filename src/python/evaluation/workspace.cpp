#include "python/evaluation/workspace.hpp"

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

const ScriptSteps& Workspace::steps_of(const File& file) {
  constexpr size_t heaviest_heap = 24 * limits::mib;
  const auto [script, is_new] = scripts.try_emplace(&file);
  if (!is_new) return script->second;
  if (heap.weight > heaviest_heap) heap = {};
  bytes_for_names += std::min(file.size, limits::python_source);
  ScriptSteps& steps = script->second;
  steps = evaluate(file, Aim::steps);
  if (!steps.fault.empty()) unread.push_back(&file);
  for_each_step(steps, [&](const Step& step, bool /*is_guarded*/) {
    append(files_opened, step.libraries);
    if (step.kind == Step::Kind::open_outside) names_opened.push_back(step.name);
  });
  return steps;
}

void Workspace::read_all(std::span<const File* const> files, Pool* pool) {
  constexpr std::uint64_t bytes_at_once = limits::mib;
  while (!files.empty()) {
    std::vector<const File*> batch;
    for (std::uint64_t bytes = 0; !files.empty() && bytes < bytes_at_once; files = files.subspan(1))
      if (!scripts.contains(files[0])) bytes += batch.emplace_back(files[0])->size;
    for (const File* file : batch) parsed[file];
    const auto parse = [&](size_t i) {
      if (auto source = modules.tree().read_source(*batch[i]))
        parsed.at(batch[i]) = std::make_unique<Script>(std::move(*source));
    };
    if (pool != nullptr) pool->for_each(batch.size(), parse);
    for (const File* file : batch) steps_of(*file);
    parsed.clear();
  }
}

Scope* Workspace::globals_of(const File& file) {
  if (const auto* known = find_in(heap.globals, &file)) return *known;
  if (depth > Evaluator::deepest / 2 || file.size > bytes_for_names) return nullptr;
  bytes_for_names -= file.size;
  const size_t steps_before = steps_left;
  evaluate(file, Aim::names);
  steps_left = steps_before;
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
