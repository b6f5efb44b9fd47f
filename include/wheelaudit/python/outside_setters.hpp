// A function that is not followed may give a name to another module. So before an absent name is reported,
// the words of each file that has been read are gone through again.
#pragma once

#include "wheelaudit/python/code.hpp"

namespace wheelaudit::python {

// Those among the dotted names that some file may give to their modules.
std::set<std::string> find_names_set_from_outside(Code& code, const Strings& names);

}  // namespace wheelaudit::python
