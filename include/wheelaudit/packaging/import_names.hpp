// A project that is absent cannot say what its modules are called. So a module is laid to the project whose
// name it is most like, unless policies/import-names.tsv knows better.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::packaging {

enum class Likeness : std::uint8_t {
  same,
  part,       // dateutil of python-dateutil
  shortened,  // skbio of scikit-bio
  none,
};

// The project's name is in normal form.
Likeness likeness(std::string_view module, const std::string& project);
// What to install to get a well-known module. Empty for any other.
std::string requirement_for_module(std::string_view module);

}  // namespace wheelaudit::packaging
