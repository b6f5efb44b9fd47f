#include "python/evaluation/value.hpp"

namespace wheelaudit::python {

namespace {

// Code can double a value with each line, so each is bounded.
constexpr size_t longest_text = 4096;
constexpr int highest_value = 6;
constexpr size_t most_options = 32;

int height_of(const Value& value) { return value.items ? value.items->height : 0; }

bool is_same(const Value& a, const Value& b) {
  return a.is_imported == b.is_imported &&
         std::tie(a.kind, a.number, a.text, a.items, a.origin, a.module, a.function, a.scope) ==
             std::tie(b.kind, b.number, b.text, b.items, b.origin, b.module, b.function, b.scope);
}

void add_options(const Value& value, Values& options) {
  if (value.is_plural()) {
    for (const Value& option : value.parts()) add_options(option, options);
    return;
  }
  if (value.is(Value::Kind::unbound)) return;
  const Value& kept = options.size() < most_options ? value : Value();
  if (std::ranges::none_of(options, [&](const Value& known) { return is_same(known, kept); }))
    options.push_back(kept);
}

bool is_outcome(const Value& value) { return value.is(Value::Kind::outcome); }

// What a value is on one side of a `try`.
Value side_of(const Value& value, const SourceLine& attempt, size_t side) {
  return is_outcome(value) && value.origin == attempt ? value.parts()[side] : value;
}

Value any_of_both(const Value& first, const Value& second) {
  Values options = options_of(first);
  add_options(second, options);
  if (options.empty()) return first;
  return options.size() == 1 ? options[0] : Value::sequence(std::move(options), true, Value::Kind::choice);
}

Value combine(Values& operands, const std::function<Value(const Values&)>& operation, size_t& allowed) {
  const auto place = std::ranges::find_if(operands, &Value::is_plural);
  if (allowed == 0) return {};
  if (place == operands.end()) return --allowed, operation(operands);
  const Value plural = std::move(*place);
  Values results;
  for (const Value& option : plural.parts()) {
    *place = option;
    results.push_back(combine(operands, operation, allowed));
  }
  *place = plural;
  if (plural.is(Value::Kind::outcome)) return by_outcome(plural.origin, results[0], results[1]);
  Value any = results[0];
  for (const Value& result : results) any = one_of(any, result);
  return any;
}

}  // namespace

Value Value::of(std::string text) {
  if (text.size() > longest_text || (text.size() == 1 && text[0] == gap)) return {};
  return {.kind = Kind::text, .text = std::move(text)};
}

Value Value::of(Answer answer) { return answer == Answer::unknown ? Value() : truth(answer == Answer::yes); }

Value Value::sequence(Values items, bool is_exact, Kind kind) {
  if (items.size() > Items::most) return {};
  int height = 0;
  for (const Value& item : items) height = std::max(height, height_of(item));
  if (height >= highest_value) return {};
  return {.kind = kind, .items = std::make_shared<Items>(std::move(items), is_exact, height + 1)};
}

bool Value::is_exact_sequence() const { return kind == Kind::sequence && items->is_exact; }

std::string Value::as_text() const {
  return kind == Kind::text ? text : kind == Kind::number ? std::to_string(number) : std::string(1, gap);
}

const Values& Value::parts() const {
  static const Values nothing;
  return items ? items->values : nothing;
}

void Items::add(const Value& value) {
  // Only a copy that holds no other list goes in, so no list comes to hold itself.
  Value kept = value;
  if (value.items) {
    const bool is_flat =
        std::ranges::none_of(value.parts(), [](const Value& part) { return bool(part.items); });
    kept.items = std::make_shared<Items>(*value.items);
    if (!is_flat) kept = {};
  }
  if (values.size() < most) values.push_back(std::move(kept));
  is_exact = is_exact && values.size() < most;
}

Values options_of(const Value& value) {
  Values options;
  add_options(value, options);
  return options;
}

// It remembers the first `try` that matters, so that a flag set in a loop still tells of failure.
Value one_of(const Value& first, const Value& second) {
  if (is_same(first, second)) return first;
  if (!is_outcome(first) && !is_outcome(second)) return any_of_both(first, second);
  const SourceLine& attempt = (is_outcome(first) ? first : second).origin;
  const auto on_side = [&](size_t side) {
    const Value one = side_of(first, attempt, side);
    const Value other = side_of(second, attempt, side);
    return is_same(one, other) ? one : any_of_both(one, other);
  };
  return by_outcome(attempt, on_side(0), on_side(1));
}

Value by_outcome(const SourceLine& attempt, const Value& if_it_works, const Value& if_it_fails) {
  if (is_same(if_it_works, if_it_fails)) return if_it_works;
  Value outcome = Value::sequence({side_of(if_it_works, attempt, 0), side_of(if_it_fails, attempt, 1)}, true,
                                  Value::Kind::outcome);
  if (outcome.items) outcome.origin = attempt;
  return outcome;
}

bool is_unbound_by_failure(const Value& value) {
  return is_outcome(value) && value.parts()[1].is(Value::Kind::unbound);
}

Value for_each_option(Values operands, const std::function<Value(const Values&)>& operation) {
  constexpr std::ptrdiff_t most_plural_operands = 8;
  size_t allowed = 2 * most_options;
  return std::ranges::count_if(operands, &Value::is_plural) > most_plural_operands
             ? Value()
             : combine(operands, operation, allowed);
}

Value truth_of(const Value& value) {
  using enum Value::Kind;
  if (value.is_plural()) {
    const Value truth = for_each_option({value}, [](const Values& each) { return truth_of(each[0]); });
    return truth.is(choice) ? Value() : truth;
  }
  if (value.is(none) || value.is(number)) return Value::truth(value.number != 0);
  if (value.is(module) || value.is(class_) || (value.is(outside) && value.text == found_library))
    return Value::truth(true);
  if (value.is(text) && value.text.find_first_not_of(gap) != std::string::npos) return Value::truth(true);
  if (value.is_exact_text()) return Value::truth(false);
  return value.items && value.items->is_exact ? Value::truth(!value.parts().empty()) : Value();
}

}  // namespace wheelaudit::python
