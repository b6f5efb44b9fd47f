#include "python/evaluation/standard_library.hpp"

namespace wheelaudit::python {

namespace {

Value format_with_braces(std::string_view pattern, const Values& arguments) {
  std::string made;
  size_t next = 0;
  for (size_t open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{')) {
    const size_t close = pattern.find('}', open);
    if (close == std::string_view::npos) return {};
    const std::string_view field = pattern.substr(open + 1, close - open - 1);
    const size_t index = field.empty() ? next++ : parse_number(field).value_or(arguments.size());
    made.append(pattern.substr(0, open))
        .append((index < arguments.size() ? arguments[index] : Value()).as_text());
    pattern.remove_prefix(close + 1);
  }
  return Value::of(made.append(pattern));
}

Value has_affix(const std::string& text, const Value& affixes, bool at_start) {
  // Only the part up to the nearest gap is known.
  const std::string known = at_start ? text.substr(0, text.find(gap)) : text.substr(text.rfind(gap) + 1);
  Value answer = Value::truth(false);
  for (const Value& affix : affixes.is_exact_sequence() ? affixes.parts() : Values{affixes}) {
    if (!affix.is_exact_text() || (known.size() < text.size() && known.size() < affix.text.size()))
      answer = {};
    else if (at_start ? known.starts_with(affix.text) : known.ends_with(affix.text))
      return Value::truth(true);
  }
  return answer;
}

}  // namespace

Value call_string_method(const std::string& text, std::string_view name, const Values& arguments) {
  const Value first = arguments.empty() ? Value() : arguments[0];
  if (name == "format") return format_with_braces(text, arguments);
  if (name == "lower") return Value::of(lower(text));
  if (name == "encode" || name == "decode") return Value::of(text);
  if (name == "strip" && arguments.empty()) return Value::of(std::string(trim(text)));
  if (name == "startswith" || name == "endswith")
    return arguments.size() == 1 ? has_affix(text, first, name == "startswith") : Value();
  if (name == "join" && first.is_exact_sequence()) {
    return Value::of(join(transformed(first.parts(), &Value::as_text), text));
  }
  if (!first.is_exact_text() || first.text.empty()) return {};
  if (name == "replace" && arguments.size() == 2)
    return Value::of(replace_all(text, first.text, arguments[1].as_text()));
  if (name != "split" || arguments.size() > 1 || first.text.size() > 1 || text.find(gap) != std::string::npos)
    return {};
  Values parts;
  for (const std::string_view part : split(text, first.text[0]))
    parts.push_back(Value::of(std::string(part)));
  return Value::sequence(std::move(parts));
}

}  // namespace wheelaudit::python
