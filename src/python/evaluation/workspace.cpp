#include "wheelaudit/python/evaluation/workspace.hpp"

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

// `site` runs each line of a .pth file that starts with `import`, and puts any other on the path.
std::string code_of_pth_file(const File& file, std::string_view text, ModuleIndex& modules) {
  std::string code;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("import ") || line.starts_with("import\t"))
      code += trim(line);
    else if (!line.starts_with('#') && !trim(line).empty())
      modules.add_to_path(join_paths(std::string(parent_of(file.path)), std::string(trim(line))));
    code += '\n';
  }
  return code;
}

}  // namespace

Scope* Workspace::globals_of(const File& file) {
  if (const auto known = heap.globals.find(&file); known != heap.globals.end()) return known->second;
  if (depth > Evaluator::deepest / 2) return nullptr;
  const bool is_new = scripts.try_emplace(&file).second;
  if (!is_new && file.size > bytes_to_repeat) return nullptr;
  bytes_to_repeat = is_new ? bytes_to_repeat + std::min(file.size, limits::python_source) : bytes_to_repeat - file.size;
  const size_t steps_before = steps_left;
  std::optional<ScriptSteps> steps = evaluate(file);
  if (!steps) heap.globals[&file] = nullptr;
  if (is_new && (!steps || !steps->is_whole)) unread.push_back(&file);
  if (is_new && steps)
    scripts[&file] = std::move(*steps);
  else
    steps_left = steps_before;
  return heap.globals[&file];
}

std::optional<ScriptSteps> Workspace::evaluate(const File& file) {
  std::optional<std::string> source = modules.tree().read_source(file);
  if (!source) return std::nullopt;
  if (file.path.ends_with(".pth")) source = code_of_pth_file(file, *source, modules);
  heap.weight += source->size();
  Scope& globals = heap.scopes.emplace_back(&file, modules.module_of(file));
  heap.globals[&file] = &globals;
  try {
    return Evaluator(*this, globals).run_file(heap.sources.emplace_back(std::move(*source)));
  } catch (const Malformed&) {
    return std::nullopt;
  }
}

}  // namespace wheelaudit::python
