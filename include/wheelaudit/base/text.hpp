// String helpers. None depends on the locale.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace wheelaudit::inline base {

using Strings = std::vector<std::string>;

// Keeps empty parts, so "a:" gives two.
std::vector<std::string_view> split(std::string_view text, char separator);
// Drops empty parts.
Strings split_any(std::string_view text, std::string_view separators = " \t\r\n");
// The lines that have the form KEY=VALUE, each split at its first `=`.
std::vector<std::pair<std::string, std::string>> split_assignments(std::string_view text,
                                                                   std::string_view line_ends = "\r\n");
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
// CRLF and a lone CR become LF, as when Python reads text.
std::string with_plain_line_ends(std::string_view text);
// The text up to the first of `separators`, or all of it.
std::string_view before(std::string_view text, std::string_view separators);
std::optional<std::uint64_t> parse_number(std::string_view text, int base = 10);
// Shell wildcards, where `*` also matches a slash.
bool glob_match(const std::string& pattern, const std::string& text);
bool glob_match_any(const Strings& patterns, const std::string& text);

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_alphanumeric(char c) { return is_digit(c) || is_letter(c); }

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Like `find`, and many times as fast on a text of kilobytes.
size_t find_in_long_text(std::string_view text, std::string_view part, size_t from = 0);

inline bool long_text_mentions(std::string_view text, std::string_view part) {
  return find_in_long_text(text, part) != std::string_view::npos;
}

template <class Range, class Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// Whether some item has the value as that member, or under that function.
template <class Range, class Value, class Projection>
bool contains(const Range& range, const Value& value, Projection projection) {
  return std::ranges::find(range, value, projection) != std::ranges::end(range);
}

// A map's value under a key. Null if it has none.
template <class Map, class Key = Map::key_type>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// A copy of that value, or else `otherwise`.
template <class Map, class Key = Map::key_type>
auto value_or(const Map& map, const Key& key, const typename Map::mapped_type& otherwise) {
  const auto* found = find_in(map, key);
  return found != nullptr ? *found : otherwise;
}

template <class Item>
void add_unique(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  if (!contains(items, item)) items.push_back(item);
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

// What a function, or a member, gives for each item.
template <class Range, class Function>
auto transformed(const Range& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function&, decltype(*range.begin())>>> results;
  if constexpr (std::ranges::sized_range<const Range>) results.reserve(std::ranges::size(range));
  std::ranges::transform(range, std::back_inserter(results), function);
  return results;
}

void sort_unique(Strings& items);

}  // namespace wheelaudit::inline base
