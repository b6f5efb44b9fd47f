#include "python/grammar/token_stream.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr size_t longest_quotation = 24;

bool is_conflict_marker(std::string_view line) {
  return std::ranges::any_of(std::array{"<<<<<<<", "=======\n", "=======\r", ">>>>>>> ", "||||||| "},
                             [&](const char* marker) { return line.starts_with(marker); });
}

}  // namespace

void TokenStream::start_line() {
  LogicalLine line;
  if (!tokenizer_.read_indent(line)) {
    indent_.columns = -1;
    return;
  }
  const std::string_view rest(line.start, source_.data() + source_.size());
  size_t size = 0;
  size_t start = 0;
  for (; is_blank(rest[size]) || rest[size] == '\f'; ++size)
    if (rest[size] == '\f') start = size + 1;
  // Releases differ in how far a line is indented that starts with a backslash.
  if (rest.substr(size).starts_with("\\\n") || rest.substr(size).starts_with("\\\r")) throw Stop();
  indent_ = {line.indent, static_cast<int>(size - start)};
  advance();
}

void TokenStream::set_token(const Token& token) {
  previous_ = token_.text;
  token_ = token;
  code_ = code_of(token.text);
  is_name_ = at(Token::Kind::name) && !at(keywords);
  if (is_name_ && encoding_ != Encoding::ascii && encoding_ != Encoding::latin1) check_name();
}

void TokenStream::check_name() {
  if (is_ascii(token_.text)) return;
  for (std::string_view rest = token_.text; !rest.empty();) {
    const int code_point = take_code_point(rest);
    if (code_point < 0) fail(not_utf8);
    if (is_never_in_a_name(code_point))
      fail(fmt::format("it has the character U+{:04X} in its code", code_point));
  }
}

Token TokenStream::expect_name() {
  if (!at_name()) unexpected();
  const Token name = token_;
  advance();
  return name;
}

void TokenStream::fail(std::string_view reason) {
  refuse(reason);
  throw Stop();
}

void TokenStream::unexpected() {
  const size_t line_start = source_.find_last_of("\r\n", token_.text.data() - source_.data()) + 1;
  if (!at(Token::Kind::end) && is_conflict_marker(source_.substr(line_start)))
    fail("it has the marker of a merge conflict");
  // A bracket that is left open shows as a fault in some later line. This throws for it.
  Tokenizer rest = tokenizer_;
  for (Token token = token_; !is_in_field_ && token.kind != Token::Kind::end;) token = rest.next();
  fail(why_unexpected());
}

std::string TokenStream::why_unexpected() const {
  const bool touches = previous_.data() + previous_.size() == token_.text.data();
  if (previous_ == "print" || previous_ == "exec")
    return fmt::format("`{}` without brackets is Python 2", previous_);
  if (at("`")) return "a backtick is Python 2";
  if (at(">") && previous_ == "<" && touches) return "`<>` is Python 2";
  if ((at("L") || at("l")) && touches && is_digit(previous_[0])) return "an `L` after a number is Python 2";
  for (const std::string_view word : {"async", "await"})
    if (token_.is(word) || previous_ == word)
      return fmt::format("`{}` is a keyword, and cannot stand there", word);
  if (at(Token::Kind::end)) return "a line ends too early";
  if (at(Token::Kind::string)) return "the syntax is invalid at a string";
  if (token_.text.size() > longest_quotation || !is_printable_ascii(token_.text))
    return "the syntax is invalid";
  return fmt::format("the syntax is invalid at `{}`", token_.text);
}

}  // namespace wheelaudit::python::grammar
