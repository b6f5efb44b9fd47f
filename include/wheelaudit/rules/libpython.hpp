// Linux and the other systems each look for this in their own way.
#pragma once

#include "wheelaudit/model/cause.hpp"

namespace wheelaudit::rules {

constexpr std::string_view do_not_link_libpython =
    "do not link libpython; with CMake, use Python::Module in place of Python::Python";
inline constexpr CauseType<Text, Text> links_libpython{
    "linked", "it links {}, which many installations of Python do not have", "{1}"};

}  // namespace wheelaudit::rules
