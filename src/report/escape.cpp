#include "wheelaudit/report/escape.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::report {

std::string log_safe(std::string_view line) {
  std::string safe = replace_all(replace_all(printable(line), "##[", "##\\x5b"), "##vso[", "##vso\\x5b");
  // A runner skips any kind of space before it looks for a command.
  const auto start = std::ranges::find_if(safe, [](char c) { return c > ' ' && c < 0x7F; });
  if (std::string_view(start, safe.end()).starts_with("::")) safe.replace(start, start + 1, "\\x3a");
  return safe;
}

Strings printable_list(Strings items) {
  for (std::string& item : items) item = printable(item);
  return items;
}

std::string markup_safe(std::string_view text) {
  std::string safe;
  for (const char c : log_safe(text))
    safe += mentions("&<>\"'", std::string_view(&c, 1)) ? fmt::format("&#{};", static_cast<int>(c))
                                                        : std::string(1, c);
  return safe;
}

std::string markdown_safe(std::string_view text) {
  const std::string plain = log_safe(text);
  std::string safe;
  for (size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    const bool inside_word =
        i > 0 && i + 1 < plain.size() && is_alphanumeric(plain[i - 1]) && is_alphanumeric(plain[i + 1]);
    // An empty comment keeps a web or mail address from becoming a link.
    const bool would_link = c == '@' || (c == ':' && plain.compare(i, 3, "://") == 0) ||
                            (c == '.' && i >= 3 && lower(plain.substr(i - 3, 3)) == "www");
    if (would_link) safe += "<!-- -->";
    if (c == '<' || c == '>' || c == '&')
      safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
    else if (mentions("\\`*[]|~#!$", std::string_view(&c, 1)) || (c == '_' && !inside_word))
      safe += {'\\', c};
    else
      safe += c;
  }
  return safe;
}

}  // namespace wheelaudit::report
