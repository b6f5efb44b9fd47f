#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Removes the first character from `text` and returns it. An invalid sequence gives -1 and costs one byte.
int take_code_point(std::string_view& text);
size_t count_characters(std::string_view text);
bool is_ascii(std::string_view text);
bool is_printable_ascii(std::string_view text);
bool is_utf8(std::string_view text);
// Control, format, private-use and unassigned characters: Unicode's class C, which uv refuses in a member's
// name.
bool is_invisible(int code_point);
// Equal for names that differ only in case, as file systems see it. Invalid bytes stay.
std::string fold_case(std::string_view text);
// Writes invisible characters and invalid bytes as `\x1b` or `\u202e`, so that text stays text.
std::string printable(std::string_view text);
// Writes only invalid bytes that way, for formats that escape the rest themselves.
std::string valid_utf8(std::string_view text);
// Drops a byte order mark, and converts UTF-16 that has one, as Windows tools write it.
std::string decode_text_file(std::string_view bytes);

}  // namespace wheelaudit::inline base
