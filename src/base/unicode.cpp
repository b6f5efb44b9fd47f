#include "wheelaudit/base/unicode.hpp"

#include <utf8proc.h>

#include <cstring>

namespace wheelaudit::inline base {

namespace {

template <class Predicate>
std::string escape_where(std::string_view text, Predicate needs_escape) {
  if (is_printable_ascii(text)) return std::string(text);
  std::string result;
  while (!text.empty()) {
    const std::string_view start = text;
    const int code = take_code_point(text);
    if (code >= 0 && !needs_escape(code))
      result += start.substr(0, start.size() - text.size());
    else if (code < 0x80)
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(start[0]));
    else
      result += fmt::format("\\u{:04x}", code);
  }
  return result;
}

void append_utf8(std::string& text, int code) {
  std::array<std::uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit = [&](size_t at) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    return byte(little_endian) << 8 | byte(!little_endian);
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    int code = unit(at);
    // A unit from D800 to DBFF and the one after it carry ten bits each (RFC 2781).
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size())
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    append_utf8(text, code);
  }
  return text;
}

// A file system folds one character to one, so `ß` does not become `ss`, nor `İ` an `i` and a dot.
int fold_character(int code) {
  constexpr int dotted_capital_i = 0x130;
  int folded = code;
  if (utf8proc_decompose_char(code, &folded, 1, UTF8PROC_CASEFOLD, nullptr) == 1) return folded;
  return code == dotted_capital_i ? code : utf8proc_tolower(code);
}

}  // namespace

int take_code_point(std::string_view& text) {
  int code = static_cast<unsigned char>(text[0]);
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto size = code < 0x80 ? 1 : utf8proc_iterate(bytes, std::ssize(text), &code);
  text.remove_prefix(size > 0 ? size : 1);
  return size > 0 ? code : -1;
}

size_t count_characters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) take_code_point(text);
  return count;
}

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool is_utf8(std::string_view text) {
  // ASCII is passed over eight bytes at a time.
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (!text.empty())
    if (take_code_point(text) < 0) return false;
  return true;
}

bool is_invisible(int code_point) { return utf8proc_category_string(code_point)[0] == 'C'; }

std::string fold_case(std::string_view text) {
  if (is_ascii(text)) return lower(text);
  std::string folded;
  while (!text.empty()) {
    const char first = text[0];
    if (const int code = take_code_point(text); code >= 0)
      append_utf8(folded, fold_character(code));
    else
      folded += first;
  }
  return folded;
}

std::string printable(std::string_view text) {
  // uv takes the separators of lines and paragraphs, but some viewers break the line at them.
  return escape_where(text, [](int code) { return is_invisible(code) || code == 0x2028 || code == 0x2029; });
}

std::string valid_utf8(std::string_view text) {
  return escape_where(text, [](int) { return false; });
}

std::string decode_text_file(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return from_utf16(bytes.substr(2), bytes[0] == '\xFF');
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  return std::string(bytes);
}

}  // namespace wheelaudit::inline base
