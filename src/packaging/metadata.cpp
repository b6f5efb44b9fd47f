#include "wheelaudit/packaging/metadata.hpp"

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/message.hpp"

namespace wheelaudit::packaging {

namespace {

constexpr CauseType<> record_not_utf8{"not-utf8", "RECORD is not UTF-8"};
constexpr CauseType<Count> blank_row{"blank-row", "row {} of RECORD is blank, which crashes pip"};
constexpr CauseType<Count, Count> malformed_row{"malformed-row", "row {} of RECORD has {} fields, not 3"};

// Takes one row from the start of `text`. A quoted field may hold commas and line breaks.
Strings take_csv_row(std::string_view& text) {
  Strings fields;
  fields.reserve(3);
  fields.emplace_back();
  while (!text.empty()) {
    if (text[0] == '"' && fields.back().empty()) {
      for (bool doubled = true; doubled && !text.empty();) {
        const size_t quote = std::min(text.find('"', 1), text.size());
        fields.back() += text.substr(1, quote - 1);
        text.remove_prefix(std::min(quote + 1, text.size()));
        doubled = text.starts_with('"');
        if (doubled) fields.back() += '"';
      }
    }
    const auto* stop = std::ranges::find_if(text, [](char c) { return c == ',' || c == '\n' || c == '\r'; });
    fields.back().append(text.begin(), stop);
    text = {stop, text.end()};
    const bool more = text.starts_with(',');
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
    if (!more) break;
    if (fields.size() < 64) fields.emplace_back();
  }
  return fields;
}

std::string csv_field(const std::string& text) {
  return text.find_first_of(",\"\r\n") == std::string::npos ? text
                                                            : '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

Headers parse_headers(std::string_view text) {
  Headers headers{.has_byte_order_mark = text.starts_with(byte_order_mark), .is_valid_utf8 = is_utf8(text)};
  const Message message(text.substr(headers.has_byte_order_mark ? byte_order_mark.size() : 0));
  for (const auto& [key, value] : message.fields) {
    Strings lines;
    for (const std::string& line : split_any(value, "\r\n"))
      if (!trim(line).empty()) lines.emplace_back(trim(line));
    if (lines.size() > 1 && lower(key) == "requires-dist") headers.has_folded_requirement = true;
    headers.fields.emplace_back(key, join(lines, " "));
  }
  if (headers.has_byte_order_mark && !headers.fields.empty())
    headers.fields[0].first.insert(0, byte_order_mark);
  headers.tags_follow_blank_line = mentions(message.body, "\nTag:") || message.body.starts_with("Tag:");
  return headers;
}

Record parse_record(std::string_view text) {
  Record record{.has_byte_order_mark = text.starts_with(byte_order_mark)};
  if (record.has_byte_order_mark) text.remove_prefix(byte_order_mark.size());
  if (!is_utf8(text)) record.faults.push_back(record_not_utf8());
  for (size_t number = 1; !text.empty(); ++number) {
    if (number > 2 * limits::members)
      throw LimitExceeded(fmt::format("RECORD has more than {} rows", 2 * limits::members));
    Strings fields = take_csv_row(text);
    if (fields.size() == 3) {
      std::ranges::replace(fields[0], '\\', '/');
      record.rows.push_back({std::move(fields[0]), std::move(fields[1]), std::move(fields[2])});
    } else if (record.faults.size() < 3) {
      record.faults.push_back(fields.size() == 1 && fields[0].empty() ? blank_row(number)
                                                                      : malformed_row(number, fields.size()));
    }
  }
  return record;
}

std::string format_record(const std::vector<RecordRow>& rows) {
  std::string text;
  for (const RecordRow& row : rows)
    text += fmt::format("{},{},{}\n", csv_field(row.member), row.hash, row.size);
  return text;
}

}  // namespace wheelaudit::packaging
