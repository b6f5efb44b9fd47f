#include "wheelaudit/report/columns.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::report {

Strings align_columns(const Strings& lines) {
  std::vector<size_t> widths;
  for (const std::string& line : lines) {
    const std::vector<std::string_view> cells = split(line, '\t');
    widths.resize(std::max(widths.size(), cells.size()));
    for (size_t i = 0; i + 1 < cells.size(); ++i) widths[i] = std::max(widths[i], count_characters(cells[i]));
  }
  Strings aligned;
  for (const std::string& line : lines) {
    const std::vector<std::string_view> cells = split(line, '\t');
    std::string& text = aligned.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i)
      text.append(cells[i]).append(i + 1 < cells.size() ? widths[i] - count_characters(cells[i]) + 2 : 0,
                                   ' ');
    text.resize(text.find_last_not_of(' ') + 1);
  }
  return aligned;
}

}  // namespace wheelaudit::report
