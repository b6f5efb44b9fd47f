// Blocks, and the statements that bind names or leave a block.
#include <bit>

#include "wheelaudit/python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

Evaluator::Flow Evaluator::run(Block statements, bool is_in_doubt) {
  Flow flow;
  for (; !statements.empty() && flow.exit == Flow::goes_on; statements = statements.subspan(1)) {
    if (flow.possible_exits != 0 && !is_in_doubt) {
      flow.possible_exits |= possibly([&] { return run(statements, true); }).possible_exits;
      break;
    }
    const Flow next = run(statements[0]);
    flow = {next.exit, flow.possible_exits | next.possible_exits};
  }
  return flow;
}

Evaluator::Flow Evaluator::run(const Statement& statement) {
  using enum Statement::Kind;
  const Descent descent(*this);
  if (descent.is_too_deep()) {
    is_whole_ = false;
    return {};
  }
  --fuel_;
  const std::vector<Expression>& parts = statement.expressions;
  switch (statement.kind) {
    case expression:
      // A bare `sys.exit()` is how a module gives up.
      if (parts.empty() || parts[0].kind == Expression::Kind::string) break;
      if (evaluate(parts[0]).text == "SystemExit") return raise_error(system_exit, statement.line);
      break;
    case assignment: {
      const bool is_alias = parts.back().kind == Expression::Kind::name;
      const Value value = evaluate(parts.back(), follows_members_ && !is_alias);
      for (const Expression& target : std::span(parts).first(parts.size() - 1)) assign(target, value);
      break;
    }
    case augmentation:
      augment(statement);
      break;
    case import:
      run_import(statement);
      break;
    case import_from:
      run_import_from(statement);
      break;
    case global:
      for (const Expression& name : parts)
        if (frame_.scope->outer != nullptr) frame_.global_names.emplace_back(name.text);
      break;
    case if_:
      return run_if(statement, statement.clauses);
    case for_:
    case while_:
      return run_loop(statement);
    case try_:
      return run_try(statement.body, statement.clauses, statement.line);
    case with:
      return run_with(statement);
    case function:
      define_function(statement);
      break;
    case class_:
      define_class(statement);
      break;
    case return_: {
      const Value value = parts.empty() ? Value{Kind::none} : evaluate(parts[0]);
      frame_.result = frame_.result ? one_of(*frame_.result, value) : value;
      return leave(Flow::returns, statement.line);
    }
    case raise: {
      if (parts.empty()) return raise_error(0, statement.line);
      const bool is_made_here = parts[0].kind == Expression::Kind::call;
      const Value exception = evaluate(is_made_here ? parts[0].parts[0] : parts[0]);
      // An exception has one class, and the highest bit is the most general.
      return raise_error(
          exception.is(Kind::outside) ? std::bit_floor(errors_named(exception) & ~system_exit) : 0,
          statement.line);
    }
    case break_:
      return leave(Flow::breaks, statement.line);
    case continue_:
      return leave(Flow::continues, statement.line);
    default:
      return possibly([&] { return run(statement.body); });
  }
  return {};
}

Evaluator::Flow Evaluator::leave(Flow::Exit exit, int line) {
  using enum Step::Extent;
  emit({Step::Kind::leave, at(line),
        exit == Flow::returns  ? function
        : exit == Flow::breaks ? loop
                               : iteration});
  return {exit};
}

// Under an unknown condition, a `raise` is taken to guard against misuse. Only in a handler does it count,
// since it may pass on the very failure that was caught.
Evaluator::Flow Evaluator::raise_error(Errors errors, int line) {
  if (frame_.is_in_handler || doubts_ == doubts_at_handler_)
    emit({.kind = Step::Kind::raise, .at = at(line), .errors = errors});
  return {Flow::raises};
}

void Evaluator::assign(const Expression& target, const Value& value) {
  using enum Expression::Kind;
  if (target.kind == name) bind(target.text, value);
  if (target.kind == starred) assign(target.parts[0], {});
  if (target.kind == sequence) {
    const bool fits = value.is_exact_sequence() && value.parts().size() == target.parts.size();
    const Values items = fits ? value.parts() : Values(target.parts.size());
    for (size_t index = 0; index < items.size(); ++index) assign(target.parts[index], items[index]);
  }
  if (target.kind != attribute && target.kind != subscript) return;
  const Value receiver = evaluate(target.parts[0]);
  if (target.kind == attribute && (receiver.is(Kind::object) || receiver.is(Kind::class_)))
    bind(*receiver.scope, target.text, value);
  if (target.kind != subscript) return;
  if (receiver.items) receiver.items->is_exact = false;
  if (receiver.text == "sys.meta_path" || receiver.text == "sys.modules") {
    const Value key = evaluate(target.parts[1]);
    emit({.kind = Step::Kind::hook_imports,
          .at = at(target.line),
          .name = key.is_exact_text() ? key.text : ""});
  }
}

void Evaluator::augment(const Statement& statement) {
  const Expression& target = statement.expressions[0];
  const Value old = evaluate(target);
  assign(target, for_each_option({old, evaluate(statement.expressions[1])}, [&](const Values& operands) {
           return apply_operator(statement.name, operands[0], operands[1]);
         }));
}

void Evaluator::define_function(const Statement& statement) {
  Scope* outer = frame_.scope;
  while (outer->is_class) outer = outer->outer;
  Function& function = workspace_.heap.functions.emplace_back(statement, outer);
  workspace_.heap.weight += sizeof(Function) + (statement.expressions.size() * sizeof(Expression));
  fuel_ -= static_cast<std::int64_t>(statement.expressions.size());
  if (outer->file == own_file_) defined_.push_back(&function);
  // Such code is often called in ways that cannot be followed.
  if (statement.function.hooks_imports) emit({Step::Kind::hook_imports, at(statement.line)});
  bind(statement.name, {.kind = Kind::function, .function = &function});
}

void Evaluator::define_class(const Statement& statement) {
  Scope& members = new_scope(frame_.scope, true);
  Scope* outer = std::exchange(frame_.scope, &members);
  Strings outer_globals = std::exchange(frame_.global_names, {});
  run(statement.body);
  frame_.global_names = std::move(outer_globals);
  frame_.scope = outer;
  bind(statement.name, {.kind = Kind::class_, .scope = &members});
}

}  // namespace wheelaudit::python
