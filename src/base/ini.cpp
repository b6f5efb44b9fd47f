#include "wheelaudit/base/ini.hpp"

namespace wheelaudit::inline base {

std::vector<IniLine> split_ini(std::string_view text, std::string_view delimiters) {
  using enum IniLine::Kind;
  std::vector<IniLine> lines;
  size_t option_indent = SIZE_MAX;
  size_t number = 0;
  for (const std::string_view raw : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const size_t indent = raw.find_first_not_of(" \t");
    if (indent > option_indent) {
      lines.push_back({continuation, number, line});
    } else if (const size_t end = line.rfind(']');
               line[0] == '[' && end != std::string_view::npos && end > 1) {
      lines.push_back({section, number, line, line.substr(1, end - 1)});
      option_indent = SIZE_MAX;
    } else if (const size_t sign = line.find_first_of(delimiters); sign != std::string_view::npos) {
      lines.push_back({option, number, line, trim(line.substr(0, sign)), trim(line.substr(sign + 1))});
      option_indent = indent;
    } else {
      lines.push_back({invalid, number, line});
    }
  }
  return lines;
}

}  // namespace wheelaudit::inline base
