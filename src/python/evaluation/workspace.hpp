// What the evaluations of one tree's files share.
#pragma once

#include "python/evaluation/standard_library.hpp"
#include "python/syntax/script.hpp"
#include "python/syntax/tree.hpp"
#include "wheelaudit/python/code.hpp"
#include "wheelaudit/python/package_names.hpp"

namespace wheelaudit::python {

struct Function {
  SourceLine place() const { return {outer->file, definition.line}; }

  Statement definition;
  Scope* outer;
  Scope* owner;                                // the class of a method
  std::optional<std::vector<Statement>> body;  // once it is parsed
  bool is_running = false;
  int fruitless_calls = 0;
};

// Source and values, which point at each other. They are all dropped together when they have grown large,
// and a module is evaluated again if its names are asked for after that.
struct Heap {
  std::vector<std::unique_ptr<Script>> scripts;
  std::deque<Scope> scopes;
  std::deque<Function> functions;
  std::unordered_map<const File*, Scope*> globals;
  size_t weight = 0;  // roughly in bytes
};

// A module's names need less than its steps do: no function is tried that nothing calls.
enum class Aim : std::uint8_t { steps, names };

struct Workspace {
  Workspace(const Tree& tree, packaging::MarkerValues values)
      : markers(std::move(values)), modules(tree), package_names(modules), library(modules, markers) {}

  const ScriptSteps& steps_of(const File& file);
  // The same for each, with the files parsed on all threads.
  void read_all(std::span<const File* const> files, Pool* pool);
  // Evaluates the file unless its names are at hand. Null if it cannot be read.
  Scope* globals_of(const File& file);
  ScriptSteps evaluate(const File& file, Aim aim);

  packaging::MarkerValues markers;

  ModuleIndex modules;
  PackageNames package_names;
  StandardLibrary library;
  Heap heap;
  std::unordered_map<const File*, std::unique_ptr<Script>> parsed;  // ahead of their evaluation

  std::unordered_map<const File*, ScriptSteps> scripts;
  std::set<SourceLine> called;
  std::vector<const File*> unread;
  std::vector<const File*> files_opened;
  Strings names_opened;
  bool has_own_folder_adder = false;  // code has put something in the place of os.add_dll_directory

  int depth = 0;  // of recursion, through all files that are being evaluated
  size_t steps_left = limits::python_steps;
  std::int64_t spare_fuel = 10'000'000;
  // It grows with the source whose steps are asked for. Without it, the time could grow with the square of
  // that.
  std::uint64_t bytes_for_names = 2 * limits::python_source;
};

}  // namespace wheelaudit::python
