// The ways in which a file makes names that no statement binds: through `globals()`, through its own module
// object, by a helper that writes into its caller, and so on. They may stand in any function, and those are
// not parsed, so this goes by tokens. Few questions get this far.
#pragma once

#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

struct Tricks {
  using Words = std::set<std::string, std::less<>>;
  // Or a decorator, outside all functions. The callee is a dotted name as it is written.
  struct Call {
    auto operator<=>(const Call&) const = default;

    std::string callee;
    bool passes_name = false;   // `__name__`
    bool is_statement = false;  // so it is made for its effect
  };

  // A file that cannot be tokenized has them all.
  static Tricks of(std::optional<std::string> source, std::string_view module);

  // In its own module.
  bool makes_any_name = false;
  Words made_names;  // by `global`, or by keys of `globals()` that are known
  bool changes_path = false;
  bool changes_exports = false;  // a function adds to `__all__`
  Words changed_tables;          // the lists and dictionaries that a function adds to
  std::set<Call> calls;

  // In other modules.
  bool has_reaching_function = false;  // which gets at its caller's names, or at a module by its name
  bool has_reaching_method = false;
  bool writes_past_its_caller = false;  // into the names of a frame that is further up
  bool fills_modules_by_name = false;   // as a metaclass may that of its class
  Words bases;                          // of its classes, with their metaclasses
  Words decorated;                      // its outermost functions and classes that are
  Words classes;
  Words reaching_classes;  // whose constructor does
  bool sets_any_attribute = false;
  Words set_attributes;  // of what it imports
  Words filled_modules;  // those that it sets attributes of by names that are not known, by their last name

  std::map<std::string, std::string, std::less<>> origins;  // of what it imports, by alias: `..a.b`
  Words private_words;                                      // outside its imports
  Words quoted_words;                                       // if it hooks into imports
  bool has_only_old_finder = false;                         // with `find_module`, which 3.12 no longer calls
};

}  // namespace wheelaudit::python
