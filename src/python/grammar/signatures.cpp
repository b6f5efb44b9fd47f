// Lists of arguments, of parameters and of type parameters.
#include "python/grammar/recogniser.hpp"

namespace wheelaudit::python::grammar {

// Takes the names from `first` on off the stack.
void Recogniser::require_unique(size_t first, std::string_view reason) {
  const auto names = std::span(names_).subspan(first);
  if (names.size() > 1) {
    std::ranges::sort(names, {}, [](const Token& name) { return std::pair(name.text.size(), name.text); });
    const auto twin = std::ranges::adjacent_find(names, {}, &Token::text);
    if (twin != names.end()) refuse_if_compiled(std::max(twin[0].line, twin[1].line), reason);
  }
  names_.resize(first);
}

void Recogniser::arguments(bool is_class) {
  const auto level = descend();
  const size_t first_name = names_.size();
  bool has_mapping = false;
  for (bool is_first = true; !at(")"); is_first = false) {
    const Token start = token_;
    const Suspensions outer = std::exchange(suspensions_, {});
    const Shape shape = accept("**") ? expression() : starred_or(&Recogniser::named_expression);
    if (comprehension(outer, shape, true)) {
      if (is_class || !is_first || start.is("**") || at(","))
        refuse("a generator needs brackets unless it is a call's only argument");
      if (shape.is_walrus) needs(9, "`:=` without brackets in a generator that is an argument");
    } else if (start.is("**")) {
      has_mapping = true;
    } else if (shape.is_name && accept("=")) {
      names_.push_back(start);
      expression();
    } else if (at("=")) {
      unexpected();
    } else if (has_mapping || (names_.size() > first_name && !shape.is_starred)) {
      refuse("a positional argument follows a keyword argument");
    }
    if (!accept(",")) break;
  }
  require_unique(first_name, "a keyword argument is given twice");
  expect(")");
}

void Recogniser::parameters(bool is_lambda) {
  const Word end = is_lambda ? Word(":") : Word(")");
  const size_t first_name = names_.size();
  bool has_default = false;
  bool has_slash = false;
  bool has_star = false;
  const auto parameter = [&](bool may_be_starred) {
    if (at("(")) fail("a tuple as a parameter is Python 2");
    names_.push_back(expect_name());
    if (!is_lambda && accept(":")) annotation(may_be_starred);
  };
  while (!at(end)) {
    if (accept("**")) {
      parameter(false);
      accept(",");
      break;
    }
    if (!has_slash && !has_star && names_.size() > first_name && accept("/")) {
      has_slash = true;
    } else if (!has_star && accept("*")) {
      has_star = true;
      if (!at(","))
        parameter(true);
      else if (peek().kind != Token::Kind::name)
        refuse("no named parameter follows a bare `*`");
    } else {
      parameter(false);
      if (accept("=")) {
        has_default = true;
        expression();
      } else if (has_default && !has_star) {
        refuse("a parameter without a default follows one with a default");
      }
    }
    if (!accept(",")) break;
  }
  require_unique(first_name, "two parameters have the same name");
  expect(end);
}

// If there are any.
void Recogniser::type_parameters() {
  if (!accept("[")) return;
  needs(12, "a list of type parameters");
  const size_t first_name = names_.size();
  bool has_default = false;
  do {
    const bool is_tuple = accept("*");
    const bool is_plain = !is_tuple && !accept("**");
    names_.push_back(expect_name());
    if (is_plain && accept(":")) annotation();
    if (accept("=")) {
      needs(13, "a default for a type parameter");
      has_default = true;
      annotation(is_tuple);
    } else if (has_default) {
      refuse("a type parameter without a default follows one with a default");
    }
  } while (accept(",") && !at("]"));
  require_unique(first_name, "two type parameters have the same name");
  expect("]");
}

Shape Recogniser::lambda() {
  advance();
  parameters(true);
  const Override suspensions(suspensions_, {});
  expression();
  end_scope(Place::Scope::function);
  return {.is_loose = true};
}

}  // namespace wheelaudit::python::grammar
