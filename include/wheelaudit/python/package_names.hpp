// `from package import name` takes an attribute of the package if there is one, and else imports a submodule.
// So a module is known to be missing only if the package's `__init__.py` cannot have made the name.
#pragma once

#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

class PackageNames {
 public:
  explicit PackageNames(ModuleIndex& modules) : modules_(modules) {}

  // Whether its submodules must be in this tree: it has an `__init__.py`, which leaves `__path__` alone.
  bool is_closed(const Module& package);

  struct Asker {
    const Module* module;
    int line;       // in the package itself, only earlier lines count
    bool says_dot;  // it is `from . import name`, which nearly always means a module
  };
  // Whether the name may be there without a submodule.
  bool may_define(const Module& package, std::string_view name, const Asker& asker);

  // Whether it may have a name that no statement of its own binds.
  bool may_have_any_name(const Module& module);

  struct Names {
    std::unordered_map<std::string, int> first_lines;
    Strings star_imports;
    Strings from_own_package;  // which `import *` only hands back to it
    bool is_unread = false;
  };
  // What only the tokens show, since the bodies of functions are not parsed. Few questions get this far.
  struct Tricks {
    bool makes_names = false;  // by `globals()`, `__getattr__` or the like
    bool changes_path = false;
    std::set<std::string, std::less<>> private_words;  // outside its imports
  };

 private:
  const Names& names_of(const Module& module);
  const Tricks& tricks_of(const Module& module);
  bool may_come_by_star(const Module& module, std::string_view name, bool may_search,
                        std::vector<const Module*>& seen);

  ModuleIndex& modules_;
  std::unordered_map<const Module*, Names> names_;
  std::unordered_map<const Module*, Tricks> tricks_;
  size_t names_held_ = 0;
  int searches_left_ = 8;
};

}  // namespace wheelaudit::python
