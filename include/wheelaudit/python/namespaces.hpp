// Whether a module has a name. One is absent only from a module that is closed: no statement binds it, no
// `import *` brings it, and the module has no way to make names as it runs. An extension module is never
// closed.
//
// `from package import name` takes an attribute of the package if there is one, and else imports a submodule.
// So a module too is known to be missing only if the package's `__init__.py` cannot have made the name.
#pragma once

#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

class BoundNames;
class Script;
struct Tricks;

// What has been read of each module of a tree. Threads share it.
class NameStore {
 public:
  explicit NameStore(ModuleIndex& modules) : modules_(modules) {}

  ModuleIndex& modules() const { return modules_; }
  // `parse` gives the module's source, or null. It is called only if no thread has been here before.
  const BoundNames& names_of(const Module& module, const std::function<const Script*()>& parse);
  const Tricks& tricks_of(const File& source);
  // Whether a file that hooks into imports has a string that is the name, or ends in it after a dot.
  bool hook_quotes(const File& file, std::string_view name);

 private:
  ModuleIndex& modules_;
  std::mutex mutex_;
  std::unordered_map<const Module*, std::shared_ptr<const BoundNames>> names_;
  std::unordered_map<const File*, std::shared_ptr<const Tricks>> tricks_;
};

class Namespaces {
 public:
  // It lends a parsed file until it is called again.
  using Parse = std::function<const Script*(const File&)>;
  enum class Presence : std::uint8_t { likely, by_getattr, absent };
  struct Asker {
    const Module* module = nullptr;
    int line = INT32_MAX;       // in the package itself, only earlier lines count
    bool says_dot = false;      // it is `from . import name`, which nearly always means a module
    bool seeks_module = false;  // it asks only after a submodule, which takes less reading
  };

  Namespaces(NameStore& store, Parse parse)
      : store_(store), modules_(store.modules()), parse_(std::move(parse)) {}

  // Whether its submodules must be in this tree: it has an `__init__.py`, which leaves `__path__` alone.
  bool is_closed(const Module& package);
  // Of a name that is no submodule.
  Presence presence_of(const Module& module, std::string_view name, const Asker& asker);
  // Whether the attribute of a package that has a submodule's name is that submodule.
  bool is_attribute_of_parent(const Module& module);
  // Whether it may have a name that no statement of its own binds.
  bool may_make(const Module& module, std::string_view name);
  bool may_come_by_star(const Module& module, std::string_view name);

  const BoundNames& names_of(const Module& module);
  const Tricks& tricks_of(const Module& module);

 private:
  struct StarSearch;
  // Where a dotted name that a module uses comes from.
  struct Definition {
    const Module* module = nullptr;
    std::string name;
    bool is_pythons = false;
    bool is_of_unread_project = false;
    bool is_of_extension = false;
  };

  bool comes_by_star(const Module& module, StarSearch& search);
  bool is_exported(const Module& origin, StarSearch& search);
  bool calls_extension(const Module& module);
  bool may_make_any_name(const Module& module);
  Definition definition_of(const Module& user, std::string name, int depth = 0);
  bool may_write_into_caller(const Definition& callee);

  NameStore& store_;
  ModuleIndex& modules_;
  Parse parse_;
  std::unordered_map<const Module*, const BoundNames*> names_;
  std::unordered_map<const Module*, bool> makes_any_name_;
  int searches_left_ = 8;
};

}  // namespace wheelaudit::python
