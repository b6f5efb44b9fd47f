#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// The content of a data file that the build compiled in, by its base name.
std::string_view embedded(std::string_view name);

}  // namespace wheelaudit::inline base
