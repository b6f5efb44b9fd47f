// Operators and operands. Without a tree, precedence matters only where it forbids something: `not`, `lambda`
// and `await` cannot follow every operator.
#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr WordSet expression_starts("( [ { + - ~ * ... not lambda await None True False");
constexpr WordSet unary_operators("+ - ~");
constexpr WordSet binary_operators("+ - * / // % @ ** << >> & | ^");
constexpr WordSet loose_operators("< > <= >= == != in is not and or");
constexpr WordSet constants("None True False ...");

}  // namespace

bool Recogniser::at_expression() const {
  return at_name() || at(Token::Kind::string) || at(Token::Kind::number) || at(expression_starts);
}

Shape Recogniser::expression() {
  const auto level = descend();
  if (at("lambda")) return lambda();
  const Shape shape = disjunction();
  if (!accept("if")) return shape;
  disjunction();
  expect("else");
  expression();
  return {.is_loose = true};
}

Shape Recogniser::named_expression() {
  const Shape shape = expression();
  if (!at(":=") || !(shape.is_name || shape.is_bracketed_name)) return shape;
  if (!shape.is_name) refuse("the name before `:=` is in brackets", since(9));
  advance();
  expression();
  return {.is_walrus = true};
}

Shape Recogniser::disjunction() {
  bool is_loose = false;
  for (bool may_negate = true;; is_loose = true) {
    while (may_negate && accept("not")) is_loose = true;
    const Shape shape = arithmetic();
    if (!at(loose_operators)) return is_loose ? Shape{.is_loose = true} : shape;
    may_negate = at("and") || at("or");
    if (accept("not"))
      expect("in");
    else if (accept("is"))
      accept("not");
    else
      advance();
  }
}

Shape Recogniser::arithmetic() {
  for (bool has_operator = false;; has_operator = true) {
    while (accept(unary_operators)) has_operator = true;
    if (at("await")) {
      suspensions_.add({.await = token_.line});
      has_operator = true;
      advance();
    }
    const Shape shape = primary();
    if (!accept(binary_operators)) return has_operator ? Shape{} : shape;
  }
}

Shape Recogniser::primary() {
  for (Shape shape = atom();;) {
    if (accept(".")) {
      expect_name();
      shape = {.is_dotted = shape.is_dotted,
               .is_decorator = shape.is_dotted,
               .is_one_target = true,
               .is_target = true};
    } else if (accept("(")) {
      arguments(false);
      shape = {.is_decorator = shape.is_dotted};
    } else if (accept("[")) {
      do subscript();
      while (accept(",") && !at("]"));
      expect("]");
      shape = {.is_one_target = true, .is_target = true};
    } else {
      return shape;
    }
  }
}

Shape Recogniser::atom() {
  if (at_name()) {
    advance();
    return {
        .is_name = true, .is_dotted = true, .is_decorator = true, .is_one_target = true, .is_target = true};
  }
  if (at(Token::Kind::string)) return strings();
  if (accept("(")) return parentheses();
  if (accept("[")) return brackets();
  if (at(Token::Kind::number))
    number();
  else if (accept("{"))
    braces();
  else if (!accept(constants))
    unexpected();
  return {};
}

void Recogniser::number() {
  if (!at(Token::Kind::number)) unexpected();
  const std::string_view text = token_.text;
  // CPython takes the `e` of `07else` for the start of an exponent, and so lets the zero pass.
  if (text[0] == '0' && text.find_first_not_of("0_") != std::string_view::npos &&
      text.find_first_not_of("0123456789_") == std::string_view::npos &&
      !source_.substr(text.data() + text.size() - source_.data()).starts_with('e'))
    refuse("an integer with a leading zero is Python 2");
  advance();
}

void Recogniser::subscript() {
  if (accept("*")) {
    needs(11, "`*` in a subscript");
    expression();
    return;
  }
  if (!at(":") && named_expression().is_walrus) return needs(10, "`:=` without brackets in a subscript");
  for (int colons = 0; colons < 2 && accept(":"); ++colons)
    if (at_expression()) expression();
}

void Recogniser::yield_expression() {
  const int line = token_.line;
  advance();
  suspensions_.add({.yield = line, .yield_from = at("from") ? line : 0});
  if (accept("from"))
    expression();
  else if (at_expression())
    values();
}

// Whether one is compiled, and in what scope, depends on the release and the place. So only its grammar
// counts.
void Recogniser::annotation(bool may_be_starred) {
  const Override in_annotation(is_in_annotation_, true);
  const Override suspensions(suspensions_, {});
  if (may_be_starred && accept("*")) {
    needs(11, "`*` in an annotation");
    arithmetic();
  } else {
    expression();
  }
  // For some releases, that makes the function around it a coroutine.
  if (suspensions_.await != 0) throw Stop();
}

// For what CPython's parser lets pass. A line of zero is no fault.
void Recogniser::refuse_if_compiled(int line, std::string_view reason) {
  if (line != 0 && !is_in_annotation_) faults_.add(every_python, line, reason);
}

}  // namespace wheelaudit::python::grammar
