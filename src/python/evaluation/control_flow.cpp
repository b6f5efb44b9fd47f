// `if`, loops and `with`.
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

// Whether a context manager of the tree's own has a way to end an exception.
bool may_swallow_errors(const Value& manager) {
  if (manager.is(Kind::function)) {
    const FunctionText& text = manager.function->text;
    return text.catches || !text.yields;
  }
  if (manager.is(Kind::member)) return manager.text == "raises";
  if (!manager.is(Kind::class_)) return manager.text == "pytest.raises";
  const auto exit = manager.scope->names.find("__exit__");
  return exit == manager.scope->names.end() || !exit->second.is(Kind::function) ||
         exit->second.function->text.returns;
}

}  // namespace

Evaluator::Flow Evaluator::run_if(const Statement& clause, Block later_clauses) {
  const Descent descent(*this);
  if (clause.kind != Statement::Kind::if_) return run(clause.body);
  if (descent.is_too_deep()) {
    is_whole_ = false;
    return {};
  }
  const int defaults_before = defaults_read_;
  const Value truth = evaluate_condition(clause.expressions[0]);
  const bool rests_on_default =
      truth.is(Kind::number) && defaults_read_ != defaults_before && !is_asking_getattr_;
  const size_t steps_before = out_->size();
  const Flow flow = choose(
      truth, [&] { return run(clause.body); },
      [&] { return later_clauses.empty() ? Flow() : run_if(later_clauses[0], later_clauses.subspan(1)); },
      clause.line);
  if (rests_on_default) doubt_failures(std::span(*out_).subspan(steps_before));
  return flow;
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
  const bool outer = std::exchange(follows_members_, true);
  const Value over = evaluate_items(loop.expressions.back());
  follows_members_ = outer;
  return run_loop_over(loop, over);
}

Evaluator::Flow Evaluator::run_loop_over(const Statement& loop, Value over) {
  const bool is_for = loop.kind == Statement::Kind::for_;
  // A list of candidates may depend on what a search has found.
  if (is_for && over.is(Kind::outcome) && deals_in_libraries())
    return choose(
        by_outcome(over.origin, Value::truth(true), Value::truth(false)),
        [&] { return run_loop_over(loop, over.parts()[0]); },
        [&] { return run_loop_over(loop, over.parts()[1]); }, loop.line);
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
  bool may_change_imports = false;
  Values managers;
  Steps at_exit;
  for (size_t index = 0; index + 1 < statement.expressions.size(); index += 2) {
    const Expression& manager = statement.expressions[index];
    const bool is_call = manager.kind == Expression::Kind::call;
    const Value maker = is_call && manager.parts[0].kind != Expression::Kind::call
                            ? evaluate(manager.parts[0], true)
                            : Value();
    if (maker.text == "contextlib.suppress") {
      handler.expressions.resize(1, {Expression::Kind::sequence});
      std::ranges::copy(manager.parts | std::views::drop(1),
                        std::back_inserter(handler.expressions[0].parts));
    }
    const bool is_pythons =
        maker.is(Kind::outside) && (!maker.is_imported || is_standard_module(before(maker.text, ".")));
    may_change_imports = may_change_imports || !is_pythons || mentions(maker.text, "mock") ||
                         maker.text.ends_with("ExitStack");
    // What stands around nothing but imports is there for their sake.
    const bool is_for_imports = !is_pythons && !maker.is(Kind::function) && !maker.is(Kind::class_) &&
                                std::ranges::all_of(statement.body, &Statement::is_import);
    may_swallow = may_swallow || may_swallow_errors(maker) || is_for_imports;
    const size_t steps_before = out_->size();
    managers.push_back(evaluate(manager));
    for (const Step& step : std::span(*out_).subspan(steps_before))
      if (maker.text == "os.add_dll_directory" && step.kind == Step::Kind::add_folder && !step.name.empty())
        at_exit.push_back({.kind = Step::Kind::remove_folder, .at = step.at, .name = step.name});
    assign(statement.expressions[index + 1], managers.back());
  }
  const auto call_each = [&](std::string_view method) {
    for (const Value& manager : managers)
      if (manager.is(Kind::object))
        call_value(attribute_of(manager, method), {.has_more = true}, statement.line);
  };
  call_each("__enter__");
  const size_t steps_outside = out_->size();
  const Flow flow = !handler.expressions.empty() ? run_try(statement.body, {&handler, 1}, statement.line)
                    : may_swallow                ? possibly([&] { return run(statement.body); })
                                                 : run(statement.body);
  if (may_change_imports) doubt_failures(std::span(*out_).subspan(steps_outside));
  call_each("__exit__");
  // A generator is run to its end here, though its caller's work comes at the `yield`.
  if (!is_in_generator())
    for (Step& step : at_exit) emit(std::move(step));
  return flow;
}

}  // namespace wheelaudit::python
