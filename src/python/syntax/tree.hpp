// As much of Python's syntax tree as it takes to tell what a module imports and loads. All text is a view of
// the source.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::python {

struct Expression {
  // The comments say what `text` and `parts` hold.
  enum class Kind : std::uint8_t {
    unknown,  // parts that are evaluated, if any
    unparsed,
    yield,          // `from`, if it is there; the value
    name,           // the name
    number,         // the token
    string,         // the token
    joined,         // strings that stand side by side
    sequence,       // the items of a list, tuple or set
    dictionary,     // keys and values in turn
    comprehension,  // the item, the target, the sequence and any conditions
    attribute,      // the name; the object
    subscript,      // the object and the index
    slice,          // the two bounds, each `omitted` if it is
    omitted,
    call,         // the function and the arguments
    keyword,      // the name of an argument or parameter; its value, if it has one
    starred,      // what is unpacked
    unary,        // the operator; the operand
    binary,       // the operator, which may be `and`, `or` or a comparison; the operands
    conditional,  // the value, the condition and the other value
  };

  Kind kind = Kind::unknown;
  int line = 0;
  std::string_view text;
  std::vector<Expression> parts;
};

struct ImportedName {
  std::string name;  // dotted, or `*`
  std::string_view alias;
};

// A function is parsed only if it is called. This is what its tokens show until then.
struct FunctionText {
  bool has_steps_of_its_own() const { return imports || opens_libraries; }

  std::string_view name;
  std::string_view source;  // from the start of the `def` line
  int line = 0;
  bool imports = false;
  bool opens_libraries = false;
  bool hooks_imports = false;  // it touches sys.meta_path or adds to sys.modules
  bool sets_globals = false;
  bool is_async = false;
  bool yields = false;
  bool returns = false;
  bool catches = false;
};

struct Statement {
  // The comments say what `name` and `expressions` hold.
  enum class Kind : std::uint8_t {
    expression,    // it, if it could be parsed
    assignment,    // the targets, and then the value
    augmentation,  // the operator; the target and the value
    import,
    import_from,  // the module, with its leading dots
    global,       // the names
    del,          // the targets
    if_,          // the condition
    for_,         // the target and the sequence
    while_,       // the condition
    try_,
    except,  // the classes, if there are any
    else_,
    finally,
    with,         // for each item, the manager and the target
    function,     // the defaults that may fail, or once it is parsed the parameters; its body has the
                  // annotations
    annotation,   // it
    class_,       // its name; the bases
    decorator,    // it, for the definition that follows
    other_block,  // the names that a pattern may capture
    return_,      // the value, if there is one
    raise,        // the exception, if there is one
    assert_,      // the condition
    break_,
    continue_,
  };

  bool is_import() const { return kind == Kind::import || kind == Kind::import_from; }

  Kind kind = Kind::expression;
  bool is_lazy = false;  // of an import (PEP 810)
  int line = 0;
  std::string name;
  std::vector<Expression> expressions;
  std::vector<ImportedName> imported;
  std::vector<Statement> body;
  std::vector<Statement> clauses;  // each `elif` (as an `if_`), `except`, `else` and `finally`
  FunctionText function;
};

// The body of the first clause of that kind, or nothing.
inline std::span<const Statement> clause_of(std::span<const Statement> clauses, Statement::Kind kind) {
  const auto found = std::ranges::find(clauses, kind, &Statement::kind);
  return found == clauses.end() ? std::span<const Statement>() : found->body;
}

// The last name of a call that opens a shared library: of ctypes or cffi, or one that wraps them.
bool is_library_opener(std::string_view name);
// Those among them that only Windows has, and of these, those that only add a folder to the search.
bool is_windows_opener(std::string_view name);
bool is_folder_adder(std::string_view name);
// The last name of a call that raises unless an operator has been registered (torch/library.py).
inline bool is_operator_user(std::string_view name) {
  return name == "register_fake" || name == "impl_abstract";
}

}  // namespace wheelaudit::python
