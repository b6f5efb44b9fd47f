// `try` and `raise`.
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

constexpr Errors any_exception = module_not_found_error | import_error | os_error | other_error;

// Those that a loader or an import raises have bits of their own, and so do the commonest of the rest.
Errors bit_of_class(std::string_view name) {
  static constexpr std::array<std::string_view, 14> classes{
      "ModuleNotFoundError", "ImportError",    "OSError",        "Exception", "SystemExit",
      "SyntaxError",         "AttributeError", "AssertionError", "KeyError",  "NameError",
      "RuntimeError",        "SystemError",    "TypeError",      "ValueError"};
  if (name == "IOError" || name == "EnvironmentError" || name == "WindowsError") return os_error;
  const auto known = static_cast<size_t>(std::ranges::find(classes, name) - classes.begin());
  return Errors{1} << (known < classes.size() ? known
                                              : known + (std::hash<std::string_view>()(name) % (64 - known)));
}

std::string_view last_name_of(const Value& type) {
  return type.is(Kind::class_) ? type.scope->class_name
                               : std::string_view(type.text).substr(type.text.rfind('.') + 1);
}

// One of another project is known only by its name.
bool names_a_class(const Value& value) {
  return value.is(Kind::class_) || value.is(Kind::outside) || value.is(Kind::member);
}

// A handler that goes on to open libraries is mending the failure. Before that, it commonly looks at the
// message, and passes on any other failure than the one that it can mend.
void drop_raises_before_recovery(Steps& handler) {
  const auto opens = [](const Step& step) {
    bool found = false;
    for_each_step(std::span(&step, 1), [&](const Step& each, bool /*is_guarded*/) {
      found = found || each.kind == Step::Kind::open || each.kind == Step::Kind::open_unknown;
    });
    return found;
  };
  const auto may_raise = [](const Step& step) {
    return step.kind == Step::Kind::possibly && step.body.size() == 1 &&
           step.body[0].kind == Step::Kind::raise;
  };
  const auto recovery = std::ranges::find_if(handler, opens);
  if (recovery != handler.end())
    handler.erase(std::remove_if(handler.begin(), recovery, may_raise), recovery);
}

bool can_fail(std::span<const Step> steps) {
  bool found = false;
  for_each_step(steps, [&](const Step& step, bool /*is_guarded*/) {
    using enum Step::Kind;
    found = found ||
            contains(std::array{import, import_absent, open, open_outside, open_unknown, find_library, raise},
                     step.kind) ||
            step.errors != 0;
  });
  return found;
}

}  // namespace

Errors Evaluator::errors_caught_by(const Value& classes) const {
  Errors errors = 0;
  for (const Value& each : classes.parts()) errors |= errors_caught_by(each);
  if (!names_a_class(classes)) return errors;
  const std::string_view name = last_name_of(classes);
  if (name == "BaseException") return any_exception | system_exit;
  if (name == "Exception") return any_exception;
  if (name == "LookupError") return bit_of_class("KeyError") | bit_of_class(name);
  return name == "ImportError" ? module_not_found_error | import_error : bit_of_class(name);
}

// None if the class is not known.
Errors Evaluator::errors_raised_as(const Value& exception, int depth) {
  constexpr int most_ancestors = 8;
  if (!names_a_class(exception)) return 0;
  Errors errors = bit_of_class(last_name_of(exception));
  if (!exception.is(Kind::class_)) {
    if (exception.text == "FileNotFoundError") errors |= os_error;
    return errors > system_exit ? errors | other_error : errors;
  }
  for (const Value& base : Values(exception.scope->bases))
    if (depth < most_ancestors && --fuel_ > 0) errors |= errors_raised_as(follow(base), depth + 1);
  return errors | other_error;
}

Evaluator::Flow Evaluator::run_raise(const Statement& statement) {
  if (statement.expressions.empty() || !is_raise_counted()) return raise_error(0, statement.line);
  const Expression& raised = statement.expressions[0];
  const bool is_made_here = raised.kind == Expression::Kind::call;
  if (is_made_here && raised.parts[0].text == "SystemExit") evaluate(raised);  // as in `SystemExit(main())`
  const Value type = evaluate(is_made_here ? raised.parts[0] : raised, !is_trying_functions_);
  // Too little is known of what a function is given to be sure that it gives up.
  const Function* function = frame_.function;
  emit({.kind = Step::Kind::raise,
        .at = at(statement.line),
        .may_not_fail = function != nullptr && (call_depth_ > 1 || function->text.returns ||
                                                !function->definition->expressions.empty()),
        .lack = Step::Lack::consent,
        .errors = errors_raised_as(type),
        .name = names_a_class(type) ? std::string(last_name_of(type)) : ""});
  return {Flow::raises};
}

// Under an unknown condition, a `raise` is taken to guard against misuse. Only in a handler does it count,
// since it may pass on the very failure that was caught.
bool Evaluator::is_raise_counted() const { return frame_.is_in_handler || doubts_ == doubts_at_handler_; }

Evaluator::Flow Evaluator::raise_error(Errors errors, int line) {
  if (is_raise_counted()) emit({.kind = Step::Kind::raise, .at = at(line), .errors = errors});
  return {Flow::raises};
}

// A handler for some other error shows that a statement is meant to raise it, so what follows may not run.
void Evaluator::doubt_unmatched_errors(Steps& tried, Block body, Errors caught, bool may_catch_any) const {
  const auto first = std::ranges::find_if_not(body, &Statement::is_import);
  const bool expects_other_error =
      (caught & ~(module_not_found_error | import_error)) != 0 && first != body.end();
  for (Step& step : tried) {
    const bool may_be_skipped =
        expects_other_error && (step.at.file != frame_.scope->file || step.at.line > first->line);
    step.may_not_fail =
        step.may_not_fail || ((may_catch_any || may_be_skipped) && (step.errors & caught) == 0);
    doubt_unmatched_errors(step.body, body, caught, may_catch_any);
    doubt_unmatched_errors(step.otherwise, body, caught, may_catch_any);
  }
}

// Nothing in the body is the tree's own import or library, so whether it fails is not known.
Evaluator::Flow Evaluator::run_handlers_in_doubt(Path body, Block clauses, int line) {
  Path worked = explore_in_doubt([&] {
    adopt(body);
    return body.flow.exit != Flow::goes_on ? body.flow : run(clause_of(clauses, Statement::Kind::else_));
  });
  worked.flow.possible_exits |= body.flow.possible_exits;
  for (Step& step : body.steps)
    if (step.kind != Step::Kind::leave) emit(std::move(step));
  for (const Statement& handler : clauses) {
    if (handler.kind != Statement::Kind::except) continue;
    Path failed = explore_in_doubt([&] { return run(handler.body); });
    worked = explore([&] { return join_possible(std::move(worked), std::move(failed), line); });
  }
  adopt(worked);
  for (Step& step : worked.steps) emit(std::move(step));
  return worked.flow;
}

Evaluator::Flow Evaluator::run_try(Block body, Block clauses, int line) {
  const bool has_handler = contains(clauses, Statement::Kind::except, &Statement::kind);
  const Action attempt = [&] {
    if (!has_handler) return run(body);
    ++tries_;
    const Flow flow = run_with_handlers(body, clauses, line);
    --tries_;
    return flow;
  };
  const Block cleanup = clause_of(clauses, Statement::Kind::finally);
  if (cleanup.empty()) return attempt();
  Flow flow;
  Flow last;
  Step step{.kind = Step::Kind::finally, .body = steps_of([&] { flow = attempt(); })};
  step.otherwise = steps_of([&] { last = run(cleanup); });
  // To leave the clause by `return`, `break` or `continue` drops the exception.
  if (last.exit != Flow::goes_on && last.exit != Flow::raises && can_fail(step.body))
    step.body = {{.kind = Step::Kind::try_,
                  .at = attempt_at(cleanup[0].line),
                  .body = std::move(step.body),
                  .otherwise = {{.kind = Step::Kind::handler, .errors = ~Errors{0}}}}};
  if (step.otherwise.empty())
    std::ranges::move(step.body, std::back_inserter(*out_));
  else
    emit(std::move(step));
  return last.exit != Flow::goes_on ? last : Flow{flow.exit, flow.possible_exits | last.possible_exits};
}

// It asks for what this Python is known to have, or for a part of the standard library that only Windows has,
// as `from ctypes import WinDLL` does.
bool Evaluator::imports_only_what_is_there(Block body, int outside_imports_before) const {
  if (!std::ranges::all_of(body, &Statement::is_import)) return false;
  if (workspace_.library.is_on("win32")) return outside_imports_ == outside_imports_before;
  const auto is_there = [&](std::string_view module) {
    return workspace_.standard_modules.surely_has(module);
  };
  return workspace_.checks_names() && std::ranges::all_of(body, [&](const Statement& statement) {
           return statement.kind == Statement::Kind::import_from
                      ? is_there(statement.name)
                      : std::ranges::all_of(statement.imported, is_there, &ImportedName::name);
         });
}

// For a handler: what the block binds before its last step that can fail may have been bound by then.
void Evaluator::forget_names_bound_early(Block body, const Steps& tried) {
  int last_line = 0;
  for_each_step(tried, [&](const Step& step, bool /*is_guarded*/) {
    if (step.at.file == frame_.scope->file && step.at.line <= body.back().line &&
        can_fail(std::span(&step, 1)))
      last_line = std::max(last_line, step.at.line);
  });
  for (const Statement& statement : body) {
    const bool is_early = statement.line < last_line;
    for (const ImportedName& each : statement.imported)
      if (is_early || (statement.kind == Statement::Kind::import && &each != &statement.imported.back()))
        bind(each.alias.empty() ? before(each.name, ".") : each.alias, {});
    if (is_early && statement.kind == Statement::Kind::assignment &&
        statement.expressions[0].kind == Expression::Kind::name)
      bind(statement.expressions[0].text, {});
  }
}

Evaluator::Flow Evaluator::run_with_handlers(Block body, Block clauses, int line) {
  const int outside_imports_before = outside_imports_;
  const bool may_tell_results_apart = !frame_.result && doubts_ == frame_.doubts_at_start;
  Path tried = explore([&] { return run(body); });
  if (!can_fail(tried.steps)) {
    if (!imports_only_what_is_there(body, outside_imports_before))
      return run_handlers_in_doubt(std::move(tried), clauses, line);
    adopt(tried);
    return run(clause_of(clauses, Statement::Kind::else_));
  }

  // Another distribution's module may be absent, and a handler then runs though all of the tree's own is
  // sound.
  const bool may_fail_anyway = outside_imports_ != outside_imports_before;
  const Action run_else = [&] { return run(clause_of(clauses, Statement::Kind::else_)); };
  Path worked = explore([&] {
    adopt(tried);
    return tried.flow.exit != Flow::goes_on ? tried.flow : may_fail_anyway ? possibly(run_else) : run_else();
  });
  const std::optional<Value> result_if_it_works =
      may_tell_results_apart ? std::exchange(frame_.result, {}) : std::nullopt;
  Step step{.kind = Step::Kind::try_, .at = attempt_at(line), .body = std::move(tried.steps)};
  Steps fallbacks;
  Path failed{.flow = {Flow::raises}};
  Errors all_caught = 0;
  bool may_catch_any = false;
  for (const Statement& handler : clauses) {
    if (handler.kind != Statement::Kind::except) continue;
    Errors caught = ~Errors{0};
    // Python looks at the classes only once something has been raised.
    if (!handler.expressions.empty())
      steps_of([&] { caught = errors_caught_by(evaluate(handler.expressions[0], true)); });
    all_caught |= caught;
    may_catch_any = may_catch_any || caught == 0;
    const bool was_in_handler = std::exchange(frame_.is_in_handler, true);
    const int outer_doubts = std::exchange(doubts_at_handler_, doubts_);
    Path path = explore([&] {
      forget_names_bound_early(body, step.body);
      if (!handler.name.empty()) bind(handler.name, {});
      return run(handler.body);
    });
    frame_.is_in_handler = was_in_handler;
    doubts_at_handler_ = outer_doubts;
    drop_raises_before_recovery(path.steps);
    if (may_fail_anyway && (caught & module_not_found_error) != 0 && fallbacks.empty()) {
      fallbacks = path.steps;
      for_each_step(fallbacks, [&](const Step&, bool) {
        workspace_.steps_left -= std::min<size_t>(workspace_.steps_left, 1);
      });
    }
    step.otherwise.push_back({.kind = Step::Kind::handler, .errors = caught, .body = std::move(path.steps)});
    if (failed.flow.exit == Flow::raises) failed = std::move(path);
  }
  doubt_unmatched_errors(step.body, body, all_caught, may_catch_any);
  std::ranges::move(worked.steps, std::back_inserter(step.otherwise));
  emit(std::move(step));
  emit_around({Step::Kind::possibly}, std::move(fallbacks));
  const Merge by_this_outcome = [&](const Value& one, const Value& other) {
    return by_outcome(attempt_at(line), may_fail_anyway ? one_of(one, other) : one, other);
  };
  merge(worked, failed, by_this_outcome);
  if (may_tell_results_apart && (result_if_it_works || frame_.result)) {
    // A side that has not returned is unbound until it does.
    const auto side = [](const std::optional<Value>& result, const Flow& flow) {
      return !result ? Value{Kind::unbound} : flow.exit == Flow::returns ? *result : one_of(*result, {});
    };
    frame_.result =
        failed.flow.exit == Flow::raises && !frame_.result
            ? result_if_it_works
            : by_this_outcome(side(result_if_it_works, worked.flow), side(frame_.result, failed.flow));
  }
  const bool ends_alike = failed.flow.exit == Flow::raises || failed.flow.exit == worked.flow.exit;
  return {ends_alike ? worked.flow.exit : Flow::goes_on,
          worked.flow.possible_exits | tried.flow.possible_exits};
}

}  // namespace wheelaudit::python
