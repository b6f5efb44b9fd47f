// A whole file, and the bookkeeping of steps and names.
#include "python/evaluation/evaluator.hpp"

#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

ScriptSteps Evaluator::run_file(const Script& source, Aim aim) {
  // A short file may loop over many libraries.
  const std::int64_t borrowed = std::min<std::int64_t>(100'000, workspace_.spare_fuel);
  workspace_.spare_fuel -= borrowed;
  fuel_ = static_cast<std::int64_t>(source.size()) + borrowed;

  ScriptSteps script;
  out_ = &script.steps;
  bool has_raised = false;
  source.for_each_statement(
      [&](Block statements) { has_raised = has_raised || run(statements).exit == Flow::raises; });
  for (const auto& [name, value] : frame_.scope->names)
    if (is_unbound_by_failure(value) && name != "*" && is_sure_to_be_unbound(name))
      script.fragile_names.emplace(name, value.origin);
  if (aim == Aim::functions) run_functions(script.functions);
  if (!is_whole_) script.fault = "a part is past a limit, or is not Python";
  workspace_.spare_fuel += std::clamp<std::int64_t>(fuel_, 0, borrowed);
  return script;
}

// Users call functions too. One that nothing here calls is tried with unknown arguments.
void Evaluator::run_functions(std::vector<FunctionSteps>& out) {
  constexpr size_t most_callees = 16;
  is_trying_functions_ = true;
  std::vector<const Function*> callees;
  std::ranges::copy_if(defined_, std::back_inserter(callees),
                       [](const Function* each) { return each->text.has_steps_of_its_own(); });
  if (callees.size() > most_callees) callees.clear();
  // Running a function defines those inside it, so the list grows.
  for (size_t next = 0; next < defined_.size(); ++next) {  // NOLINT(modernize-loop-convert)
    Function& function = *defined_[next];
    const FunctionText& text = function.text;
    is_in_command_ = function.owner == nullptr && workspace_.command_functions.contains(text.name);
    bool is_of_interest = text.has_steps_of_its_own() || is_in_command_;
    follows_every_call_ = text.opens_libraries;
    for (const Function* callee : callees) {
      if (callee == &function || !has_word(text.source, callee->text.name)) continue;
      is_of_interest = true;
      follows_every_call_ = follows_every_call_ || callee->text.opens_libraries;
    }
    if (!is_of_interest || !followed_.insert(function.place()).second) continue;
    Path path = explore([&] {
      run_function(function, nullptr, {.has_more = true});
      return Flow();
    });
    if (!path.steps.empty())
      out.push_back({std::string(function.text.name), function.place(), std::move(path.steps)});
  }
}

void Evaluator::emit(Step step) {
  if (workspace_.steps_left == 0) {
    is_whole_ = false;
    return;
  }
  if (step.kind != Step::Kind::leave) --workspace_.steps_left;
  out_->push_back(std::move(step));
}

// A block in which nothing happens is left out.
void Evaluator::emit_around(Step step, Steps body) {
  if (std::ranges::all_of(body, [](const Step& inner) { return inner.kind == Step::Kind::leave; })) return;
  step.body = std::move(body);
  emit(std::move(step));
}

Steps Evaluator::steps_of(const std::function<void()>& action) {
  Steps steps;
  Steps* outer = std::exchange(out_, &steps);
  action();
  out_ = outer;
  return steps;
}

Scope& Evaluator::new_scope(Scope* outer, bool is_class) {
  workspace_.heap.weight += sizeof(Scope);
  return workspace_.heap.scopes.emplace_back(outer->file, outer->module, outer, is_class);
}

void Evaluator::bind(Scope& scope, std::string_view name, Value value) {
  const auto [place, is_new] = scope.names.try_emplace(std::string(name));
  if (overwritten_ != nullptr)
    overwritten_->try_emplace({&scope, place->first}, is_new ? std::nullopt : std::optional(place->second));
  if (is_new) workspace_.heap.weight += sizeof(Value);
  place->second = std::move(value);
}

void Evaluator::bind(std::string_view name, Value value) {
  Scope* scope = frame_.scope;
  if (frame_.global_names.contains(name))
    for (scope = scope->outer; scope->outer != nullptr && !scope->names.contains(name);) scope = scope->outer;
  bind(*scope, name, std::move(value));
}

// Takes one way through a statement, and puts the names back as they were.
Evaluator::Path Evaluator::explore(const Action& action) {
  Path path;
  Bindings* outer = std::exchange(overwritten_, &path.bindings);
  path.steps = steps_of([&] { path.flow = action(); });
  overwritten_ = outer;
  for (auto& [name, value] : path.bindings) {
    const auto place = name.first->names.find(name.second);
    std::optional<Value> old = std::exchange(value, std::move(place->second));
    if (old)
      place->second = std::move(*old);
    else
      name.first->names.erase(place);
  }
  return path;
}

Evaluator::Path Evaluator::explore_in_doubt(const Action& action) {
  ++doubts_;
  Path path = explore(action);
  --doubts_;
  return path;
}

void Evaluator::adopt(const Path& path) {
  for (const auto& [name, value] : path.bindings) bind(*name.first, name.second, *value);
}

void Evaluator::merge(const Path& first, const Path& second, const Merge& combine) {
  // What a path that returns has done to an object or a module outlasts it.
  const auto counts = [&](const Path& path, const Name& name) {
    return path.flow.keeps_names() || (path.flow.exit == Flow::returns && name.first != frame_.scope);
  };
  const auto value_on = [](const Path& path, const Name& name) -> const Value* {
    const std::optional<Value>* bound = find_in(path.bindings, name);
    return bound != nullptr ? &**bound : find_in(name.first->names, name.second);
  };
  for (const Path* path : {&first, &second}) {
    for (const auto& [name, value] : path->bindings) {
      if (path == &second && first.bindings.contains(name)) continue;
      const Value* one = value_on(first, name);
      const Value* other = value_on(second, name);
      if (!counts(first, name) || !counts(second, name)) {
        if (const Value* kept = counts(first, name) ? one : other;
            kept != nullptr && (counts(*path, name) || (path == &first && second.bindings.contains(name))))
          bind(*name.first, name.second, *kept);
      } else {
        bind(*name.first, name.second,
             one != nullptr ? combine(*one, other != nullptr ? *other : Value{Kind::unbound}) : *value);
      }
    }
  }
}

// One of the two paths is taken, and nothing tells which.
Evaluator::Flow Evaluator::join_possible(Path first, Path second, int line) {
  merge(first, second, one_of);
  const Flow::Exit one = first.flow.exit;
  const Flow::Exit other = second.flow.exit;
  const bool both_raise = one == Flow::raises && other == Flow::raises;
  const Errors errors = both_raise && !first.steps.empty() ? first.steps.back().errors : other_error;
  // An import that works takes the path that does not raise.
  const bool only_one_raises = (one == Flow::raises) != (other == Flow::raises);
  for (Path* path : {&first, &second}) {
    if (only_one_raises && path->flow.exit == Flow::goes_on)
      std::ranges::move(path->steps, std::back_inserter(*out_));
    else
      emit_around({Step::Kind::possibly}, std::move(path->steps));
  }
  if (both_raise) return raise_error(errors, line);
  const unsigned exits = (one | other) & ~unsigned{Flow::raises};
  const unsigned possible_exits = first.flow.possible_exits | second.flow.possible_exits;
  if (one == Flow::goes_on || other == Flow::goes_on) return {Flow::goes_on, exits | possible_exits};
  return {leave(std::min(one, other), line).exit, (exits | possible_exits) & ~unsigned{std::min(one, other)}};
}

Evaluator::Flow Evaluator::possibly(const Action& action) {
  return join_possible(explore_in_doubt(action), {}, 0);
}

}  // namespace wheelaudit::python
