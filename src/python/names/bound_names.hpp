// The names that a module's own statements may bind, under any condition. Thousands of modules are asked
// about, so only the hashes are kept. Where two collide, a name is taken to be there.
#pragma once

#include "python/syntax/script.hpp"
#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

class BoundNames {
 public:
  // Of several, the last here counts.
  enum class How : std::uint8_t {
    unbound,
    for_type_checkers,
    from_own_package,  // which `import *` only hands back to that package
    imported,
    defined,
  };
  struct Name {
    std::uint32_t hash = 0;
    int first_line = 0;
    How how = How::unbound;
  };
  // Where `import *` leads: to a module of the tree, or else to one that has only this name.
  struct Star {
    const Module* module;
    std::string name;
  };

  // Without a script, or if it is not Python, the module `is_unread`.
  BoundNames(ModuleIndex& modules, const Module& module, const Script* script);

  Name find(std::string_view name) const;
  bool binds(std::string_view name) const { return find(name).how > How::for_type_checkers; }
  // Whether `__all__` has the name. Unknown unless that is a plain list.
  Answer lists(std::string_view name) const;
  const std::vector<Star>& stars() const { return stars_; }
  bool is_unread() const { return is_unread_; }

 private:
  class Collector;

  std::vector<Name> names_;            // by hash
  std::vector<std::uint32_t> listed_;  // in order
  std::vector<Star> stars_;
  Answer has_plain_list_ = Answer::unknown;  // while there is no `__all__`
  bool is_unread_ = false;
};

}  // namespace wheelaudit::python
