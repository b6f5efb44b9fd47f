#include "python/evaluation/value.hpp"

namespace wheelaudit::python {

namespace {

Answer opposite(Answer answer) {
  return answer == Answer::unknown ? answer : answer_of(answer == Answer::no);
}

// Negative, zero or positive. `sys.version_info` has unknown parts, which matter only if all before are
// equal.
std::optional<int> order_of(const Value& left, const Value& right) {
  if (left.is(Kind::number) && right.is(Kind::number))
    return left.number < right.number ? -1 : left.number > right.number ? 1 : 0;
  if (left.is_exact_text() && right.is_exact_text()) return left.text.compare(right.text);
  if (!left.is_exact_sequence() || !right.is_exact_sequence()) return std::nullopt;
  for (size_t at = 0; at < std::min(left.parts().size(), right.parts().size()); ++at) {
    const Value& item = left.parts()[at];
    const auto order = item.items ? std::nullopt : order_of(item, right.parts()[at]);
    if (order != 0) return order;
  }
  return static_cast<int>(left.parts().size()) - static_cast<int>(right.parts().size());
}

Answer is_among(const Value& item, const Value& container) {
  if (container.is(Kind::outside) && (container.text == "os.environ" || container.text == "nt.environ"))
    return opposite(are_equal(environment_variable_value(item, {Kind::none}, container.text == "nt.environ"),
                              {Kind::none}));
  if (item.is_exact_text() && container.is(Kind::text) && mentions(container.text, item.text))
    return Answer::yes;
  // Handlers look for this in the error, and only Windows says it.
  if (item.is_exact_text() && (container.is_exact_text() || item.text.starts_with("DLL load failed")))
    return Answer::no;
  if (!container.items || !container.items->is_exact) return Answer::unknown;
  Answer found = Answer::no;
  for (size_t at = 0; at < container.parts().size(); at += container.is(Kind::dictionary) ? 2 : 1) {
    const Answer equal = are_equal(item, container.parts()[at]);
    if (equal == Answer::yes) return equal;
    if (equal == Answer::unknown) found = equal;
  }
  return found;
}

// The `%` of strings.
Value format_with_percent(std::string_view pattern, const Value& operand) {
  const Values arguments = operand.is(Kind::sequence) ? operand.parts() : Values{operand};
  std::string made;
  size_t used = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_field = pattern[at] == '%' && at + 1 < pattern.size();
    if (is_field) ++at;
    if (!is_field || pattern[at] == '%')
      made += pattern[at];
    else if ((pattern[at] == 's' || pattern[at] == 'd') && used < arguments.size())
      made += arguments[used++].as_text();
    else
      return {};
  }
  return Value::of(made);
}

Value add(const Value& left, const Value& right) {
  if (left.is(Kind::text) || right.is(Kind::text)) return Value::of(left.as_text() + right.as_text());
  if (!left.is(Kind::sequence) && !right.is(Kind::sequence)) return {};
  Values all = left.parts();
  append(all, right.parts());
  return Value::sequence(std::move(all), left.is_exact_sequence() && right.is_exact_sequence());
}

// An index that may count from the end.
size_t place_in(size_t size, std::int64_t index) {
  const auto count = static_cast<std::int64_t>(size);
  return static_cast<size_t>(std::clamp<std::int64_t>(index < 0 ? index + count : index, 0, count));
}

}  // namespace

Value environment_variable_value(const Value& name, const Value& otherwise, bool is_on_windows) {
  constexpr std::array set_by_login{"HOME", "LANG", "PATH", "PWD", "SHELL", "TERM", "USER"};
  static const Strings set_by_windows = split_any(
      "*appdata common* comspec home* number_of_processors os path* processor_* program* system* temp tmp "
      "user* windir");
  if (is_on_windows && glob_match_any(set_by_windows, lower(name.text))) return {};
  return name.is_exact_text() && !contains(set_by_login, name.text) ? otherwise : Value();
}

std::string join_paths(const std::string& folder, const std::string& name) {
  return name.starts_with('/') ? name : join_path(folder, name);
}

Answer are_equal(const Value& left, const Value& right) {
  if (const auto order = order_of(left, right)) return answer_of(order == 0);
  // A program that embeds Python may leave such a mark, and plain Python has none.
  if (left.text == entry_of_sys_modules && right.is(Kind::outside) && right.text == "object")
    return Answer::no;
  const auto is_something = [](const Value& value) {
    return !value.is(Kind::unknown) && (!value.is(Kind::outside) || value.text == found_library) &&
           !value.is(Kind::member) && !value.is(Kind::function) && !value.is(Kind::lazy) &&
           !value.is(Kind::unbound) && !value.is_plural();
  };
  if (!is_something(left) || !is_something(right)) return Answer::unknown;
  return left.is(Kind::none) || right.is(Kind::none) ? answer_of(left.kind == right.kind) : Answer::unknown;
}

Value apply_operator(std::string_view symbol, const Value& left, const Value& right) {
  if (symbol == "==" || symbol == "is") return Value::of(are_equal(left, right));
  if (symbol == "!=" || symbol == "is not") return Value::of(opposite(are_equal(left, right)));
  if (symbol == "in") return Value::of(is_among(left, right));
  if (symbol == "not in") return Value::of(opposite(is_among(left, right)));
  if (symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=") {
    const auto order = order_of(left, right);
    if (!order) return {};
    return Value::truth(order == 0 ? symbol.ends_with('=') : (order < 0) == symbol.starts_with('<'));
  }
  if (symbol == "|" && left.is(Kind::number) && right.is(Kind::number))
    return Value::of(left.number | right.number);
  if (symbol == "+") return add(left, right);
  if (symbol == "*" && (left.is(Kind::sequence) || right.is(Kind::sequence)))
    return Value::sequence((left.is(Kind::sequence) ? left : right).parts(), false);
  if (symbol == "/" && right.is(Kind::text)) return Value::of(join_paths(left.as_text(), right.text));
  if (symbol == "/" && left.is(Kind::text)) return Value::of(join_paths(left.text, right.as_text()));
  return symbol == "%" && left.is(Kind::text) ? format_with_percent(left.text, right) : Value();
}

Value item_of(const Value& container, const Value& index) {
  const Values& parts = container.parts();
  if (container.is_exact_sequence() && index.is(Kind::number)) {
    const size_t at = place_in(parts.size(), index.number);
    return at < parts.size() ? parts[at] : Value();
  }
  if (!container.is(Kind::sequence) && !container.is(Kind::dictionary)) return {};
  const bool keyed = container.is(Kind::dictionary);
  std::optional<Value> any;
  if (!container.items->is_exact) any = Value();
  for (size_t at = keyed ? 1 : 0; at < parts.size(); at += keyed ? 2 : 1)
    if (!keyed || are_equal(parts[at - 1], index) != Answer::no)
      any = any ? one_of(*any, parts[at]) : parts[at];
  return any.value_or(Value());
}

Value slice_of(const Value& container, const Value& from, const Value& to) {
  const bool is_text = container.is_exact_text();
  const auto is_bound = [](const Value& value) { return value.is(Kind::none) || value.is(Kind::number); };
  if (!is_bound(from) || !is_bound(to) || (!is_text && !container.is_exact_sequence())) return {};
  const size_t size = is_text ? container.text.size() : container.parts().size();
  const size_t start = place_in(size, from.number);
  const size_t count = std::max(start, to.is(Kind::none) ? size : place_in(size, to.number)) - start;
  if (is_text) return Value::of(container.text.substr(start, count));
  const auto items = std::span(container.parts()).subspan(start, count);
  return Value::sequence({items.begin(), items.end()});
}

}  // namespace wheelaudit::python
