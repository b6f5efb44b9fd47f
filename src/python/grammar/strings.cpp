// String literals, their escapes, and the fields of f-strings and t-strings: `{expression=!r:specification}`.
//
// Before Python 3.12 (PEP 701), an f-string was first read as a plain string. So its fields could not have
// its own quotes, and they could have no backslash or comment either.
#include "python/grammar/recogniser.hpp"
#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr std::uint64_t last_code_point = 0x10FFFF;
constexpr size_t longest_character_name = 256;
constexpr std::string_view unmatched_braces = "the braces of an f-string do not match";

// `text` starts after the backslash. The names of characters are not looked up.
bool is_valid_escape(std::string_view text, bool is_bytes) {
  if (text.empty() || (is_bytes && text[0] != 'x')) return true;
  if (text[0] == 'N')
    return text.starts_with("N{") && !text.starts_with("N{}") &&
           mentions(text.substr(0, longest_character_name), "}");
  const size_t digits = text[0] == 'x' ? 2 : text[0] == 'u' ? 4 : text[0] == 'U' ? 8 : 0;
  if (digits == 0) return true;
  return text.size() > digits &&
         parse_number(text.substr(1, digits), 16).value_or(UINT64_MAX) <= last_code_point;
}

// Up to the first brace that is not part of a `\N{...}`.
std::string_view plain_part(std::string_view text, bool is_raw) {
  size_t at = 0;
  for (; at < text.size() && text[at] != '{' && text[at] != '}'; ++at) {
    if (text[at] != '\\' || is_raw) continue;
    if (text.substr(at).starts_with("\\N{"))
      at = std::min(text.find('}', at), text.size());
    else if (text.substr(at).starts_with("\\\\"))
      ++at;
  }
  return text.substr(0, at);
}

bool has_comment(Tokenizer field, std::string_view code) {
  if (!mentions(code, "#")) return false;
  for (auto gap = code.begin(); gap < code.end();) {
    const std::string_view token = field.next().text;
    if (mentions({gap, token.begin()}, "#")) return true;
    gap = token.end();
  }
  return false;
}

}  // namespace

// Those that stand side by side.
Shape Recogniser::strings() {
  std::optional<std::pair<bool, bool>> first_kind;
  bool is_text = true;
  for (; at(Token::Kind::string); advance()) {
    const StringLiteral literal(token_.text);
    const std::string_view start(token_.text.begin(), literal.body.begin());
    const auto has = [&](char letter) {
      return std::ranges::any_of(start, [&](char c) { return (c | ' ') == letter; });
    };
    if (has('u') && has('r')) fail("the prefix `ur` is Python 2");
    if (has('t')) needs(14, "a t-string");
    const std::pair kind(has('b'), has('t'));
    if (first_kind.value_or(kind) != kind) refuse("strings of different kinds are joined");
    first_kind = kind;
    is_text = is_text && !has('b') && !literal.is_formatted;
    if (literal.is_formatted) {
      FormattedString string{
          literal.body, {literal.body.end(), token_.text.end()}, token_.line, literal.is_raw};
      formatted_text(string, 0);
    } else {
      check_text(literal.body, literal.is_raw, has('b'));
    }
  }
  return {.is_text = is_text};
}

void Recogniser::check_text(std::string_view text, bool is_raw, bool is_bytes) {
  if (is_bytes && encoding_ != Encoding::ascii && !is_ascii(text))
    refuse("a bytes literal has a character beyond ASCII");
  if (encoding_ == Encoding::broken_utf8 && !is_utf8(text)) refuse(not_utf8);
  for (size_t at = 0; !is_raw && (at = text.find('\\', at)) != std::string_view::npos; at += 2)
    if (!is_valid_escape(text.substr(at + 1), is_bytes))
      fail(fmt::format("a string has an invalid `\\{}` escape", text[at + 1]));
}

// The whole string if `nesting` is zero, and else a format specification, up to its closing brace.
void Recogniser::formatted_text(FormattedString& string, int nesting) {
  std::string_view& rest = string.rest;
  while (true) {
    const std::string_view text = plain_part(rest, string.is_raw);
    check_text(text, string.is_raw, false);
    const auto line_ends = static_cast<int>(std::ranges::count(text, '\n'));
    string.line += line_ends;
    if (nesting > 0 && mentions(text, string.quotes) && !mentions(text, "\\")) fail(unmatched_braces);
    if (nesting > 0 && line_ends > 0 && string.quotes.size() == 1) throw Stop();  // releases differ
    rest.remove_prefix(text.size());
    if (nesting > 0 ? rest.starts_with('}') : rest.empty()) return;
    if (nesting == 0 && (rest.starts_with("{{") || rest.starts_with("}}"))) {
      rest.remove_prefix(2);
    } else if (rest.starts_with('{')) {
      rest.remove_prefix(1);
      field(string, nesting);
    } else {
      fail(unmatched_braces);
    }
  }
}

void Recogniser::field(FormattedString& string, int nesting) {
  const auto level = descend();
  if (nesting == 2) needs(12, "a field that is nested twice in an f-string");
  if (nesting == 3) fail("the fields of an f-string are nested too deeply");
  const Token whole = token_;
  const Tokenizer start = tokenizer_.of_field(string.rest, string.line);
  {
    const Override tokenizer(tokenizer_, start);
    const Override in_field(is_in_field_, true);
    advance();
    field_expression();
  }
  const std::string_view code(string.rest.begin(), token_.text.begin());
  const bool has_specification = !at("}");
  string.rest.remove_prefix(code.size() + 1);
  string.line = token_.line;
  set_token(whole);

  const auto is_new = [&](std::string_view feature) { faults_.add_feature(12, string.line, feature); };
  if (mentions(code, string.quotes)) is_new("an f-string with its own quotes in a field");
  if (mentions(code, "\\")) is_new("a backslash in a field of an f-string");
  if (has_comment(start, code)) is_new("a comment in an f-string");
  if (string.quotes.size() == 1 && before(code, "\r\n") != code)
    is_new("a line break in a field of an f-string");
  if (!has_specification) return;
  formatted_text(string, nesting + 1);
  string.rest.remove_prefix(1);
}

// Ends at the colon or the closing brace, since what follows those is not made of tokens.
void Recogniser::field_expression() {
  if (at("lambda")) fail("a `lambda` in an f-string needs brackets");
  if (at("yield")) {
    yield_expression();
  } else {
    const Suspensions outer = std::exchange(suspensions_, {});
    const Shape shape = values();
    // Older releases put brackets around the expression.
    if (at("for") || at("async")) refuse("a generator in an f-string needs brackets", since(12));
    comprehension(outer, shape, true);
  }
  accept("=");
  if (const char* mark = token_.text.data(); accept("!")) {
    if (token_.text.data() != mark + 1 || !(at("r") || at("s") || at("a"))) unexpected();
    advance();
    if (token_.text.data() != mark + 2) needs(12, "a space after the conversion in an f-string");
  }
  if (!at("}") && !at(":") && !at(":=")) unexpected();
}

}  // namespace wheelaudit::python::grammar
