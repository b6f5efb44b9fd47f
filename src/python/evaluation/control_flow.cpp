// `if`, loops, `with` and `try`.
#include "wheelaudit/python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

std::span<const Statement> clause_of(std::span<const Statement> clauses, Statement::Kind kind) {
  const auto found = std::ranges::find(clauses, kind, &Statement::kind);
  return found == clauses.end() ? std::span<const Statement>() : found->body;
}

bool can_fail(const Steps& steps) {
  bool found = false;
  for_each_step(steps, [&](const Step& step, bool /*is_guarded*/) {
    using enum Step::Kind;
    found = found ||
            contains(std::array{import, import_absent, open, open_outside, open_unknown, raise}, step.kind);
  });
  return found;
}

}  // namespace

Evaluator::Flow Evaluator::run_if(const Statement& clause, Block later_clauses) {
  const Descent descent(*this);
  if (clause.kind != Statement::Kind::if_) return run(clause.body);
  if (descent.is_too_deep()) {
    is_whole_ = false;
    return {};
  }
  return choose(
      truth_of(evaluate(clause.expressions[0], true)), [&] { return run(clause.body); },
      [&] { return later_clauses.empty() ? Flow() : run_if(later_clauses[0], later_clauses.subspan(1)); },
      clause.line);
}

Evaluator::Flow Evaluator::choose(const Value& truth, const Action& if_true, const Action& if_false,
                                  int line) {
  if (truth.is(Kind::number)) return truth.number != 0 ? if_true() : if_false();
  if (!truth.is(Kind::outcome) || fuel_ <= 0) {
    Path first = explore_in_doubt(if_true);
    return join_possible(std::move(first), explore_in_doubt(if_false), line);
  }
  Path worked = explore([&] { return choose(truth.parts()[0], if_true, if_false, line); });
  const bool was_in_handler = std::exchange(frame_.is_in_handler, true);
  Path failed = explore([&] { return choose(truth.parts()[1], if_true, if_false, line); });
  frame_.is_in_handler = was_in_handler;
  merge(worked, failed,
        [&](const Value& one, const Value& other) { return by_outcome(truth.origin, one, other); });
  if (!worked.steps.empty() || !failed.steps.empty())
    emit({.kind = Step::Kind::branch,
          .at = truth.origin,
          .body = std::move(worked.steps),
          .otherwise = std::move(failed.steps)});
  return {worked.flow.exit == failed.flow.exit ? worked.flow.exit : Flow::goes_on,
          worked.flow.possible_exits | failed.flow.possible_exits};
}

Evaluator::Flow Evaluator::run_loop(const Statement& loop) {
  const bool is_for = loop.kind == Statement::Kind::for_;
  Value over = evaluate(loop.expressions.back(), true);
  if (over.is(Kind::dictionary)) over = workspace_.library.call_method(over, "keys", {});
  const bool is_unrolled = is_for && over.is(Kind::sequence) && fuel_ > 0;
  // Any other loop is gone through once.
  Values items = is_unrolled ? over.parts() : Values(1);
  const bool is_certain = is_for ? is_unrolled && over.items->is_exact : truth_of(over).number != 0;
  if (is_unrolled && !is_certain) items.emplace_back();
  Flow flow;
  Steps steps = steps_of([&] {
    flow = is_certain ? run_iterations(loop, items, false)
                      : possibly([&] { return run_iterations(loop, items, true); });
  });
  // Whether a `break` in a `try` is reached shows only in the replay.
  if (flow.exit == Flow::breaks || may_leave(steps, Step::Extent::loop)) flow.exit = Flow::goes_on;
  emit_around({.kind = Step::Kind::block, .extent = Step::Extent::loop}, std::move(steps));
  return {flow.exit, flow.possible_exits & Flow::returns};
}

Evaluator::Flow Evaluator::run_iterations(const Statement& loop, std::span<const Value> items,
                                          bool is_in_doubt) {
  unsigned possible_exits = 0;
  for (size_t done = 0; done <= items.size(); ++done) {
    if (possible_exits != 0 && !is_in_doubt) {
      const Flow rest = possibly([&] { return run_iterations(loop, items.subspan(done), true); });
      return {Flow::goes_on, possible_exits | rest.possible_exits};
    }
    if (done == items.size() || (done > 0 && fuel_ <= 0)) break;
    if (loop.kind == Statement::Kind::for_) assign(loop.expressions[0], items[done]);
    Flow flow;
    Steps steps = steps_of([&] { flow = run(loop.body); });
    if (may_leave(steps, Step::Extent::iteration)) flow.exit = Flow::continues;
    emit_around({.kind = Step::Kind::block, .extent = Step::Extent::iteration}, std::move(steps));
    possible_exits |= flow.possible_exits & ~unsigned{Flow::continues};
    if (flow.exit != Flow::goes_on && flow.exit != Flow::continues) return {flow.exit, possible_exits};
  }
  const Flow last = run(clause_of(loop.clauses, Statement::Kind::else_));
  return {last.exit, possible_exits | last.possible_exits};
}

Evaluator::Flow Evaluator::run_with(const Statement& statement) {
  Statement handler{.kind = Statement::Kind::except, .line = statement.line};
  bool may_swallow = false;
  for (size_t index = 0; index + 1 < statement.expressions.size(); index += 2) {
    const Expression& manager = statement.expressions[index];
    const bool is_call = manager.kind == Expression::Kind::call;
    const Value maker = is_call && manager.parts[0].kind != Expression::Kind::call
                            ? evaluate(manager.parts[0], true)
                            : Value();
    if (maker.text == "contextlib.suppress")
      handler.expressions = {
          {.kind = Expression::Kind::sequence, .parts = {manager.parts.begin() + 1, manager.parts.end()}}};
    may_swallow =
        may_swallow || maker.is(Kind::function) || maker.is(Kind::class_) || maker.text == "pytest.raises";
    assign(statement.expressions[index + 1], evaluate(manager));
  }
  if (!handler.expressions.empty()) return run_try(statement.body, {&handler, 1}, statement.line);
  return may_swallow ? possibly([&] { return run(statement.body); }) : run(statement.body);
}

Errors Evaluator::errors_named(const Value& classes) const {
  constexpr Errors any_exception = module_not_found_error | import_error | os_error | other_error;
  Errors errors = 0;
  for (const Value& each : classes.parts()) errors |= errors_named(each);
  const std::string_view name = classes.is(Kind::outside) ? std::string_view(classes.text) : "";
  if (name == "BaseException") return any_exception | system_exit;
  if (name == "Exception") return any_exception;
  if (name == "ImportError") return module_not_found_error | import_error;
  if (name == "ModuleNotFoundError") return module_not_found_error;
  if (name == "OSError" || name == "IOError" || name == "EnvironmentError") return os_error;
  if (name == "SystemExit") return system_exit;
  return name == "RuntimeError" ? other_error : errors;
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
  const bool has_handler = std::ranges::count(clauses, Statement::Kind::except, &Statement::kind) > 0;
  const Action attempt = [&] { return has_handler ? run_with_handlers(body, clauses, line) : run(body); };
  const Block cleanup = clause_of(clauses, Statement::Kind::finally);
  if (cleanup.empty()) return attempt();
  Flow flow;
  Flow last;
  Step step{.kind = Step::Kind::finally, .body = steps_of([&] { flow = attempt(); })};
  step.otherwise = steps_of([&] { last = run(cleanup); });
  if (step.otherwise.empty())
    std::ranges::move(step.body, std::back_inserter(*out_));
  else
    emit(std::move(step));
  return last.exit != Flow::goes_on ? last : Flow{flow.exit, flow.possible_exits | last.possible_exits};
}

Evaluator::Flow Evaluator::run_with_handlers(Block body, Block clauses, int line) {
  const int outside_imports_before = outside_imports_;
  Path tried = explore([&] { return run(body); });
  if (!can_fail(tried.steps)) return run_handlers_in_doubt(std::move(tried), clauses, line);

  // Another distribution's module may be absent, and a handler then runs though all of the tree's own is
  // sound.
  const bool may_fail_anyway = outside_imports_ != outside_imports_before;
  const Action run_else = [&] { return run(clause_of(clauses, Statement::Kind::else_)); };
  Path worked = explore([&] {
    adopt(tried);
    return tried.flow.exit != Flow::goes_on ? tried.flow : may_fail_anyway ? possibly(run_else) : run_else();
  });
  Step step{.kind = Step::Kind::try_, .at = at(line), .body = std::move(tried.steps)};
  Steps fallbacks;
  Path failed{.flow = {Flow::raises}};
  for (const Statement& handler : clauses) {
    if (handler.kind != Statement::Kind::except) continue;
    const Errors caught =
        handler.expressions.empty() ? ~Errors{0} : errors_named(evaluate(handler.expressions[0], true));
    const bool was_in_handler = std::exchange(frame_.is_in_handler, true);
    const int outer_doubts = std::exchange(doubts_at_handler_, doubts_);
    Path path = explore([&] {
      if (!handler.name.empty()) bind(handler.name, {});
      return run(handler.body);
    });
    frame_.is_in_handler = was_in_handler;
    doubts_at_handler_ = outer_doubts;
    if (may_fail_anyway && (caught & module_not_found_error) != 0 && fallbacks.empty()) {
      fallbacks = path.steps;
      for_each_step(fallbacks, [&](const Step&, bool) {
        workspace_.steps_left -= std::min<size_t>(workspace_.steps_left, 1);
      });
    }
    step.otherwise.push_back({.kind = Step::Kind::handler, .errors = caught, .body = std::move(path.steps)});
    if (failed.flow.exit == Flow::raises) failed = std::move(path);
  }
  std::ranges::move(worked.steps, std::back_inserter(step.otherwise));
  emit(std::move(step));
  emit_around({Step::Kind::possibly}, std::move(fallbacks));
  merge(worked, failed, [&](const Value& one, const Value& other) {
    return by_outcome(at(line), may_fail_anyway ? one_of(one, other) : one, other);
  });
  const bool ends_alike = failed.flow.exit == Flow::raises || failed.flow.exit == worked.flow.exit;
  return {ends_alike ? worked.flow.exit : Flow::goes_on,
          worked.flow.possible_exits | tried.flow.possible_exits};
}

}  // namespace wheelaudit::python
