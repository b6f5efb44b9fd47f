#include "python/syntax/expression_parser.hpp"

namespace wheelaudit::python {

namespace {

enum Precedence : std::uint8_t { no_operator, either, both, negation, comparison, bits, sum, product, sign };

Precedence precedence_of(const Token& token) {
  const std::string_view text = token.text;
  if (token.kind == Token::Kind::name)
    return text == "or"                                    ? either
           : text == "and"                                 ? both
           : text == "in" || text == "is" || text == "not" ? comparison
                                                           : no_operator;
  if (token.kind != Token::Kind::symbol) return no_operator;
  if (text == "==" || text == "!=" || text == "<=" || text == ">=" || text == "<" || text == ">")
    return comparison;
  if (text.back() == '=' || text == "->") return no_operator;
  if (mentions("|^&<>", text.substr(0, 1))) return bits;
  if (text == "+" || text == "-") return sum;
  return mentions("*/%@", text.substr(0, 1)) ? product : no_operator;
}

// After a fault it reads no further token, so every loop ends and no exception is needed.
class ExpressionParser {
 public:
  explicit ExpressionParser(Tokens tokens) : tokens_(tokens) {}

  Expression parse_whole() {
    if (tokens_.empty()) return {};
    Expression whole = parse_list();
    return failed_ || !tokens_.empty() ? Expression{unparsed} : std::move(whole);
  }

 private:
  using enum Expression::Kind;
  // It bounds the height of the tree, and so the recursion of whatever walks it.
  static constexpr int deepest = 100;

  const Token& peek() const {
    static const Token end;
    return tokens_.empty() ? end : tokens_.front();
  }
  Token take() {
    const Token token = peek();
    if (!tokens_.empty()) tokens_ = tokens_.subspan(1);
    return token;
  }
  bool take(std::string_view word) { return peek().is(word) && take().kind != Token::Kind::end; }
  Expression fail() {
    failed_ = true;
    tokens_ = {};
    return {};
  }
  void expect(std::string_view word) {
    if (!take(word)) fail();
  }
  bool at_closer() const { return tokens_.empty() || peek().is(")") || peek().is("]") || peek().is("}"); }
  bool at_comprehension() const { return peek().is("for") || peek().is("async"); }
  void descend() {
    if (++depth_ > deepest) fail();
  }

  template <class... Parts>
  static Expression node(Expression::Kind kind, const Token& token, Parts... parts) {
    Expression made{kind, token.line, token.text};
    made.parts.reserve(sizeof...(parts));
    (made.parts.push_back(std::move(parts)), ...);
    return made;
  }

  Expression parse_list() {
    Expression first = parse_item();
    if (at_comprehension()) return parse_comprehension(std::move(first));
    if (!peek().is(",")) return first;
    Expression all = node(sequence, peek(), std::move(first));
    while (take(",") && !at_closer()) all.parts.push_back(parse_item());
    return all;
  }

  Expression parse_item() {
    const Token first = peek();
    const int outer = depth_;
    descend();
    Expression item = take("*") || take("**") ? node(starred, first, parse_operators(bits))
                      : take("lambda")        ? skip_lambda()
                      : take("yield")         ? parse_yield()
                                              : parse_operators(either);
    if (take("if")) {
      Expression condition = parse_operators(either);
      expect("else");
      item = node(conditional, first, std::move(item), std::move(condition), parse_item());
    }
    if (peek().is(":=")) {
      const Token walrus = take();
      item = node(binary, walrus, std::move(item), parse_item());
    }
    depth_ = outer;
    return item;
  }

  Expression skip_lambda() {
    tokens_ = tokens_.subspan(find_outermost(tokens_, ":"));
    expect(":");
    parse_item();
    return {};
  }

  Expression parse_yield() {
    const Token from = peek().is("from") ? take() : Token();
    return at_closer() ? Expression() : node(yield, from, parse_list());
  }

  Expression parse_operators(Precedence least) {
    const int outer = depth_;
    Expression left = parse_operand();
    for (Precedence found = precedence_of(peek()); found >= least; found = precedence_of(peek())) {
      descend();
      Token symbol = take();
      if (symbol.is("not") && take("in")) symbol.text = "not in";
      if (symbol.is("is") && take("not")) symbol.text = "is not";
      left = join_operands(std::move(left), symbol, parse_operators(static_cast<Precedence>(found + 1)));
      if (found == comparison && precedence_of(peek()) == comparison) left = parse_chain(std::move(left));
    }
    depth_ = outer;
    return left;
  }

  static Expression join_operands(Expression left, const Token& symbol, Expression right) {
    return node(binary, symbol, std::move(left), std::move(right));
  }

  // `a < b < c` is no comparison of a truth value with c. Only its first half is kept.
  Expression parse_chain(Expression first) {
    while (precedence_of(peek()) == comparison) {
      take();
      if (!take("in")) take("not");
      parse_operators(bits);
    }
    return join_operands(std::move(first), {.text = "and"}, {});
  }

  Expression parse_operand() {
    const Token first = peek();
    descend();
    if (take("not")) return node(unary, first, parse_operators(negation));
    if (take("-") || take("+") || take("~") || take("await"))
      return node(unary, first, parse_operators(sign));
    Expression value = parse_atom();
    for (Token next = peek(); next.is(".") || next.is("(") || next.is("["); next = peek()) {
      descend();
      take();
      value = next.is(".")   ? node(attribute, take(), std::move(value))
              : next.is("(") ? parse_call(std::move(value), next)
                             : node(subscript, next, std::move(value), parse_index());
    }
    return value;
  }

  Expression parse_atom() {
    const Token token = take();
    if (token.kind == Token::Kind::name) return node(name, token);
    if (token.kind == Token::Kind::number) return node(number, token);
    if (token.kind == Token::Kind::string) {
      if (peek().kind != Token::Kind::string) return node(string, token);
      Expression all = node(joined, token, node(string, token));
      while (peek().kind == Token::Kind::string) all.parts.push_back(node(string, take()));
      return all;
    }
    if (token.is("{")) return parse_braces(token);
    if (token.is(".")) {  // `...` or `.5`
      while (peek().is(".") || peek().kind == Token::Kind::number) take();
      return {};
    }
    if (!token.is("(") && !token.is("[")) return fail();
    const bool empty = at_closer();
    const bool is_one_item = !empty && token.is("[") && is_single_item();
    Expression inner = empty ? node(sequence, token) : parse_list();
    expect(token.is("(") ? ")" : "]");
    return is_one_item && inner.kind != comprehension ? node(sequence, token, std::move(inner))
                                                      : std::move(inner);
  }

  // Whether the bracket that was just opened closes before any comma of its own.
  bool is_single_item() const { return find_outermost(tokens_, ",") == tokens_.size(); }

  Expression parse_braces(const Token& opening) {
    Expression all = node(dictionary, opening);
    while (!at_closer()) {
      all.parts.push_back(parse_item());
      if (take(":"))
        all.parts.push_back(parse_item());
      else
        all.kind = all.parts.back().kind == starred || all.kind == unknown ? unknown : sequence;
      if (at_comprehension()) all = node(unknown, opening, parse_comprehension(std::move(all)));
      if (!take(",")) break;
    }
    expect("}");
    if (all.kind == sequence && contains(all.parts, starred, &Expression::kind)) all.kind = unknown;
    return all;
  }

  Expression parse_comprehension(Expression item) {
    const int outer = depth_;
    descend();
    take("async");
    const Token first = take();
    const size_t in = find_outermost(tokens_, "in");
    ExpressionParser target(tokens_.first(in));
    target.depth_ = depth_;
    tokens_ = tokens_.subspan(in);
    expect("in");
    Expression all =
        node(comprehension, first, std::move(item), target.parse_whole(), parse_operators(either));
    while (take("if")) all.parts.push_back(parse_operators(either));
    // A second `for` runs inside the first.
    if (at_comprehension()) all.parts[0] = node(starred, first, parse_comprehension(std::move(all.parts[0])));
    depth_ = outer;
    return all;
  }

  Expression parse_call(Expression function, const Token& opening) {
    Expression made = node(call, opening, std::move(function));
    while (!at_closer()) {
      if (tokens_.size() > 1 && tokens_[1].is("=")) {
        const Token key = take();
        take();
        made.parts.push_back(node(keyword, key, parse_item()));
      } else {
        made.parts.push_back(parse_item());
      }
      if (at_comprehension()) made.parts.back() = parse_comprehension(std::move(made.parts.back()));
      if (!take(",")) break;
    }
    expect(")");
    return made;
  }

  Expression parse_index() {
    const auto bound = [&] {
      return peek().is(":") || peek().is(",") || at_closer() ? node(omitted, peek()) : parse_item();
    };
    Expression index = bound();
    if (take(":")) index = node(slice, peek(), std::move(index), bound());
    while (take(":") || take(",")) {
      bound();
      index = {};
    }
    expect("]");
    return index;
  }

  Tokens tokens_;
  int depth_ = 0;
  bool failed_ = false;
};

}  // namespace

Expression parse_expression(Tokens tokens) { return ExpressionParser(tokens).parse_whole(); }

size_t find_outermost(Tokens tokens, std::string_view word) {
  int brackets = 0;
  int lambdas = 0;
  for (size_t at = 0; at < tokens.size() && brackets >= 0; ++at) {
    const Token& token = tokens[at];
    if (brackets == 0 && lambdas == 0 && token.is(word)) return at;
    if (token.kind == Token::Kind::name && brackets == 0 && token.is("lambda")) ++lambdas;
    if (token.kind != Token::Kind::symbol) continue;
    const char c = token.text[0];
    if (c == '(' || c == '[' || c == '{') ++brackets;
    if (c == ')' || c == ']' || c == '}') --brackets;
    if (brackets == 0 && lambdas > 0 && token.is(":")) --lambdas;
  }
  return tokens.size();
}

std::vector<Tokens> split_outermost(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const size_t end = find_outermost(tokens, separator);
    parts.push_back(tokens.first(end));
    tokens = tokens.subspan(std::min(end + 1, tokens.size()));
  }
  return parts;
}

}  // namespace wheelaudit::python
