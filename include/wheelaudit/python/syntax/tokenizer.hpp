// Python source is a series of logical lines. A line end does not count inside brackets or a string, or after
// a backslash, and a block is the lines that are indented further than its header (the Language Reference,
// "Lexical analysis"). Since PEP 701, the fields of an f-string may hold any code, with quotes of any kind.
//
// Bytes beyond ASCII count as letters, which is right for UTF-8 and for the Latin encodings.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::python {

struct Token {
  enum class Kind : std::uint8_t { name, number, string, symbol, end };

  // Most tokens differ in their first letter, which saves a call. In a large unit, GCC would not inline it.
  [[gnu::always_inline, gnu::flatten]] bool is(std::string_view word) const {
    return text.size() == word.size() && (word.empty() || text[0] == word[0]) && text == word;
  }

  Kind kind = Kind::end;
  int line = 0;
  std::string_view text;  // a string has its prefix and quotes
};

struct LogicalLine {
  int indent = 0;
  const char* start = nullptr;  // of its first physical line
  std::vector<Token> tokens;
  bool is_cut = false;  // it is a long table of data, and only its first tokens were kept
};

// What CPython could not tokenize either.
struct LexicalFault : Malformed {
  LexicalFault(int found_at, int start, std::string_view why);

  int line;  // where the string or the bracket starts, if it comes from `Tokenizer::next`
  std::string_view reason;
};

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view source, int first_line = 1);

  // False at the end. Throws Malformed for what CPython could not tokenize either.
  bool read(LogicalLine& line);

  // Passes over the next lines that are indented further, up to one with a word that `matters`. That takes
  // much less than their tokens would. Gives whether any of them has a `return`.
  bool pass_over_lines(int indent, bool (*matters)(std::string_view));

  // In place of `read`, a check of the grammar takes a line's indentation and then one token at a time.
  // Passes over lines without code. False if there is no other.
  bool read_indent(LogicalLine& line);
  // Gives `Kind::end` after the line's last. No line is cut, and a number or `...` is exactly one token.
  // Throws LexicalFault, or LimitExceeded where CPython's releases would give different tokens.
  Token next();
  // One for `next` to read a field of an f-string. `rest` is a part of the source that starts after the
  // brace.
  Tokenizer of_field(std::string_view rest, int line) const;

 private:
  bool pass_over_line(bool (*matters)(std::string_view), bool& returns);
  bool skip_plain_docstring(char quote);
  char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  [[noreturn]] void fail(std::string_view reason) const;
  bool take_line_end();
  void skip_comment();
  Token read_token(int nesting);
  void skip_string(std::string_view prefix, int nesting);
  void skip_field(int nesting);
  void skip_format_specification(int nesting);
  void skip_symbol();
  void skip_gap();
  void skip_digits(std::string_view digits);
  void skip_number();

  std::string_view source_;
  size_t at_ = 0;
  int line_;
  bool has_no_break_space_;
  bool has_carriage_return_;
  // Only `next` keeps these.
  bool is_exact_ = false;
  int open_brackets_ = 0;
  int bracket_line_ = 0;
  int token_line_ = 0;
};

// A string token, taken apart.
struct StringLiteral {
  explicit StringLiteral(std::string_view token);

  std::string_view body;
  bool is_raw = false;
  bool is_formatted = false;
};

constexpr bool is_name_character(char c) {
  return is_alphanumeric(c) || c == '_' || static_cast<unsigned char>(c) >= 0x80;
}

bool is_identifier(std::string_view text);
// Whether `word` stands in `text` as a whole name.
bool has_word(std::string_view text, std::string_view word);

}  // namespace wheelaudit::python
