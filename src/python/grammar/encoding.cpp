// Source is UTF-8, unless a comment such as `# -*- coding: latin-1 -*-` names another encoding (PEP 263).
// That cookie is on the first line, or on the second if the first has no code.
//
// A codec decodes the whole file. But for UTF-8 under that very name, older releases use none, and decode
// only the names and the strings. So they do not mind what bytes a comment has.
#include "python/grammar/encoding.hpp"

#include <cstring>

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr size_t nowhere = std::string_view::npos;

std::string_view cookie_in(std::string_view comment) {
  constexpr std::string_view key = "coding";
  for (size_t at = 0; (at = comment.find(key)) != nowhere;) {
    comment.remove_prefix(at + key.size());
    if (!comment.starts_with(':') && !comment.starts_with('=')) continue;
    const auto start = std::find_if_not(comment.begin() + 1, comment.end(), is_blank);
    const auto end = std::find_if_not(
        start, comment.end(), [](char c) { return is_alphanumeric(c) || c == '-' || c == '_' || c == '.'; });
    if (start != end) return {start, end};
  }
  return {};
}

std::string_view cookie_of(std::string_view source) {
  for (int lines = 0; lines < 2; ++lines) {
    source.remove_prefix(std::min(source.find_first_not_of(" \t\f"), source.size()));
    if (source.empty() || !contains(std::string_view("#\r\n"), source[0])) break;
    const std::string_view comment = before(source, "\r\n");
    if (const std::string_view cookie = cookie_in(comment); !cookie.empty()) return cookie;
    source.remove_prefix(comment.size());
    source.remove_prefix(source.starts_with("\r\n") ? 2 : source.empty() ? 0 : 1);
  }
  return {};
}

size_t find_beyond_ascii(std::string_view text, size_t at) {
  for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
    std::memcpy(&word, text.data() + at, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && (text[at] & 0x80) == 0) ++at;
  return at < text.size() ? at : nowhere;
}

size_t find_invalid_utf8(std::string_view text, size_t at) {
  while (at != nowhere) {
    std::string_view rest = text.substr(at);
    if (take_code_point(rest) < 0) break;
    at = find_beyond_ascii(text, text.size() - rest.size());
  }
  return at;
}

}  // namespace

std::optional<Encoding> check_encoding(std::string_view source, Faults& faults) {
  const auto refuse = [&](Minors minors, size_t at, std::string_view reason) {
    faults.add(minors, 1 + static_cast<int>(std::ranges::count(source.substr(0, at), '\n')), reason);
    return std::nullopt;
  };
  if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF"))
    return refuse(every_python, 0, "it is encoded as UTF-16");
  if (const size_t at = source.find('\0'); at != nowhere)
    return refuse(every_python, at, "it has a null byte");

  const bool has_mark = source.starts_with(byte_order_mark);
  if (has_mark) source.remove_prefix(byte_order_mark.size());
  // Emacs adds suffixes, as in `utf-8-unix`.
  const std::string name = replace_all(lower(cookie_of(source)), "_", "-") + "-";
  const bool is_default = name == "-" || name.starts_with("utf-8-");
  if (has_mark && !is_default)
    return refuse(every_python, 0, "it has a byte order mark, so its encoding must be named `utf-8`");
  if (name.starts_with("latin-1-") || name.starts_with("iso-8859-1-") || name == "latin1-")
    return Encoding::latin1;
  const bool names_ascii = name == "ascii-" || name == "us-ascii-";
  if (!is_default && !names_ascii && name != "utf8-") return std::nullopt;

  const size_t first = find_beyond_ascii(source, 0);
  if (first == nowhere) return Encoding::ascii;
  if (names_ascii) return refuse(every_python, first, "it is not ASCII, though it says so");
  const size_t invalid = find_invalid_utf8(source, first);
  if (invalid == nowhere) return Encoding::utf8;
  refuse(is_default ? since(14) : every_python, invalid, not_utf8);
  return Encoding::broken_utf8;
}

bool is_never_in_a_name(int code_point) {
  constexpr std::array<std::pair<int, int>, 14> ranges{{{0x80, 0xA9},
                                                        {0xAB, 0xB4},
                                                        {0xBB, 0xBF},
                                                        {0xD7, 0xD7},
                                                        {0xF7, 0xF7},
                                                        {0x2000, 0x200B},
                                                        {0x200E, 0x203E},
                                                        {0x20A0, 0x20BF},
                                                        {0x2190, 0x2BFF},
                                                        {0x3000, 0x3003},
                                                        {0xFEFF, 0xFF0F},
                                                        {0xFF1A, 0xFF20},
                                                        {0xFFF0, 0xFFFF},
                                                        {0x1F300, 0x1FAFF}}};
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return code_point >= range.first && code_point <= range.second; });
}

}  // namespace wheelaudit::python::grammar
