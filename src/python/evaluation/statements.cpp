// Blocks, and the statements that bind names or leave a block.

#include "python/evaluation/evaluator.hpp"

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
    case assignment:
      run_assignment(std::span(parts).first(parts.size() - 1), parts.back());
      break;
    case augmentation:
      augment(statement);
      break;
    case import:
    case import_from:
      run_any_import(statement);
      break;
    case del:
      for (const Expression& target : parts)
        if (target.kind == Expression::Kind::name)
          use_name(value_or(frame_.scope->names, std::string(target.text), Value()), target.text,
                   target.line);
      break;
    case annotation:
      evaluate_annotations({&statement, 1});
      break;
    case global:
      for (const Expression& name : parts)
        if (frame_.scope->outer != nullptr) frame_.global_names.emplace(name.text);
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
    case decorator:
      note_decorator(statement);
      break;
    case class_:
      decorators_.clear();
      is_next_wrapped_ = false;
      define_class(statement);
      break;
    case return_:
      add_result(parts.empty() ? Value{Kind::none} : evaluate(parts[0]));
      return leave(Flow::returns, statement.line);
    case raise:
      return run_raise(statement);
    case assert_:
      run_assert(statement);
      break;
    case break_:
      return leave(Flow::breaks, statement.line);
    case continue_:
      return leave(Flow::continues, statement.line);
    default:
      return possibly([&] {
        for (const Expression& capture : parts)
          if (!is_builtin(capture.text)) bind(capture.text, {});
        return run(statement.body);
      });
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

// After a `try` of which one side has returned, this is the result of the other.
void Evaluator::add_result(const Value& value) {
  std::optional<Value>& result = frame_.result;
  const auto is_open = [](const Value& side) { return side.is(Kind::unbound); };
  if (result && result->is(Kind::outcome) && doubts_ == frame_.doubts_at_start &&
      std::ranges::any_of(result->parts(), is_open)) {
    const Values& sides = result->parts();
    result = by_outcome(result->origin, is_open(sides[0]) ? value : sides[0],
                        is_open(sides[1]) ? value : sides[1]);
  } else {
    result = result ? one_of(*result, value) : value;
  }
}

void Evaluator::run_assignment(std::span<const Expression> targets, const Expression& source) {
  using enum Expression::Kind;
  const int defaults_before = defaults_read_;
  const bool was_asking =
      std::exchange(is_asking_getattr_, is_asking_getattr_ || targets[0].text == "__getattr__");
  Value value = evaluate(source, follows_members_ && source.kind != name);
  is_asking_getattr_ = was_asking;
  const bool is_constant = source.kind == name
                               ? value.is(Kind::none) || source.text == "True" || source.text == "False"
                               : source.kind == number || source.kind == string;
  value.is_default = (is_constant || defaults_read_ != defaults_before) && targets[0].text != "TYPE_CHECKING";
  for (const Expression& target : targets) assign(target, value);
}

void Evaluator::assign(const Expression& target, const Value& value) {
  using enum Expression::Kind;
  has_met_unparsed_ = has_met_unparsed_ || target.kind == unparsed;
  if (target.kind == name) bind(target.text, value);
  if (target.kind == starred) assign(target.parts[0], {});
  if (target.kind == sequence) {
    const bool fits = value.is_exact_sequence() && value.parts().size() == target.parts.size();
    const Values items = fits ? value.parts() : Values(target.parts.size());
    for (size_t index = 0; index < items.size(); ++index) assign(target.parts[index], items[index]);
  }
  if (target.kind != attribute && target.kind != subscript) return;
  const Value receiver = evaluate(target.parts[0]);
  use_object(receiver, target.line);
  if (target.kind == attribute && (receiver.is(Kind::object) || receiver.is(Kind::class_)))
    bind(*receiver.scope, target.text, value);
  if (target.kind == subscript && receiver.items) receiver.items->is_exact = false;
  note_change_of(receiver, target);
}

// Of a module, or of the import system.
void Evaluator::note_change_of(const Value& receiver, const Expression& target) {
  const bool is_attribute = target.kind == Expression::Kind::attribute;
  if (is_attribute && is_folder_adder(target.text)) workspace_.has_own_folder_adder = true;
  if (is_attribute) note_setting(receiver, target.text, target.line);
  const std::string changed = is_attribute && receiver.text == "sys" ? fmt::format("sys.{}", target.text)
                              : is_attribute                         ? ""
                                                                     : receiver.text;
  if (changed == "sys.path") emit({Step::Kind::change_path, at(target.line)});
  if (changed == "sys.meta_path" || changed == "sys.modules" ||
      (is_attribute && target.text == "__import__")) {
    const Value key = is_attribute ? Value() : evaluate(target.parts[1]);
    emit({.kind = Step::Kind::hook_imports,
          .at = at(target.line),
          .name = key.is_exact_text() ? key.text : ""});
  }
}

// From Python 3.14 on, they are evaluated only when they are asked for (PEP 649).
void Evaluator::evaluate_annotations(Block statements) {
  const Version& python = workspace_.python;
  for (const Statement& statement : statements)
    if (!python.empty() && python < Version{3, 14}) evaluate(statement.expressions[0], false);
}

void Evaluator::augment(const Statement& statement) {
  const Expression& target = statement.expressions[0];
  const Value old = evaluate(target);
  assign(target, within_budget(
                     for_each_option({old, evaluate(statement.expressions[1])}, [&](const Values& operands) {
                       return apply_operator(statement.name, operands[0], operands[1]);
                     })));
}

void Evaluator::define_function(const Statement& statement) {
  const bool is_wrapped = std::exchange(is_next_wrapped_, false);
  const Values decorators = std::exchange(decorators_, {});
  for (const Expression& fallback : statement.expressions) evaluate(fallback, false);
  evaluate_annotations(statement.body);
  Scope* outer = frame_.scope;
  while (outer->is_class) outer = outer->outer;
  Function& function = workspace_.heap.functions.emplace_back(
      statement.function, outer, frame_.scope->is_class ? frame_.scope : nullptr);
  function.is_wrapped = is_wrapped;
  workspace_.heap.weight += sizeof(Function);
  if (outer->file == own_file_) defined_.push_back(&function);
  // Such code is often called in ways that cannot be followed.
  if (statement.function.hooks_imports) emit({Step::Kind::hook_imports, at(statement.line)});
  const Value defined{.kind = Kind::function, .function = &function};
  bind(statement.function.name, defined);
  // The name is taken to keep the function, whatever a decorator gives.
  for (const Value& decorator : decorators | std::views::reverse) {
    if (decorator.is(Kind::function)) call_value(decorator, {{defined}}, statement.line);
    function.is_property = function.is_property || decorator.text.ends_with("property");
  }
}

// Decorators are followed only in and into files that open libraries.
void Evaluator::note_decorator(const Statement& statement) {
  const Expression& written = statement.expressions[0];
  const bool is_made_by_call = written.kind == Expression::Kind::call;
  Values outer = std::exchange(decorators_, {});  // they are not for a function that is defined meanwhile
  const Value named = evaluate(is_made_by_call ? written.parts[0] : written, false);
  use_object(named, statement.line, "TypeError");
  if (is_made_by_call) evaluate_arguments(written);
  if (!named.is(Kind::outside) || named.text.ends_with("contextmanager") ||
      (mentions(named.text, ".") && !StandardLibrary::has_module(named.text)))
    is_next_wrapped_ = true;
  if (frame_.scope->file->may_open_libraries || is_from_library_opener(named)) {
    const Value found = follow(named);
    if (!is_made_by_call) outer.push_back(found);
    if (is_made_by_call && found.is(Kind::function))
      outer.push_back(call_value(found, {.has_more = true}, statement.line));
  }
  decorators_ = std::move(outer);
}

}  // namespace wheelaudit::python
