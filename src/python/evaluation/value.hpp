// What is known of a Python value without running anything. Code builds a library's path from `__file__`,
// `sys.platform` and a few strings, so those are followed exactly, and nearly all else is unknown.
#pragma once

#include "wheelaudit/python/steps.hpp"

namespace wheelaudit::python {

struct Function;
struct Items;
struct Scope;

// In a text, it stands for any run of characters.
constexpr char gap = '\0';

// The name of what `sys.modules.get` gives.
constexpr std::string_view entry_of_sys_modules = "a module or None";

// The name of what `find_library` gives, where it finds one.
constexpr std::string_view found_library = "a library of the system";

// The name of this file once it is opened, and of its text. It lists the files in the process (proc(5)).
constexpr std::string_view process_maps = "/proc/self/maps";

struct Value {
  // The comments say which fields count.
  enum class Kind : std::uint8_t {
    unknown,
    unbound,  // no value at all, on one side of an outcome
    none,
    number,      // `number`; also False and True
    text,        // `text`; also a pathlib.Path
    sequence,    // `items`
    dictionary,  // `items`, as keys and values in turn
    choice,      // one of `items`
    outcome,     // the first of `items` if the `try` at `origin` went well, and else the second
    outside,     // something of another distribution or of Python itself, by its dotted name in `text`
    module,      // `module`
    member,      // the name `text` of `module`, which has not been looked up yet
    function,    // `function`, and in `scope` the object that it is a method of
    class_,      // `scope`
    object,      // `scope`
    lazy,        // the import at the place `number` of the heap's
  };

  static Value of(std::int64_t number) { return {.kind = Kind::number, .number = number}; }
  static Value of(std::string text);
  static Value of(Answer answer);
  static Value truth(bool holds) { return of(std::int64_t{holds ? 1 : 0}); }
  static Value named(std::string name) { return {.kind = Kind::outside, .text = std::move(name)}; }
  static Value sequence(std::vector<Value> items, bool is_exact = true, Kind kind = Kind::sequence);

  bool is(Kind other) const { return kind == other; }
  bool is_exact_text() const { return kind == Kind::text && text.find(gap) == std::string::npos; }
  bool is_exact_sequence() const;
  bool is_plural() const { return kind == Kind::choice || kind == Kind::outcome; }
  // As `str()` gives it, with a gap for what is not known.
  std::string as_text() const;
  const std::vector<Value>& parts() const;

  Kind kind = Kind::unknown;
  bool is_default = false;   // a flag or a setting, which code that is not followed may have changed
  bool is_imported = false;  // of what is `outside`: an import gave it, so it is no built-in or unbound name
  std::int64_t number = 0;
  std::string text;
  std::shared_ptr<Items> items;  // shared, as a list is among its names
  SourceLine origin;
  const Module* module = nullptr;
  Function* function = nullptr;
  Scope* scope = nullptr;
};

using Kind = Value::Kind;
using Values = std::vector<Value>;

struct Items {
  static constexpr size_t most = 1024;

  void add(const Value& value);

  Values values;
  bool is_exact = true;  // if not, some may be absent, and there may be others
  int height = 0;
};

// The names of a module, a call, a class or an object.
struct Scope {
  const File* file = nullptr;
  const Module* module = nullptr;  // null in a script
  Scope* outer = nullptr;
  bool is_class = false;
  std::map<std::string, Value, std::less<>> names;
  std::vector<const Module*> star_imports;
  // Of a class.
  std::string class_name;
  Values bases;
};

Value one_of(const Value& first, const Value& second);
Value by_outcome(const SourceLine& attempt, const Value& if_it_works, const Value& if_it_fails);
bool is_unbound_by_failure(const Value& value);
// A name of a module that opens libraries.
inline bool is_from_library_opener(const Value& value) {
  return value.is(Kind::member) && value.module->source != nullptr &&
         value.module->source->may_open_libraries;
}
// Every single value that it may be.
Values options_of(const Value& value);
// Applies `operation` to each combination of single values.
Value for_each_option(Values operands, const std::function<Value(const Values&)>& operation);

// A number, an outcome, or unknown.
Value truth_of(const Value& value);

// These take single values.
Answer are_equal(const Value& left, const Value& right);
Value apply_operator(std::string_view symbol, const Value& left, const Value& right);
Value item_of(const Value& container, const Value& index);
Value slice_of(const Value& container, const Value& from, const Value& to);
std::string join_paths(const std::string& folder, const std::string& name);
// The user is taken to have set nothing, so this is `otherwise` for any variable that a login does not set.
Value environment_variable_value(const Value& name, const Value& otherwise, bool is_on_windows);

}  // namespace wheelaudit::python
