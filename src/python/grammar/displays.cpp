// Tuples, lists, sets and dictionaries, and their comprehensions. Each starts after its opening bracket.
#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python::grammar {

namespace {

constexpr std::string_view loose_star = "what follows `*` or `**` needs brackets";

}  // namespace

void Recogniser::Suspensions::add(const Suspensions& later) {
  if (await == 0) await = later.await;
  if (async_comprehension == 0) async_comprehension = later.async_comprehension;
  if (yield == 0) yield = later.yield;
  if (yield_from == 0) yield_from = later.yield_from;
}

Shape Recogniser::starred_or(Shape (Recogniser::*read)()) {
  if (!accept("*")) return (this->*read)();
  const Shape shape = (this->*read)();
  if (shape.is_walrus) refuse(loose_star);
  return {.is_target = shape.is_target, .has_star = true, .is_starred = true, .is_loose = shape.is_loose};
}

Shape Recogniser::more_items(Shape first, Shape (Recogniser::*read)()) {
  Shape all{.is_target = true};
  for (Shape item = first;; item = starred_or(read)) {
    if (item.is_starred && item.is_loose) refuse(loose_star);
    all.is_target = all.is_target && item.is_target && !(item.is_starred && all.is_starred_tuple);
    all.has_star = all.has_star || item.has_star;
    all.is_starred_tuple = all.is_starred_tuple || item.is_starred;
    all.is_walrus = all.is_walrus || item.is_walrus;
    if (!accept(",") || !at_expression()) return all;
  }
}

// One item, or a tuple without brackets.
Shape Recogniser::list_of(Shape (Recogniser::*read)()) {
  const Shape first = starred_or(read);
  return at(",") ? more_items(first, read) : first;
}

Shape Recogniser::values() {
  const Shape shape = list_of(&Recogniser::expression);
  if (shape.is_starred) refuse_if_compiled(token_.line, "`*` is outside a list or a tuple");
  return shape;
}

Shape Recogniser::parentheses() {
  const auto level = descend();
  if (accept(")")) return {.is_target = true};
  Shape shape;
  if (at("yield")) {
    yield_expression();
  } else {
    const Suspensions outer = std::exchange(suspensions_, {});
    shape = starred_or(&Recogniser::named_expression);
    if (comprehension(outer, shape, true))
      shape = {};
    else if (at(","))
      shape = more_items(shape, &Recogniser::named_expression);
    else if (shape.is_starred)
      refuse("`*` is outside a list or a tuple", since(9));
  }
  expect(")");
  return {.is_bracketed_name = shape.is_name || shape.is_bracketed_name,
          .is_one_target = shape.is_one_target,
          .is_target = shape.is_target,
          .has_star = shape.has_star,
          .is_text = shape.is_text};
}

Shape Recogniser::brackets() {
  const auto level = descend();
  if (accept("]")) return {.is_target = true};
  const Suspensions outer = std::exchange(suspensions_, {});
  const Shape first = starred_or(&Recogniser::named_expression);
  const Shape all =
      comprehension(outer, first, false) ? Shape{} : more_items(first, &Recogniser::named_expression);
  expect("]");
  return {.is_target = all.is_target, .has_star = all.has_star};
}

void Recogniser::braces() {
  const auto level = descend();
  if (accept("}")) return;
  const Suspensions outer = std::exchange(suspensions_, {});
  const bool is_unpacked = accept("**");
  Shape first = is_unpacked ? expression() : starred_or(&Recogniser::named_expression);
  const bool is_dictionary = is_unpacked || (!first.is_starred && !first.is_walrus && accept(":"));
  if (is_dictionary && !is_unpacked) expression();
  first.is_starred = first.is_starred || is_unpacked;
  if (!comprehension(outer, first, false)) {
    if (is_unpacked && first.is_loose) refuse(loose_star);
    if (is_dictionary)
      more_entries();
    else
      first = more_items(first, &Recogniser::named_expression);
  }
  if (first.is_walrus) needs(9, "`:=` without brackets in a set");
  expect("}");
}

void Recogniser::more_entries() {
  while (accept(",") && !at("}")) {
    if (accept("**")) {
      arithmetic();
    } else {
      expression();
      expect(":");
      expression();
    }
  }
}

// Reads the clauses after `item`, if there are any. `suspensions_` has those of the item, and gets `outer`
// back.
bool Recogniser::comprehension(Suspensions outer, Shape item, bool is_generator) {
  const auto at_clause = [this] { return at("for") || (at("async") && peek().is("for")); };
  if (!at_clause()) {
    outer.add(suspensions_);
    suspensions_ = outer;
    return false;
  }
  if (item.is_starred) needs(15, "unpacking in a comprehension");
  for (bool is_first = true; at_clause(); is_first = false) {
    if (accept("async")) suspensions_.add({.await = token_.line});
    advance();
    const Shape target = list_of(&Recogniser::arithmetic);
    if (!is_in_annotation_) require_target(target);
    expect("in");
    // The first iterable is evaluated outside.
    if (is_first) std::swap(outer, suspensions_);
    disjunction();
    if (is_first) std::swap(outer, suspensions_);
    while (accept("if")) {
      if (at("lambda")) {
        refuse("a `lambda` after `if` needs brackets", since(9));
        throw Stop();
      }
      disjunction();
    }
  }
  const Suspensions inner = std::exchange(suspensions_, outer);
  refuse_if_compiled(inner.yield, "`yield` is in a comprehension");
  if (inner.async_comprehension != 0 && inner.await == 0 && !is_in_annotation_)
    needs(11, "an async comprehension in a plain one");
  if (!is_generator)
    suspensions_.add({.async_comprehension = std::max(inner.await, inner.async_comprehension)});
  return true;
}

}  // namespace wheelaudit::python::grammar
