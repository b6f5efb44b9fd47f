#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

constexpr int deepest_brackets = 200;  // as in CPython's Parser/lexer/state.h
constexpr int deepest_f_strings = 150;
constexpr std::string_view no_break_space = "\u00A0";
constexpr size_t most_tokens_kept = 65'536;

using CharacterSet = std::array<bool, 256>;

template <class Test>
constexpr CharacterSet characters_that(Test test) {
  CharacterSet set{};
  for (size_t c = 0; c < set.size(); ++c) set[c] = test(static_cast<char>(c));
  return set;
}

constexpr CharacterSet name_characters = characters_that(is_name_character);
constexpr CharacterSet blank_characters = characters_that([](char c) { return is_blank(c) || c == '\f'; });
constexpr CharacterSet comment_characters = characters_that([](char c) { return c != '\n' && c != '\r'; });
constexpr CharacterSet plain_string_characters =
    characters_that([](char c) { return std::string_view("'\"\\\n\r{").find(c) == std::string_view::npos; });

constexpr CharacterSet idle_characters = characters_that([](char c) {
  return !is_name_character(c) && std::string_view("'\"\\\n\r#()[]{}").find(c) == std::string_view::npos;
});

size_t skip_all(std::string_view text, size_t at, const CharacterSet& set) {
  while (at < text.size() && set[static_cast<unsigned char>(text[at])]) ++at;
  return at;
}

bool is_quote(char c) { return c == '\'' || c == '"'; }
bool opens_bracket(char c) { return c == '(' || c == '[' || c == '{'; }
bool closes_bracket(char c) { return c == ')' || c == ']' || c == '}'; }
bool has_any_of(std::string_view text, std::string_view letters) {
  return std::ranges::find_first_of(text, letters) != text.end();
}

bool is_string_prefix(std::string_view word) {
  constexpr std::array<std::string_view, 12> prefixes{"r",  "u",  "b",  "f",  "t",  "br",
                                                      "rb", "fr", "rf", "tr", "rt", "ur"};
  return word.size() <= 2 && contains(prefixes, lower(word));
}

}  // namespace

LexicalFault::LexicalFault(int found_at, int start, std::string_view why)
    : Malformed(fmt::format("line {}: {}", found_at, why)), line(start), reason(why) {}

Tokenizer::Tokenizer(std::string_view source, int first_line)
    : source_(source),
      line_(first_line),
      has_no_break_space_(long_text_mentions(source, no_break_space)),
      has_carriage_return_(source.find('\r') != std::string_view::npos) {
  if (source_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  if (source_.find('\0') != std::string_view::npos) fail("it has a null byte");
}

void Tokenizer::fail(std::string_view reason) const { throw LexicalFault(line_, token_line_, reason); }

bool Tokenizer::take_line_end() {
  if (peek() != '\n' && peek() != '\r') return false;
  at_ += peek() == '\r' && peek(1) == '\n' ? 2 : 1;
  ++line_;
  return true;
}

void Tokenizer::skip_comment() { at_ = skip_all(source_, at_, comment_characters); }

bool Tokenizer::read_indent(LogicalLine& line) {
  constexpr int tab_size = 8;
  do {
    line.start = source_.data() + at_;
    line.indent = 0;
    for (; peek() == ' '; ++at_) ++line.indent;
    for (char c = peek(); c == ' ' || c == '\t' || c == '\f'; ++at_, c = peek())
      line.indent = c == ' ' ? line.indent + 1 : c == '\t' ? (line.indent / tab_size + 1) * tab_size : 0;
    if (peek() == '#') skip_comment();
  } while (take_line_end());
  return at_ < source_.size();
}

bool Tokenizer::read(LogicalLine& line) {
  line.tokens.clear();
  line.is_cut = false;
  while (line.tokens.empty()) {
    if (!read_indent(line)) return false;
    int brackets = 0;
    while (at_ < source_.size()) {
      const char c = source_[at_];
      if (c == ' ' || c == '\t' || c == '\f') {
        ++at_;
      } else if (c == '#') {
        skip_comment();
      } else if (c == '\\') {
        ++at_;
        if (!take_line_end()) fail("a backslash is not at the end of its line");
      } else if (c == '\n' || c == '\r') {
        take_line_end();
        if (brackets == 0) break;
      } else {
        brackets += static_cast<int>(opens_bracket(c)) - static_cast<int>(closes_bracket(c));
        if (brackets < 0) fail("a bracket is closed that was not opened");
        if (brackets > deepest_brackets) fail("brackets are nested too deeply");
        const Token token = read_token(0);
        line.is_cut = line.tokens.size() == most_tokens_kept;
        if (line.is_cut && token.is("import")) fail("the line is too long");
        if (!line.is_cut) line.tokens.push_back(token);
      }
    }
    if (brackets > 0) fail("a bracket is never closed");
  }
  return true;
}

Token Tokenizer::next() {
  is_exact_ = true;
  skip_gap();
  token_line_ = line_;
  const size_t start = at_;
  const char c = peek();
  Token token{.line = line_};
  if (c == '\0' && open_brackets_ > 0) {
    token_line_ = bracket_line_;
    fail("a bracket is never closed");
  }
  if (is_digit(c) || (c == '.' && is_digit(peek(1)))) {
    token.kind = Token::Kind::number;
    skip_number();
  } else if (is_name_character(c) || is_quote(c)) {
    return read_token(0);
  } else if (c != '\0' && !take_line_end()) {
    token.kind = Token::Kind::symbol;
    if (opens_bracket(c) && open_brackets_++ == 0) bracket_line_ = line_;
    if (closes_bracket(c) && open_brackets_-- == 0) fail("a bracket is closed that was not opened");
    if (c == '.' && peek(1) == '.' && peek(2) == '.') at_ += 2;
    skip_symbol();
  }
  token.text = {source_.data() + start, at_ - start};
  return token;
}

Tokenizer Tokenizer::of_field(std::string_view rest, int line) const {
  Tokenizer field = *this;
  field.source_ = rest;
  field.at_ = 0;
  field.line_ = field.bracket_line_ = line;
  field.open_brackets_ = 1;
  return field;
}

// What lies between two tokens of a logical line.
void Tokenizer::skip_gap() {
  while (true) {
    at_ = skip_all(source_, at_, blank_characters);
    if (peek() == '#') skip_comment();
    if (peek() == '\\') {
      token_line_ = line_;
      ++at_;
      if (!take_line_end() && peek() != '\0') fail("a backslash is not at the end of its line");
      // CPython adds a line end after a last CRLF.
      if (peek() == '\0' && !source_.ends_with("\r\n")) fail("it ends after a backslash");
    } else if (open_brackets_ == 0 || !take_line_end()) {
      return;
    }
  }
}

void Tokenizer::skip_digits(std::string_view digits) {
  while (contains(digits, peek()) || (peek() == '_' && contains(digits, peek(1)))) ++at_;
}

// A name may follow at once, as in `1if`.
void Tokenizer::skip_number() {
  constexpr std::string_view hexadecimal = "0123456789abcdefABCDEF";
  constexpr std::string_view decimal = hexadecimal.substr(0, 10);
  const auto is_at = [&](size_t ahead, char letter) { return (peek(ahead) | ' ') == letter; };
  if (peek() == '0' && (is_at(1, 'x') || is_at(1, 'o') || is_at(1, 'b'))) {
    const std::string_view digits = is_at(1, 'x') ? hexadecimal : decimal.substr(0, is_at(1, 'o') ? 8 : 2);
    const size_t first_digit = at_ += 2;
    skip_digits(digits);
    if (at_ == first_digit) fail("a number has no digits");
    return;
  }
  skip_digits(decimal);
  if (peek() == '.') {
    ++at_;
    if (is_digit(peek())) skip_digits(decimal);
  }
  if (const size_t digit = peek(1) == '+' || peek(1) == '-' ? 2 : 1; is_at(0, 'e') && is_digit(peek(digit))) {
    at_ += digit;
    skip_digits(decimal);
  }
  if (is_at(0, 'j')) ++at_;
}

bool Tokenizer::pass_over_lines(int indent, bool (*matters)(std::string_view)) {
  bool returns = false;
  for (LogicalLine line; !has_no_break_space_;) {
    const std::pair start(at_, line_);
    if (read_indent(line) && line.indent > indent && pass_over_line(matters, returns)) continue;
    std::tie(at_, line_) = start;
    break;
  }
  return returns;
}

// False also for anything unusual, which `read` then judges.
bool Tokenizer::pass_over_line(bool (*matters)(std::string_view), bool& returns) {
  for (int brackets = 0; (at_ = skip_all(source_, at_, idle_characters)) < source_.size();) {
    const size_t start = std::exchange(at_, skip_all(source_, at_, name_characters));
    const std::string_view word = source_.substr(start, at_ - start);
    const char c = peek();
    if (is_quote(c) && (word.empty() || is_string_prefix(word))) {
      skip_string(word, 0);
    } else if (!word.empty()) {
      if (word.size() >= 4 && matters(word)) return false;
      returns = returns || (word.size() == 6 && word[0] == 'r' && word == "return");
    } else if (c == '#') {
      skip_comment();
    } else if (take_line_end()) {
      if (brackets == 0) return true;
    } else {
      ++at_;
      brackets += static_cast<int>(opens_bracket(c)) - static_cast<int>(closes_bracket(c));
      if (c == '\\' || brackets < 0 || brackets > deepest_brackets) return false;
    }
  }
  return false;
}

// Docstrings are half of all source. False if it is not plain where this one ends.
bool Tokenizer::skip_plain_docstring(char quote) {
  const std::array quotes{quote, quote, quote};
  const size_t end = source_.find(quotes.data(), at_, quotes.size());
  if (has_carriage_return_ || end == std::string_view::npos || source_[end - 1] == '\\') return false;
  const std::string_view text = source_.substr(at_, end - at_);
  for (size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) ++line_;
  at_ = end + quotes.size();
  return true;
}

Token Tokenizer::read_token(int nesting) {
  const size_t start = at_;
  Token token{.kind = Token::Kind::name, .line = line_};
  at_ = skip_all(source_, at_, name_characters);
  const std::string_view word = source_.substr(start, at_ - start);
  if (has_no_break_space_ && mentions(word, no_break_space)) fail("a no-break space");
  if (is_quote(peek()) && (word.empty() || is_string_prefix(word))) {
    token.kind = Token::Kind::string;
    skip_string(word, nesting);
  } else if (word.empty()) {
    token.kind = Token::Kind::symbol;
    skip_symbol();
  } else if (is_digit(word[0])) {
    token.kind = Token::Kind::number;
    if (peek() == '.') at_ = skip_all(source_, at_ + 1, name_characters);
  }
  token.text = source_.substr(start, at_ - start);
  return token;
}

void Tokenizer::skip_symbol() {
  const char first = source_[at_++];
  switch (first) {
    case '(':
    case ')':
    case '[':
    case ']':
    case '{':
    case '}':
    case ',':
    case '.':
    case ';':
      return;
    case '*':
    case '/':
    case '<':
    case '>':
      if (peek() == first) ++at_;
      break;
    default:
      break;
  }
  if (peek() == '=' || (first == '-' && peek() == '>')) ++at_;
}

void Tokenizer::skip_string(std::string_view prefix, int nesting) {
  if (nesting > deepest_f_strings) fail("f-strings are nested too deeply");
  const bool formatted = has_any_of(prefix, "fFtT");
  const char quote = peek();
  const bool triple = peek(1) == quote && peek(2) == quote;
  at_ += triple ? 3 : 1;
  if (triple && !formatted && skip_plain_docstring(quote)) return;
  while (true) {
    at_ = skip_all(source_, at_, plain_string_characters);
    const char c = peek();
    if (at_ >= source_.size() || (!triple && (c == '\n' || c == '\r'))) fail("a string is never closed");
    if (take_line_end()) continue;
    ++at_;
    if (c == quote && (!triple || (peek() == quote && peek(1) == quote))) break;
    if (c == '\\') {
      const bool names_character = !has_any_of(prefix, "rR") && peek() == 'N' && peek(1) == '{';
      if (!take_line_end() && peek() != '{') at_ += names_character ? 2 : 1;
    } else if (c == '{' && formatted && peek() == '{') {
      ++at_;
    } else if (c == '{' && formatted) {
      skip_field(nesting + 1);
    }
  }
  if (triple) at_ += 2;
}

void Tokenizer::skip_field(int nesting) {
  if (nesting > deepest_f_strings) fail("f-strings are nested too deeply");
  for (int brackets = 0; at_ < source_.size();) {
    const char c = peek();
    if (brackets == 0 && (c == '}' || c == ':')) {
      ++at_;
      if (c == ':') skip_format_specification(nesting);
      return;
    }
    brackets += static_cast<int>(opens_bracket(c)) - static_cast<int>(closes_bracket(c));
    if (c == '#')
      skip_comment();
    else if (!take_line_end())
      read_token(nesting);
  }
}

void Tokenizer::skip_format_specification(int nesting) {
  for (const int first_line = line_; at_ < source_.size();) {
    if (take_line_end()) continue;
    const char c = source_[at_++];
    if (is_exact_ && ((c == '{' && peek() == '{') || (c == '#' && line_ != first_line)))
      throw LimitExceeded("releases differ in where this f-string ends");
    if (c == '}') return;
    if (c == '{') skip_field(nesting + 1);
  }
}

StringLiteral::StringLiteral(std::string_view token) {
  const std::string_view prefix = before(token, "'\"");
  is_raw = has_any_of(prefix, "rR");
  is_formatted = has_any_of(prefix, "fFtT");
  token.remove_prefix(prefix.size());
  const size_t quotes = token.size() >= 6 && token[1] == token[0] ? 3 : 1;
  body = token.substr(quotes, token.size() - (2 * quotes));
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && skip_all(text, 0, name_characters) == text.size();
}

bool has_word(std::string_view text, std::string_view word) {
  for (size_t at = find_in_long_text(text, word); at != std::string_view::npos;
       at = find_in_long_text(text, word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || !is_name_character(text[at - 1])) &&
        (end == text.size() || !is_name_character(text[end])))
      return true;
  }
  return false;
}

}  // namespace wheelaudit::python
