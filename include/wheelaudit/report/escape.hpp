// Text from an input stays text in every output.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::report {

// For a terminal or a CI log: no control character and no workflow command survives.
std::string log_safe(std::string_view line);

// Each as `printable` gives it.
std::vector<std::string> printable_list(std::vector<std::string> items);

// For XML and HTML, in text and in attributes.
std::string markup_safe(std::string_view text);

std::string markdown_safe(std::string_view text);

}  // namespace wheelaudit::report
