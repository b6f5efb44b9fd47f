// Simple statements: those that have no block.
#include "python/grammar/recogniser.hpp"
#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr WordSet augmented_assignments("+= -= *= /= //= %= @= &= |= ^= <<= >>= **=");
constexpr std::array<std::string_view, 9> future_features{
    "absolute_import", "annotations",    "division",         "generator_stop", "generators",
    "nested_scopes",   "print_function", "unicode_literals", "with_statement"};

}  // namespace

void Recogniser::simple_statements() {
  do {
    simple_statement();
    may_have_docstring_ = false;
  } while (accept(";") && !at(Token::Kind::end));
  if (!at(Token::Kind::end)) unexpected();
  start_line();
}

void Recogniser::simple_statement() {
  const bool is_lazy = at("lazy") && (peek().is("import") || peek().is("from"));
  if (is_lazy) {
    needs(15, "a `lazy` import");
    if (place_.scope != Place::Scope::module) refuse("a `lazy` import is in a function or a class");
    if (place_.is_in_try) refuse("a `lazy` import is in a `try` statement");
    advance();
  }
  if (accept("from")) return from_import(is_lazy);
  if (!may_have_docstring_ || !(at(Token::Kind::string) || at("("))) may_import_future_ = false;

  if (accept("import")) return import_statement();
  if (at("return") || at("break") || at("continue")) return jump();
  if (at("global") || at("nonlocal")) return declaration();
  if (accept("raise")) {
    if (!at_expression()) return;
    expression();
    if (at(",")) fail("a comma after `raise` is Python 2");
    if (accept("from")) expression();
  } else if (accept("assert")) {
    expression();
    if (accept(",")) expression();
  } else if (accept("del")) {
    const Shape shape = list_of(&Recogniser::arithmetic);
    if (!shape.is_target || shape.has_star) refuse("`del` has something that cannot be deleted");
  } else if (at("type") && starts_alias()) {
    needs(12, "a `type` statement");
    advance();
    advance();
    type_parameters();
    expect("=");
    annotation();
  } else if (!accept("pass")) {
    assignment();
  }
}

bool Recogniser::starts_alias() const {
  const Token name = peek();
  return name.kind == Token::Kind::name && !keywords.has(code_of(name.text));
}

// Or an expression alone.
void Recogniser::assignment() {
  Shape shape = assigned_value();
  if (!shape.is_text) may_import_future_ = false;
  if (at(":") || at(augmented_assignments)) {
    if (!shape.is_one_target) unexpected();
    if (accept(":")) {
      annotation();
      if (accept("=")) assigned_value();
    } else {
      advance();
      if (assigned_value().is_starred_tuple) needs(9, "`*` without brackets in an augmented assignment");
    }
    return;
  }
  while (at("=")) {
    require_target(shape);
    advance();
    shape = assigned_value();
  }
}

Shape Recogniser::assigned_value() {
  if (!at("yield")) return values();
  yield_expression();
  return {};
}

void Recogniser::require_target(Shape shape) {
  if (!shape.is_target || shape.is_starred) refuse("it assigns to something that cannot be assigned to");
}

void Recogniser::jump() {
  const bool is_return = at("return");
  if (is_return ? !place_.is_function() : !place_.is_in_loop)
    refuse(fmt::format("`{}` is outside a {}", token_.text, is_return ? "function" : "loop"));
  if (is_return ? place_.is_in_except_star : place_.is_loop_outside_except_star)
    refuse(fmt::format("`{}` leaves the block of an `except*`", token_.text));
  advance();
  if (!is_return || !at_expression()) return;
  if (returned_value_ == 0) returned_value_ = token_.line;
  values();
}

void Recogniser::declaration() {
  const bool lacks_scope = at("nonlocal") && place_.functions < (place_.is_function() ? 2 : 1);
  advance();
  do {
    // A class gives its methods a few names, such as `__class__`.
    if (lacks_scope && (place_.scope == Place::Scope::module || !token_.text.starts_with('_')))
      refuse("`nonlocal` is outside a nested function");
    expect_name();
  } while (accept(","));
}

void Recogniser::dotted_name() {
  do expect_name();
  while (accept("."));
}

void Recogniser::import_statement() {
  do {
    dotted_name();
    if (accept("as")) expect_name();
  } while (accept(","));
}

void Recogniser::from_import(bool is_lazy) {
  bool is_relative = false;
  while (accept(".") || accept("...")) is_relative = true;
  const bool is_future = token_.is("__future__") && peek().is("import");
  if (is_future && is_relative) throw Stop();  // releases differ
  if (!is_future) may_import_future_ = false;
  if (is_future && is_lazy) refuse("an import from `__future__` is `lazy`");
  if (is_future && !may_import_future_) refuse("an import from `__future__` is not at the start of the file");
  if (!is_relative || !at("import")) dotted_name();
  expect("import");
  if (!is_future && accept("*")) {
    if (is_lazy) refuse("`import *` is `lazy`");
    if (place_.scope != Place::Scope::module) refuse("`import *` is in a function or a class");
    return;
  }
  const bool is_bracketed = accept("(");
  do {
    if (is_future && at_name()) future_feature();
    expect_name();
    if (accept("as")) expect_name();
  } while (accept(",") && !(is_bracketed && at(")")));
  if (is_bracketed) expect(")");
}

void Recogniser::future_feature() {
  // The first changes the grammar, and CPython normalises names.
  if (token_.is("barry_as_FLUFL") || !is_ascii(token_.text)) throw Stop();
  if (!contains(future_features, token_.text)) refuse("it imports a feature that `__future__` does not have");
}

}  // namespace wheelaudit::python::grammar
