// The errors that follow from a failed import. A handler that leaves a name unbound, or sets it to None, is
// no guard if the module goes on to use that name.
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

void Evaluator::run_assert(const Statement& statement) {
  if (is_trying_functions_) return;
  const Value truth = truth_of(evaluate(statement.expressions[0], false));
  if (truth.is(Kind::outcome) && are_equal(truth.parts()[1], Value::truth(false)) == Answer::yes)
    raise_after_failure(truth.origin, "AssertionError", statement.line);
}

// A function that nothing here calls may well be called only if the import has worked.
void Evaluator::raise_after_failure(const SourceLine& attempt, std::string_view error, int line) {
  if (doubts_ > 0 || is_trying_functions_) return;
  emit({.kind = Step::Kind::branch,
        .at = attempt,
        .otherwise = {{.kind = Step::Kind::raise,
                       .at = at(line),
                       .errors = errors_raised_as(Value::named(std::string(error)))}}});
}

bool Evaluator::is_sure_to_be_unbound(std::string_view name) {
  const Module* module = frame_.scope->module;
  return module != nullptr && !frame_.scope->is_class && !is_builtin(name) &&
         !workspace_.namespaces.may_come_by_star(*module, name) &&
         !workspace_.namespaces.may_make(*module, name);
}

// No statement has bound the name, so it must have come by `import *`.
void Evaluator::use_unbound_name(const Scope& globals, std::string_view name, int line) {
  const Value* stars = find_in(globals.names, "*");
  if (stars != nullptr && is_unbound_by_failure(*stars) && frame_.scope == &globals &&
      globals.module != nullptr && !name.starts_with('_') && !is_builtin(name) &&
      !workspace_.namespaces.may_make(*globals.module, name))
    raise_after_failure(stars->origin, "NameError", line);
}

Value Evaluator::use_name(const Value& value, std::string_view name, int line) {
  if (!is_unbound_by_failure(value)) return value;
  if (is_sure_to_be_unbound(name)) raise_after_failure(value.origin, "NameError", line);
  return value.parts()[0];
}

void Evaluator::use_object(const Value& value, int line, std::string_view error) {
  if (value.is(Kind::outcome) && value.parts()[1].is(Kind::none))
    raise_after_failure(value.origin, error, line);
}

}  // namespace wheelaudit::python
