// The options on a line of a requirements file. pip splits them as a shell would, and gives them to Python's
// optparse, which takes any start of a long name that no other shares.
#pragma once

#include "wheelaudit/install/index/fetcher.hpp"

namespace wheelaudit::install {

// By their long names, in order. A flag has the value `yes`. Throws Malformed.
PipOptions parse_line_options(std::string_view text);

}  // namespace wheelaudit::install
