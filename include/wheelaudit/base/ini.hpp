// INI files, as Python's configparser reads them: a `[section]`, and under it lines of `name = value`. A line
// that is indented further than an option goes on with its value.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

struct IniLine {
  enum class Kind : std::uint8_t { section, option, continuation, invalid };

  Kind kind;
  size_t number;
  std::string_view text;
  std::string_view name;   // of a section or an option
  std::string_view value;  // of an option
};

// Without blank lines and comments. The first of `delimiters` in a line ends an option's name.
std::vector<IniLine> split_ini(std::string_view text, std::string_view delimiters);

}  // namespace wheelaudit::inline base
