// What running a piece of Python does to imports and libraries, with all else left out. It is a small program
// of its own, because a `try` goes one way or the other only once a loader has answered.
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

struct SourceLine {
  auto operator<=>(const SourceLine&) const = default;
  // "demo/__init__.py:3"
  std::string text() const { return line > 0 ? fmt::format("{}:{}", file->member, line) : file->member; }

  const File* file = nullptr;
  int line = 0;
  size_t call = 0;  // for a `try` in a function, it tells one call from another
};

// Classes of exception, as bits. One that is raised has those of all its ancestors. The higher bits stand for
// any other classes, by their names.
using Errors = std::uint64_t;
constexpr Errors module_not_found_error = 1;
constexpr Errors import_error = 2;  // any other ImportError, such as a loader's
constexpr Errors os_error = 4;      // from ctypes and cffi
constexpr Errors other_error = 8;
constexpr Errors system_exit = 16;
constexpr Errors syntax_error = 32 | other_error;
constexpr Errors attribute_error = 64 | other_error;

// Where Windows looks for what a DLL needs, beside its own folders. ctypes' `winmode` can leave these out.
struct DllSearch {
  auto operator<=>(const DllSearch&) const = default;

  bool own_folder = true;
  bool added_folders = true;
};

struct Step {
  // The comments say which fields count.
  enum class Kind : std::uint8_t {
    import,         // `module`; `name` lists what `from` takes of it; `binds_top`
    import_absent,  // `lack` of `name`, which is dotted, and was sought in `module` if that is given;
                    // `errors`
    open,           // any one of `libraries`; `is_global`, `is_lazy`, `search`
    open_outside,   // `name`, which is no file of the tree and may be empty; `is_global`, `is_also_sought`
    find_library,   // raises unless ctypes.util.find_library finds one for `name`
    open_unknown,   // `name`, which is how the path starts; `is_global`
    find_mapped,    // raises unless a library whose path has `name` in it is in the process
    add_folder,     // to the search for DLLs: `name`, which is empty if unknown; `errors` if that fails
    remove_folder,  // from that search: `name`
    set_flags,      // for later imports: `is_global`, `is_lazy`
    hook_imports,   // modules may be made at run time from here on: `name`, or any if it is empty
    set_name,       // `name`, which is dotted, is given to its module; it ends in `*` if it is not known
    change_path,    // something is added to sys.path
    raise,          // `errors`; none for the one that is being handled; `name` if the code names a class
    leave,          // the nearest `block` of that `extent`
    block,          // `body`, `extent`
    possibly,       // `body` runs under a condition that is not known
    try_,           // `body`; `otherwise` holds each `handler`, and then the steps of the `else`
    handler,        // `body`, for `errors`
    finally,        // `body`, and then `otherwise` however that ends
    branch,         // `body` if the `try` at `at` went well, and else `otherwise`
  };
  enum class Extent : std::uint8_t { function, loop, iteration };  // widest first
  enum class Lack : std::uint8_t {
    submodule,        // of one of the tree's packages
    project,          // no distribution has the module. A lone wheel leaves it to its requirements
    standard_module,  // only another Python has it
    name,
    syntax,   // the file cannot be compiled, and `name` says why
    consent,  // of a `raise`: the code gives up by itself
  };

  bool lacks(Lack what) const { return kind == Kind::import_absent && lack == what; }

  Kind kind;
  SourceLine at;
  Extent extent = Extent::function;
  Answer is_global = Answer::no;
  bool is_lazy = false;
  // On Windows, PATH is searched for what its libraries need, as by cffi and by ctypes with `winmode=0`. Of a
  // folder: that search takes it in too.
  bool searches_path = false;
  bool is_also_sought = false;  // as find_library does it, if the loader does not know the name
  bool may_not_fail = false;  // it may not be run, or its error may be caught, in a way that is not followed
  bool is_told_by_code = false;  // a module's `__getattr__` words the error
  Lack lack = Lack::submodule;
  bool binds_top = false;  // as `import a.b` does, which imports `a` again if that has failed
  DllSearch search;
  bool is_absent = false;            // `name` is a path in the tree's own package, where nothing is
  bool may_be_fetched = false;       // but an earlier call seems to build or download something
  bool is_by_other_project = false;  // which loads its own libraries, as in `libfoo.load_library()`
  Errors errors = 0;
  const Module* module = nullptr;
  std::vector<const File*> libraries;
  std::string name;
  std::vector<Step> body;
  std::vector<Step> otherwise;
};

using Steps = std::vector<Step>;

struct FunctionSteps {
  std::string name;
  SourceLine at;
  Steps steps;
};

// What one file does.
struct ScriptSteps {
  // Of several definitions, the last one holds.
  std::span<const Step> steps_of_function(std::string_view name) const {
    for (const FunctionSteps& function : functions | std::views::reverse)
      if (function.name == name) return function.steps;
    return {};
  }
  Steps steps;                           // as it is imported or run
  std::vector<FunctionSteps> functions;  // when someone calls them, with arguments that are not known
  bool has_tried_functions = false;
  std::map<std::string, SourceLine, std::less<>> fragile_names;  // that it lacks if the `try` there fails
  std::string fault;  // why it was not followed to its end, if so. It may then do anything more
};

// Whether one of the steps can leave a block of that extent which lies around them all.
inline bool may_leave(std::span<const Step> steps, Step::Extent extent) {
  return std::ranges::any_of(steps, [&](const Step& step) {
    if (step.kind == Step::Kind::leave) return step.extent == extent;
    const bool takes_it = step.kind == Step::Kind::block && step.extent <= extent;
    return !takes_it && (may_leave(step.body, extent) || may_leave(step.otherwise, extent));
  });
}

// Calls `visit` for each step, with whether a failure there could be caught or passed by.
template <class Visit>
void for_each_step(std::span<const Step> steps, const Visit& visit, bool is_guarded = false) {
  for (const Step& step : steps) {
    visit(step, is_guarded);
    const bool guards = is_guarded || step.kind == Step::Kind::try_ || step.kind == Step::Kind::branch;
    for_each_step(step.body, visit, guards);
    for_each_step(step.otherwise, visit, guards);
  }
}

template <class Visit>
void for_each_step(const ScriptSteps& script, const Visit& visit) {
  for_each_step(script.steps, visit);
  for (const FunctionSteps& function : script.functions) for_each_step(function.steps, visit);
}

}  // namespace wheelaudit::python
