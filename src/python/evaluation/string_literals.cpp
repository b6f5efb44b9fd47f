// The text of a string, with a gap for each field of an f-string that is not known.
#include "python/evaluation/evaluator.hpp"
#include "python/syntax/expression_parser.hpp"

namespace wheelaudit::python {

namespace {

// The code between an f-string's braces, if it is a plain expression.
Expression parse_field(std::string_view code) {
  try {
    Tokenizer tokenizer(code);
    LogicalLine line;
    return tokenizer.read(line) ? parse_expression(line.tokens) : Expression();
  } catch (const Malformed&) {
    return {};
  }
}

}  // namespace

Value Evaluator::evaluate_string(std::string_view token) {
  constexpr size_t longest_of_use = 512;
  if (token.size() > longest_of_use) return {};
  const StringLiteral literal(token);
  const std::string_view body = literal.body;
  if (!literal.is_formatted && !mentions(body, "\\")) return Value::of(std::string(body));
  std::string text;
  for (size_t at = 0; at < body.size(); ++at) {
    const char c = body[at];
    // No path or name has any other escape than that of a backslash. Paths are kept with slashes.
    if (c == '\\') {
      if (!literal.is_raw && !body.substr(++at).starts_with(c)) return {};
      text += workspace_.library.is_on("win32") ? '/' : c;
      continue;
    }
    const bool is_brace = literal.is_formatted && (c == '{' || c == '}');
    const bool is_doubled = is_brace && at + 1 < body.size() && body[at + 1] == c;
    if (!is_brace || is_doubled) {
      at += is_doubled ? 1 : 0;
      text += c;
      continue;
    }
    const size_t close = body.find('}', at + 1);
    if (close == std::string_view::npos) return {};
    text += evaluate(parse_field(body.substr(at + 1, close - at - 1))).as_text();
    at = close;
  }
  return Value::of(std::move(text));
}

}  // namespace wheelaudit::python
