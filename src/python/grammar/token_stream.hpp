#pragma once

#include "python/grammar/encoding.hpp"
#include "python/grammar/words.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python::grammar {

// Thrown when nothing more can be told: after a fault for every Python, or in doubt.
struct Stop : std::exception {};

// The present token, and the ways to take it or to refuse it.
class TokenStream {
 protected:
  TokenStream(std::string_view source, Encoding encoding, Faults& faults)
      : source_(source), encoding_(encoding), faults_(faults), tokenizer_(source) {}

  struct Indent {
    int columns = 0;  // -1 at the end of the file
    int characters = 0;
  };

  void start_line();
  void advance() { set_token(tokenizer_.next()); }
  void set_token(const Token& token);

  bool at(Word word) const { return code_ == word.code; }
  bool at(const WordSet& words) const { return words.has(code_); }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at_name() const { return is_name_; }
  bool accept(Word word) { return at(word) && (advance(), true); }
  bool accept(const WordSet& words) { return at(words) && (advance(), true); }
  void expect(Word word) {
    if (!accept(word)) unexpected();
  }
  Token expect_name();
  Token peek() const { return Tokenizer(tokenizer_).next(); }

  void needs(int minor, std::string_view feature) { faults_.add_feature(minor, token_.line, feature); }
  void refuse(std::string_view reason, Minors minors = every_python) {
    faults_.add(minors, token_.line, reason);
  }
  [[noreturn]] void fail(std::string_view reason);
  [[noreturn]] void unexpected();

  std::string_view source_;
  Encoding encoding_;
  Faults& faults_;
  Tokenizer tokenizer_;
  Token token_;
  std::uint64_t code_ = 0;
  Indent indent_;
  bool is_in_field_ = false;  // of an f-string

 private:
  void check_name();
  std::string why_unexpected() const;

  bool is_name_ = false;  // and no keyword
  std::string_view previous_;
};

}  // namespace wheelaudit::python::grammar
