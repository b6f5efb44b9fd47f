#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

namespace {

std::string dotted_name(Tokens tokens) {
  std::string name;
  for (const Token& token : tokens) name += token.text;
  return name;
}

// Names with a dot between each two, or a star.
bool can_be_imported(Tokens tokens) {
  for (size_t at = 0; at < tokens.size(); ++at)
    if (at % 2 == 0 ? tokens[at].kind != Token::Kind::name : !tokens[at].is("."))
      return tokens.size() == 1 && tokens[0].is("*");
  return tokens.size() % 2 == 1;
}

std::vector<ImportedName> imported_names(Tokens tokens) {
  if (tokens.size() >= 2 && tokens.front().is("(")) tokens = tokens.subspan(1, tokens.size() - 2);
  std::vector<ImportedName> names;
  for (const Tokens item : split_outermost(tokens, ",")) {
    const size_t as = find_outermost(item, "as");
    if (item.empty()) continue;
    if (!can_be_imported(item.first(as)))
      throw Malformed(fmt::format("line {}: no name to import", item[0].line));
    names.push_back({dotted_name(item.first(as)), as < item.size() ? item.back().text : ""});
  }
  return names;
}

bool is_augmentation(const Token& token) {
  const std::string_view text = token.text;
  return token.kind == Token::Kind::symbol && text.size() > 1 && text.back() == '=' && text != "==" &&
         text != "!=" && text != "<=" && text != ">=" && text != ":=";
}

void parse_assignment(Tokens tokens, Statement& statement) {
  std::vector<Tokens> parts = split_outermost(tokens, "=");
  const size_t colon = parts.empty() ? 0 : find_outermost(parts[0], ":");
  if (parts.size() == 1 && colon < parts[0].size()) return;  // it is only annotated
  if (parts.size() > 1) {
    statement.kind = Statement::Kind::assignment;
    parts[0] = parts[0].first(colon);
  } else if (const auto symbol = std::ranges::find_if(tokens, is_augmentation); symbol != tokens.end()) {
    statement.kind = Statement::Kind::augmentation;
    statement.name = symbol->text.substr(0, symbol->text.size() - 1);
    parts = {{tokens.begin(), symbol}, {symbol + 1, tokens.end()}};
  }
  for (const Tokens part : parts) statement.expressions.push_back(parse_expression(part));
}

// The arguments of a call are long and seldom tell anything.
Expression parse_decorator(Tokens tokens) {
  const size_t opening = find_outermost(tokens, "(");
  if (has_dot(tokens.subspan(opening))) return parse_expression(tokens);
  Expression named = parse_expression(tokens.first(opening));
  if (opening == tokens.size()) return named;
  return {.kind = Expression::Kind::call, .parts = {std::move(named)}};
}

Statement parse_simple_statement(Tokens tokens) {
  using enum Statement::Kind;
  const bool is_lazy =
      tokens.size() > 2 && tokens[0].is("lazy") && (tokens[1].is("import") || tokens[1].is("from"));
  tokens = tokens.subspan(is_lazy ? 1 : 0);
  const Token& first = tokens.front();
  const Tokens rest = tokens.subspan(1);
  Statement statement{.is_lazy = is_lazy, .line = first.line};
  if (first.is("import")) {
    statement.kind = import;
    statement.imported = imported_names(rest);
  } else if (const size_t keyword = first.is("from") ? find_outermost(rest, "import") : rest.size();
             keyword < rest.size()) {
    statement.kind = import_from;
    statement.name = dotted_name(rest.first(keyword));
    statement.imported = imported_names(rest.subspan(keyword + 1));
  } else if (first.is("global") || first.is("nonlocal") || first.is("del")) {
    statement.kind = first.is("del") ? del : global;
    for (const Tokens name : split_outermost(rest, ","))
      statement.expressions.push_back(parse_expression(name));
  } else if (first.is("return") || first.is("raise")) {
    statement.kind = first.is("return") ? return_ : raise;
    if (!rest.empty())
      statement.expressions.push_back(parse_expression(rest.first(find_outermost(rest, "from"))));
  } else if (first.is("break") || first.is("continue")) {
    statement.kind = first.is("break") ? break_ : continue_;
  } else if (first.is("assert")) {
    statement.kind = assert_;
    statement.expressions.push_back(parse_expression(rest.first(find_outermost(rest, ","))));
  } else if (first.is("type") && rest.size() > 2 && rest[0].kind == Token::Kind::name &&
             (rest[1].is("=") || rest[1].is("["))) {
    statement.kind = assignment;
    statement.expressions = {parse_expression(rest.first(1)), {}};
  } else if (first.is("@")) {
    const bool uses_operator = std::ranges::any_of(rest, is_operator_user, &Token::text);
    statement.kind = uses_operator ? expression : decorator;
    statement.expressions.push_back(uses_operator ? parse_expression(rest) : parse_decorator(rest));
  } else if (!first.is("pass")) {
    parse_assignment(tokens, statement);
  }
  return statement;
}

}  // namespace

void parse_simple_statements(Tokens tokens, std::vector<Statement>& out, bool keeps_annotations) {
  for (const Tokens statement : split_outermost(tokens, ";")) {
    if (!statement.empty()) out.push_back(parse_simple_statement(statement));
    if (!keeps_annotations || statement.size() < 3 || statement[0].kind != Token::Kind::name ||
        !statement[1].is(":"))
      continue;
    if (const Tokens type = statement.first(find_outermost(statement, "=")).subspan(2); has_dot(type))
      out.push_back({.kind = Statement::Kind::annotation,
                     .line = type[0].line,
                     .expressions = {parse_expression(type)}});
  }
}

}  // namespace wheelaudit::python
