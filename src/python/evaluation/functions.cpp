// Following a call of one of the tree's own functions.
#include "python/evaluation/evaluator.hpp"
#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

Value Evaluator::call_function(Function& function, Scope* self, const Arguments& arguments) {
  constexpr int deepest_call = 10;
  constexpr int most_fruitless_calls = 8;
  const FunctionText& text = function.text;
  const bool has_own_steps = text.has_steps_of_its_own();
  const bool may_bear_fruit = has_own_steps || is_asking_getattr_ ||
                              (follows_every_call_ && function.fruitless_calls < most_fruitless_calls);
  if (function.is_running || call_depth_ >= deepest_call || fuel_ <= 0 || !may_bear_fruit) {
    note_call(function.text.name);
    forget_effects_of(function, self);
    return {};
  }
  workspace_.called.insert(function.place());
  followed_.insert(function.place());
  const size_t steps_before = out_->size();
  Value result = run_function(function, self, arguments);
  if (function.is_wrapped || text.is_async || text.yields)
    doubt_failures(std::span(*out_).subspan(steps_before));
  const bool bore_fruit =
      out_->size() > steps_before || result.is(Kind::text) || result.is(Kind::number) || result.items;
  function.fruitless_calls = bore_fruit ? 0 : function.fruitless_calls + 1;
  return result;
}

// A call that is not followed may have set a flag of its object or its module.
void Evaluator::forget_effects_of(const Function& function, Scope* self) {
  const auto forget_flags = [&](Scope& scope) {
    Strings flags;
    for (const auto& [name, value] : scope.names)
      if ((value.is(Kind::none) || value.is(Kind::number)) && has_word(function.text.source, name))
        flags.push_back(name);
    fuel_ -= std::ssize(scope.names);
    for (const std::string& name : flags) bind(scope, name, {});
  };
  if (self != nullptr && fuel_ > 0) forget_flags(*self);
  if (function.text.sets_globals && fuel_ > 0) forget_flags(*function.outer);
}

Value Evaluator::run_function(Function& function, Scope* self, const Arguments& arguments) {
  if (!function.definition) {
    constexpr size_t bytes_of_tree_per_byte = 8;
    workspace_.heap.weight += function.text.source.size() * bytes_of_tree_per_byte;
    fuel_ -= static_cast<std::int64_t>(function.text.source.size() / 8);
    try {
      function.definition = std::make_unique<Statement>(Parser::parse_function(function.text));
    } catch (const Malformed&) {
      function.definition = std::make_unique<Statement>();
      is_whole_ = false;
    }
  }
  Scope& locals = new_scope(function.outer);
  Frame outer = std::exchange(frame_, {.scope = &locals,
                                       .function = &function,
                                       .self = self,
                                       .call = arguments.mixed_into(frame_.call + 1),
                                       .doubts_at_start = doubts_});
  // Code that tries one library after another may have a generator for them.
  if (function.text.yields && !function.is_wrapped && deals_in_libraries())
    frame_.yielded = std::make_shared<Items>();
  const bool outer_follows_members = std::exchange(follows_members_, follows_every_call_);
  size_t place = 0;
  for (const Expression& parameter : function.definition->expressions) {
    Value& value = locals.names[std::string(parameter.text)];
    if (parameter.kind == Expression::Kind::starred) {
      const auto rest = std::span(arguments.positional).subspan(std::min(place, arguments.positional.size()));
      if (place != SIZE_MAX) value = Value::sequence({rest.begin(), rest.end()}, !arguments.has_more);
      place = SIZE_MAX;
    } else if (self != nullptr &&
               (parameter.text == "cls" || (parameter.text == "self" && !self->is_class))) {
      value = {.kind = self->is_class ? Kind::class_ : Kind::object, .scope = self};
    } else if (const Value* given = arguments.find(place == SIZE_MAX ? place : place++, parameter.text)) {
      value = *given;
    } else if (!parameter.parts.empty() && !arguments.has_more) {
      value = evaluate(parameter.parts[0]);
    }
  }
  function.is_running = true;
  ++call_depth_;
  Flow flow;
  emit_around({Step::Kind::block}, steps_of([&] { flow = run(function.definition->body); }));
  --call_depth_;
  function.is_running = false;
  // A function that runs to its end gives None or, if it yields, a generator.
  if (flow.exit == Flow::goes_on) add_result({});
  Value result = frame_.yielded ? Value::sequence(frame_.yielded->values, frame_.yielded->is_exact)
                                : frame_.result.value_or(Value());
  frame_ = std::move(outer);
  follows_members_ = outer_follows_members;
  return is_unbound_by_failure(result) ? result.parts()[0] : result;
}

}  // namespace wheelaudit::python
