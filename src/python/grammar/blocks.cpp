// Indentation and compound statements. A tab reaches the next multiple of eight columns, but CPython refuses
// a file whose blocks would be others if a tab were one column.
#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr std::string_view mixed_indentation = "its indentation mixes tabs and spaces";
constexpr WordSet decorated_words("@ def class async");
constexpr WordSet compound_words("if while for try with def class async @ match");

}  // namespace

void Recogniser::module() {
  start_line();
  lines({}, &Recogniser::statement);
  end_scope(Place::Scope::module);
}

void Recogniser::lines(Indent indent, void (Recogniser::*read)()) {
  while (indent_.columns >= indent.columns) {
    if (indent_.columns > indent.columns) fail("a line's indentation matches no block");
    if (indent_.characters != indent.characters) fail(mixed_indentation);
    (this->*read)();
  }
}

void Recogniser::indented(void (Recogniser::*read)()) {
  const auto level = descend();
  const Indent outer = indent_;
  if (!at(Token::Kind::end)) unexpected();
  start_line();
  if (indent_.columns <= outer.columns) {
    if (at("<<")) unexpected();
    fail("an indented block is missing");
  }
  if (indent_.characters <= outer.characters) fail(mixed_indentation);
  lines(indent_, read);
}

void Recogniser::block() {
  expect(":");
  if (at(Token::Kind::end))
    indented(&Recogniser::statement);
  else
    simple_statements();
}

bool Recogniser::accept_clause(Word word, Indent indent) {
  if (!at(word) || indent_.columns != indent.columns) return false;
  if (indent_.characters != indent.characters) fail(mixed_indentation);
  advance();
  return true;
}

void Recogniser::statement() {
  if (!at(compound_words) || (at("match") && !starts_match())) return simple_statements();
  may_have_docstring_ = may_import_future_ = false;
  if (accept("async")) {
    if (at("def")) return definition(Place::Scope::async_function);
    if (!at("for") && !at("with")) unexpected();
    if (place_.scope != Place::Scope::async_function)
      refuse(fmt::format("`async {}` is outside an async function", token_.text));
  }
  if (at("def")) return definition(Place::Scope::function);
  if (at("class")) return definition(Place::Scope::class_body);
  if (at("if")) return if_statement();
  if (at("for") || at("while")) return loop();
  if (at("try")) return try_statement();
  if (at("with")) return with_statement();
  if (at("@")) return decorator();
  match_statement();
}

void Recogniser::if_statement() {
  const Indent indent = indent_;
  advance();
  do {
    named_expression();
    block();
  } while (accept_clause("elif", indent));
  if (accept_clause("else", indent)) block();
}

void Recogniser::loop() {
  const Indent indent = indent_;
  if (accept("for")) {
    require_target(list_of(&Recogniser::arithmetic));
    expect("in");
    if (values().is_starred_tuple) needs(9, "`*` without brackets after `for ... in`");
  } else {
    advance();
    named_expression();
  }
  const Place outer = place_;
  place_.is_in_loop = true;
  place_.is_loop_outside_except_star = false;
  block();
  place_ = outer;
  if (accept_clause("else", indent)) block();
}

void Recogniser::try_statement() {
  const Indent indent = indent_;
  const Override in_try(place_.is_in_try, true);
  advance();
  block();
  std::optional<bool> are_stars;
  for (int bare = 0; accept_clause("except", indent);) {
    if (bare != 0) faults_.add(every_python, bare, "a bare `except` is not the last");
    const bool is_star = accept("*");
    if (are_stars.value_or(is_star) != is_star) fail("one `try` has both `except` and `except*`");
    are_stars = is_star;
    if (at(":")) bare = token_.line;
    except_clause(is_star);
  }
  if (are_stars.has_value() && accept_clause("else", indent)) block();
  if (accept_clause("finally", indent)) return block();
  if (at("<<")) unexpected();
  if (!are_stars.has_value()) fail("a `try` has no `except` or `finally`");
}

void Recogniser::except_clause(bool is_star) {
  const Override place(place_, place_);
  if (is_star) {
    needs(11, "`except*`");
    place_.is_in_except_star = place_.is_loop_outside_except_star = true;
  }
  if (is_star || !at(":")) {
    expression();
    if (at(",")) refuse("a comma after `except` is Python 2, or needs Python 3.14", older_than(14));
    if (accept("as"))
      expect_name();
    else
      while (accept(",") && !at(":")) expression();
  }
  block();
}

// Without an `as` they read as a tuple, which every release takes.
bool Recogniser::has_bracketed_items() const {
  Tokenizer ahead = tokenizer_;
  for (int depth = 1; depth > 0;) {
    const Token token = ahead.next();
    if (token.is("as")) return true;
    if (token.is("(")) ++depth;
    if (token.is(")") || token.kind == Token::Kind::end) --depth;
  }
  return false;
}

void Recogniser::with_statement() {
  advance();
  const bool is_bracketed = at("(") && has_bracketed_items();
  if (is_bracketed) {
    needs(9, "`with` with its items in brackets");
    advance();
  }
  do {
    expression();
    if (accept("as")) require_target(arithmetic());
  } while (accept(",") && !(is_bracketed && at(")")));
  if (is_bracketed) expect(")");
  block();
}

void Recogniser::decorator() {
  const Indent indent = indent_;
  advance();
  if (!named_expression().is_decorator) needs(9, "a decorator that is not a dotted name or a call of one");
  if (!at(Token::Kind::end)) unexpected();
  start_line();
  if (at("<<")) unexpected();
  if (indent_.columns != indent.columns || !at(decorated_words) || (at("async") && !peek().is("def")))
    fail("a decorator has no function or class after it");
}

void Recogniser::definition(Place::Scope scope) {
  const bool is_class = scope == Place::Scope::class_body;
  advance();
  expect_name();
  type_parameters();
  if (!is_class) {
    expect("(");
    parameters(false);
    if (accept("->")) annotation();
  } else if (accept("(")) {
    arguments(true);
  }
  const Override place(place_, {.scope = scope, .functions = place_.functions + (is_class ? 0 : 1)});
  const Override suspensions(suspensions_, {});
  const Override returned_value(returned_value_, 0);
  block();
  if (scope == Place::Scope::async_function && suspensions_.yield != 0)
    refuse_if_compiled(returned_value_, "an async generator returns a value");
  end_scope(scope);
}

void Recogniser::end_scope(Place::Scope scope) {
  if (scope == Place::Scope::async_function)
    return refuse_if_compiled(suspensions_.yield_from, "`yield from` is in an async function");
  refuse_if_compiled(suspensions_.await, "`await` is outside an async function");
  refuse_if_compiled(suspensions_.async_comprehension, "an async comprehension is outside an async function");
  if (scope != Place::Scope::function)
    refuse_if_compiled(suspensions_.yield, "`yield` is outside a function");
}

}  // namespace wheelaudit::python::grammar
