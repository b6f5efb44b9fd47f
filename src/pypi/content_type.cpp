// Description-Content-Type is `TYPE/SUBTYPE; NAME=VALUE; ...`, where a value may be in quotes (RFC 2045).

#include "pypi/values.hpp"
#include "wheelaudit/base/cursor.hpp"

namespace wheelaudit::pypi {

namespace {

constexpr std::string_view ends_of_a_token = " \t()<>@,;:\\\"/[]?='*%";

std::optional<std::string_view> take_parameter_value(Cursor& cursor) {
  cursor.skip_blanks();
  if (!cursor.take("=")) return std::nullopt;
  cursor.skip_blanks();
  const bool is_quoted = cursor.take("\"");
  const std::string_view value = cursor.take_until(is_quoted ? "\"" : ends_of_a_token);
  if (is_quoted ? !cursor.take("\"") : value.empty()) return std::nullopt;
  cursor.skip_blanks();
  return value;
}

}  // namespace

std::string content_type_fault(std::string_view value) {
  if (before(value, "\r\n") != value) return "it must be one line";
  Cursor cursor(value);
  const std::string type = lower(trim(cursor.take_until(";")));
  if (type != "text/markdown" && type != "text/x-rst" && type != "text/plain")
    return "it must be text/markdown, text/x-rst or text/plain";
  std::map<std::string, std::string_view> parameters;
  while (cursor.take(";") && !trim(cursor.rest()).empty()) {
    cursor.skip_blanks();
    const std::string name = lower(cursor.take_until(ends_of_a_token));
    const std::optional<std::string_view> given = take_parameter_value(cursor);
    if (name.empty() || !given || (!cursor.at_end() && !cursor.rest().starts_with(';')))
      return "only NAME=VALUE may follow a semicolon";
    if (!parameters.emplace(name, *given).second) return fmt::format("it gives {} twice", name);
  }
  if (parameters.contains("charset") && lower(parameters["charset"]) != "utf-8")
    return "the charset must be UTF-8";
  const std::string_view variant = parameters.try_emplace("variant", "GFM").first->second;
  if (type == "text/markdown" && variant != "GFM" && variant != "CommonMark")
    return "the variant must be GFM or CommonMark";
  return "";
}

}  // namespace wheelaudit::pypi
