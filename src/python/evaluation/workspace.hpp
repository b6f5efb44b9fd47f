// What the evaluations of one distribution's files share.
#pragma once

#include "python/evaluation/standard_library.hpp"
#include "python/syntax/script.hpp"
#include "python/syntax/tree.hpp"
#include "wheelaudit/python/code.hpp"
#include "wheelaudit/python/namespaces.hpp"

namespace wheelaudit::python {

struct Function {
  SourceLine place() const { return {outer->file, text.line}; }

  FunctionText text;
  Scope* outer;
  Scope* owner;                                 // the class of a method
  std::unique_ptr<const Statement> definition;  // once it is parsed
  bool is_property = false;
  bool is_wrapped = false;  // by a decorator that is not Python's own
  bool is_running = false;
  int fruitless_calls = 0;
};

// An import of one name that is put off until the name is used (PEP 810).
struct LazyImport {
  Statement statement;
  Scope* scope;
};

// Source and values, which point at each other. They are all dropped together when they have grown large,
// and a module is evaluated again if its names are asked for after that.
struct Heap {
  std::vector<std::unique_ptr<Script>> scripts;
  std::deque<Scope> scopes;
  std::deque<Function> functions;
  std::deque<LazyImport> lazy_imports;
  std::unordered_map<const File*, Scope*> globals;
  size_t weight = 0;  // roughly in bytes
};

// What importing a file does, or also what each function does that nothing calls.
enum class Aim : std::uint8_t { import, functions };

struct Workspace {
  Workspace(NameStore& names, const packaging::MarkerValues& markers, const Package* package,
            const Code::Scrutiny* given);

  bool holds(const File& file) const { return file.package == owner || !modules.tree().is_complete(); }
  bool checks_names() const { return scrutiny != nullptr || modules.tree().is_complete(); }
  // Whether the release of Python is known to be 3.`minor` or later.
  bool is_python_from(std::uint32_t minor);
  std::set<Minors> divisions() const;
  bool follows_source(const Module& module);
  const ScriptSteps& steps_of(const File& file, Aim aim);
  // The same for each, with the files parsed on all threads.
  void read_all(std::span<const File* const> files, Aim aim, Pool* pool);
  // Reads all of its own that runs from the starts. Gives the other modules that this imports.
  std::vector<const Module*> follow(std::span<const Code::Start> starts, Pool* pool);
  // Other distributions are read next, so it gives up a large heap.
  void rest();
  void add_to_path(const std::string& folder);
  // Evaluates the file unless its names are at hand. Null if it cannot be read.
  Scope* globals_of(const File& file);
  ScriptSteps evaluate(const File& file, Aim aim);
  // Null if it cannot be read.
  std::unique_ptr<Script> read(const File& file);
  const Script* parse_for_names(const File& file);
  std::optional<Step> syntax_fault_of(const File& file, const Script& script) const;

  const ScriptSteps& keep(const File& file, ScriptSteps steps);

  const Package* owner;
  ModuleIndex& modules;
  std::vector<std::string_view> added_to_path;  // for its own imports
  std::unordered_set<const Module*> read_ahead;
  const Code::Scrutiny* scrutiny;
  bool compiles_all = false;  // each file that is evaluated is held to the whole grammar
  std::set<std::string, std::less<>> command_functions;  // by their names alone
  NameStore& name_store;
  Namespaces namespaces;
  StandardModules standard_modules;
  StandardLibrary library;
  Version python;
  std::set<Minors> asked_divisions;
  Minors small_numbers = 0;  // that code has named, and may have compared with the version
  // Code that is read for a fault, as a lone wheel's always is, nearly always has its functions tried too.
  Aim first_aim;
  Heap heap;
  std::unordered_map<const File*, std::unique_ptr<Script>> parsed;  // ahead of their evaluation
  std::uint64_t bytes_parsed_for_names = 0;                         // among those
  std::unique_ptr<Script> lent;

  std::unordered_map<const File*, ScriptSteps> scripts;
  std::unordered_map<const Module*, bool> is_compiled_from_source;
  std::set<SourceLine> called;
  std::vector<const File*> unread;
  std::vector<const Step*> new_openings;
  Strings new_names_sought;  // of libraries that code looks for in its process
  std::map<std::string, std::vector<const File*>> operator_libraries;
  bool has_own_folder_adder = false;  // code has put something in the place of os.add_dll_directory

  int depth = 0;  // of recursion, through all files that are being evaluated
  size_t steps_left = limits::python_steps;
  std::int64_t spare_fuel = 10'000'000;
  // It grows with the source whose steps are asked for. Without it, the time could grow with the square of
  // that.
  std::uint64_t bytes_for_names = 2 * limits::python_source;
};

}  // namespace wheelaudit::python
