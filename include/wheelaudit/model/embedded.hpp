#pragma once

#include <string_view>

namespace wheelaudit {

// The content of a data file that the build compiled in, by its base name.
std::string_view embedded(std::string_view name);

}  // namespace wheelaudit
