#include "wheelaudit/base/text.hpp"

#include <fnmatch.h>

#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace wheelaudit::inline base {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0;;) {
    const size_t end = text.find(separator, start);
    parts.push_back(text.substr(start, end - start));
    if (end == std::string_view::npos) return parts;
    start = end + 1;
  }
}

Strings split_any(std::string_view text, std::string_view separators) {
  Strings parts;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

std::vector<std::pair<std::string, std::string>> split_assignments(std::string_view text,
                                                                   std::string_view line_ends) {
  std::vector<std::pair<std::string, std::string>> assignments;
  for (const std::string& line : split_any(text, line_ends))
    if (const size_t sign = line.find('='); sign != std::string::npos)
      assignments.emplace_back(line.substr(0, sign), line.substr(sign + 1));
  return assignments;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t start = text.find_first_not_of(blanks);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(blanks) - start + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string with_plain_line_ends(std::string_view text) {
  return replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n");
}

std::string_view before(std::string_view text, std::string_view separators) {
  return text.substr(0, separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators));
}

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] =
      std::from_chars(text.data(), end, number, base);  // NOLINT(*-stringview-data-usage)
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

size_t find_in_long_text(std::string_view text, std::string_view part, size_t from) {
  if (part.empty()) return text.find(part, from);
  // Tests three letters at many offsets at once, with the compiler's portable vectors.
  using Vector = char __attribute__((vector_size(16)));
  constexpr size_t width = sizeof(Vector);
  const size_t middle = part.size() / 2;
  const size_t last = part.size() - 1;
  const auto matches = [&](size_t at, size_t letter) {
    Vector bytes;
    std::memcpy(&bytes, text.data() + at + letter, width);
    return bytes == part[letter];
  };
  const auto hits_at = [&](size_t at) { return matches(at, 0) & matches(at, middle) & matches(at, last); };
  for (; from + (2 * width) + last <= text.size(); from += 2 * width) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(hits_at(from) | hits_at(from + width));
    if ((words[0] | words[1]) == 0) [[likely]]
      continue;
    if (const size_t at = text.substr(from, (2 * width) + last).find(part); at != std::string_view::npos)
      return from + at;
  }
  return text.find(part, from);
}

bool glob_match(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), FNM_NOESCAPE) == 0;
}

bool glob_match_any(const Strings& patterns, const std::string& text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return glob_match(pattern, text); });
}

void sort_unique(Strings& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace wheelaudit::inline base
