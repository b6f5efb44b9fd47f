#include "wheelaudit/model/unicode.hpp"

#include <array>
#include <cstring>

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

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

// The first byte has a 1 bit for each byte of the character. The others start with 10, and carry six bits
// each (RFC 3629).
void append_utf8(std::string& text, unsigned code) {
  const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<unsigned, 4> lead{0, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(lead[tail] | code >> (6 * tail));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string from_utf16(std::string_view bytes, bool little_endian) {
  const auto unit = [&](size_t at) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    return static_cast<unsigned>(byte(little_endian) << 8 | byte(!little_endian));
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    unsigned code = unit(at);
    // A unit from D800 to DBFF and the one after it carry ten bits each (RFC 2781).
    if ((code & 0xFC00) == 0xD800 && at + 3 < bytes.size())
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at += 2) & 0x3FF));
    append_utf8(text, code);
  }
  return text;
}

}  // namespace

int take_code_point(std::string_view& text) {
  const std::string_view start = text;
  const auto lead = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  if (lead < 0x80) return lead;
  const size_t tail = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < tail) return -1;
  int code = lead & (0x3F >> tail);
  for (const char byte : text.substr(0, tail)) {
    if ((byte & 0xC0) != 0x80) return -1;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr std::array smallest{0, 0x80, 0x800, 0x10000};
  if (code < smallest[tail] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) return -1;
  text = start.substr(tail + 1);
  return code;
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

bool is_invisible(int code_point) {
  if (code_point < 0x7F) return code_point < 0x20;
  constexpr std::array<std::array<int, 2>, 13> ranges{{{0x7F, 0x9F},
                                                       {0xAD, 0xAD},
                                                       {0x600, 0x605},
                                                       {0x61C, 0x61C},
                                                       {0x180E, 0x180E},
                                                       {0x200B, 0x200F},
                                                       {0x2028, 0x202E},
                                                       {0x2060, 0x206F},
                                                       {0xE000, 0xF8FF},
                                                       {0xFEFF, 0xFEFF},
                                                       {0xFFF9, 0xFFFB},
                                                       {0xFFFE, 0xFFFF},
                                                       {0xE0000, 0x10FFFF}}};
  const bool variation_selector = code_point >= 0xE0100 && code_point <= 0xE01EF;
  return !variation_selector && std::ranges::any_of(ranges, [&](const auto& range) {
    return code_point >= range[0] && code_point <= range[1];
  });
}

std::string printable(std::string_view text) { return escape_where(text, is_invisible); }

std::string valid_utf8(std::string_view text) {
  return escape_where(text, [](int) { return false; });
}

std::string decode_text_file(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"))
    return from_utf16(bytes.substr(2), bytes[0] == '\xFF');
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  return std::string(bytes);
}

}  // namespace wheelaudit
