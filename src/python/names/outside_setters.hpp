// A function that is not followed may give a name to another module. So before an absent name is reported,
// the words of each file are gone through again.
#pragma once

#include "wheelaudit/python/namespaces.hpp"

namespace wheelaudit::python {

class OutsideSetters {
 public:
  // The names are dotted.
  OutsideSetters(NameStore& store, const Strings& names) : store_(store), names_(names) {}

  // Threads may share it.
  void read(const File& file);
  std::set<std::string> names_set() const;

 private:
  NameStore& store_;
  const Strings& names_;
  std::mutex mutex_;
  std::set<std::string> set_;
  // A decorator may export a definition from another module of its top-level package.
  std::set<std::string> defined_elsewhere_;
  std::set<std::string, std::less<>> packages_that_export_;
};

}  // namespace wheelaudit::python
