// Statements and their blocks (the Language Reference, "Simple statements" and "Compound statements").
#pragma once

#include "python/syntax/expression_parser.hpp"

namespace wheelaudit::python {

// Gives a module's outermost statements one at a time, so that no more than one is held.
// Throws Malformed if the source cannot be tokenized, or its blocks make no sense.
class Parser {
 public:
  explicit Parser(std::string_view source, int first_line = 1);

  // Those of one line, or one compound statement. Empty at the end.
  std::vector<Statement> read();

  // The parameters and the body of a function that an earlier parser passed over.
  static Statement parse_function(const FunctionText& text);

 private:
  void advance();
  bool continues_block(int indent) const { return has_line_ && line_.indent > indent; }
  void read_statement(std::vector<Statement>& out);
  Statement read_clause(Statement::Kind kind);
  void read_body(Tokens same_line, std::vector<Statement>& out);
  void skip_function(FunctionText& function);
  void read_signature(Tokens header, Statement& function) const;
  [[noreturn]] void fail(std::string_view reason) const;

  std::string_view source_;
  Tokenizer tokenizer_;
  LogicalLine line_;
  bool has_line_ = false;
  bool evaluates_annotations_ = true;  // not those of a function's own names, nor after PEP 563's import
  int depth_ = 0;
};

// The statements of a line that opens no block.
void parse_simple_statements(Tokens tokens, std::vector<Statement>& out, bool keeps_annotations = false);
// Whether it takes an attribute. Much code is parsed only for that, since a module may lack it.
inline bool has_dot(Tokens tokens) {
  return std::ranges::any_of(tokens, [](const Token& token) { return token.is("."); });
}

}  // namespace wheelaudit::python
