#include "wheelaudit/base/table.hpp"

#include <cstring>

namespace wheelaudit::inline base {

namespace {

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

Row cells(std::string_view line) {
  Row row = split(line, '\t');
  std::ranges::replace(row, std::string_view("-"), std::string_view(""));
  return row;
}

Row take_header(std::string_view& text) {
  while (text.starts_with('#')) take_line(text);
  return cells(take_line(text));
}

}  // namespace

std::vector<Row> read_table(std::string_view name) {
  std::string_view text = embedded(name);
  take_header(text);
  std::vector<Row> rows;
  while (!text.empty()) rows.push_back(cells(take_line(text)));
  return rows;
}

SortedTable::SortedTable(std::string_view name) : body_(embedded(name)) { columns_ = take_header(body_); }

Row SortedTable::find(std::string_view key) const {
  std::string_view range = body_;
  while (!range.empty()) {
    const auto* newline = static_cast<const char*>(memrchr(range.data(), '\n', range.size() / 2));
    const size_t start = newline == nullptr ? 0 : static_cast<size_t>(newline + 1 - range.data());
    std::string_view rest = range.substr(start);
    const std::string_view line = take_line(rest);
    const std::string_view first = line.substr(0, line.find('\t'));
    if (first == key) return cells(line);
    range = key < first ? range.substr(0, start) : rest;
  }
  return {};
}

}  // namespace wheelaudit::inline base
