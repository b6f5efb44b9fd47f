// The `match` statement (PEP 634). What reads a pattern tells whether it is irrefutable: it takes everything.
#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python::grammar {

// `match` is also a name, but no simple statement ends with a colon.
bool Recogniser::starts_match() const {
  Tokenizer ahead = tokenizer_;
  Token last;
  for (Token token = ahead.next(); token.kind != Token::Kind::end; token = ahead.next()) last = token;
  return last.is(":");
}

void Recogniser::match_statement() {
  needs(10, "a `match` statement");
  advance();
  if (list_of(&Recogniser::named_expression).is_starred) unexpected();
  expect(":");
  const Override irrefutable_case(irrefutable_case_, 0);
  indented(&Recogniser::case_clause);
}

void Recogniser::case_clause() {
  refuse_if_compiled(irrefutable_case_, "a `case` that takes everything is not the last");
  const int line = token_.line;
  expect("case");
  const bool is_irrefutable = sequence_pattern(false);
  if (accept("if"))
    named_expression();
  else if (is_irrefutable)
    irrefutable_case_ = line;
  block();
}

// Outside square brackets, one pattern without a comma is no sequence.
bool Recogniser::sequence_pattern(bool is_list) {
  int stars = 0;
  do {
    if (accept("*")) {
      if (++stars == 2) refuse("a pattern has two starred names");
      expect_name();
      if (!is_list && !at(",")) unexpected();
    } else if (pattern() && !is_list && !at(",")) {
      return true;
    }
    is_list = true;
  } while (accept(",") && !at(")") && !at("]") && !at(":") && !at("if"));
  return false;
}

bool Recogniser::pattern() {
  const auto level = descend();
  bool is_irrefutable = closed_pattern();
  while (accept("|")) {
    if (is_irrefutable) refuse("a pattern that takes everything is not the last");
    is_irrefutable = closed_pattern();
  }
  if (accept("as")) capture();
  return is_irrefutable;
}

void Recogniser::capture() {
  if (at("_")) unexpected();
  expect_name();
}

bool Recogniser::closed_pattern() {
  bool is_irrefutable = false;
  if (accept("(")) {
    is_irrefutable = !at(")") && sequence_pattern(false);
    expect(")");
  } else if (accept("[")) {
    if (!at("]")) sequence_pattern(true);
    expect("]");
  } else if (accept("{")) {
    mapping_pattern();
  } else if (at_name()) {
    advance();
    is_irrefutable = !at(".") && !at("(");
    while (accept(".")) expect_name();
    if (accept("(")) class_pattern();
  } else {
    literal_pattern();
  }
  return is_irrefutable;
}

void Recogniser::mapping_pattern() {
  while (!at("}")) {
    if (accept("**")) {
      capture();
      accept(",");
      break;
    }
    if (at_name()) {
      advance();
      expect(".");
      dotted_name();
    } else {
      literal_pattern();
    }
    expect(":");
    pattern();
    if (!accept(",")) break;
  }
  expect("}");
}

void Recogniser::class_pattern() {
  const size_t first_name = names_.size();
  while (!at(")")) {
    if (at_name() && peek().is("=")) {
      names_.push_back(expect_name());
      advance();
    } else if (names_.size() > first_name) {
      refuse("a positional pattern follows a keyword pattern");
    }
    pattern();
    if (!accept(",")) break;
  }
  require_unique(first_name, "a pattern names an attribute twice");
  expect(")");
}

void Recogniser::literal_pattern() {
  if (accept("None") || accept("True") || accept("False")) return;
  if (at(Token::Kind::string)) {
    if (StringLiteral(token_.text).is_formatted) refuse("a pattern has an f-string");
    strings();
    return;
  }
  if (at("+")) needs(15, "`+` before a number in a pattern");
  if (!accept("-")) accept("+");
  number();
  if (!accept("+") && !accept("-")) return;
  if (!token_.text.ends_with('j') && !token_.text.ends_with('J')) unexpected();
  number();
}

}  // namespace wheelaudit::python::grammar
