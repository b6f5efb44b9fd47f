#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

namespace {

constexpr int deepest_blocks = 100;  // as in CPython's Parser/lexer/state.h

Tokens without_async(Tokens tokens) {
  return tokens.size() > 1 && tokens[0].is("async") && tokens[1].kind == Token::Kind::name ? tokens.subspan(1)
                                                                                           : tokens;
}

// The kind of block that a line opens. `match` and `case` are keywords only at such a place.
std::optional<Statement::Kind> block_opened_by(Tokens tokens) {
  using enum Statement::Kind;
  static constexpr std::array<std::pair<std::string_view, Statement::Kind>, 7> keywords{{{"if", if_},
                                                                                         {"for", for_},
                                                                                         {"while", while_},
                                                                                         {"try", try_},
                                                                                         {"with", with},
                                                                                         {"def", function},
                                                                                         {"class", class_}}};
  const Token& first = without_async(tokens)[0];
  for (const auto& [keyword, kind] : keywords)
    if (first.is(keyword)) return kind;
  const size_t colon = first.is("match") || first.is("case") ? find_outermost(tokens, ":") : 0;
  const bool is_case = first.is("case") && colon > 1 && colon < tokens.size() && !tokens[1].is("=");
  return is_case || tokens.back().is(":") ? std::optional(other_block) : std::nullopt;
}

std::optional<Statement::Kind> clause_opened_by(const Token& first) {
  using enum Statement::Kind;
  if (first.is("elif")) return if_;
  if (first.is("else")) return else_;
  if (first.is("except")) return except;
  return first.is("finally") ? std::optional(finally) : std::nullopt;
}

// What lies between a bracket at the start and its partner.
Tokens inside_brackets(Tokens tokens, std::string_view closer) {
  return tokens.empty() ? tokens : tokens.subspan(1, find_outermost(tokens.subspan(1), closer));
}

std::vector<Expression> parse_parameters(Tokens header) {
  std::vector<Expression> parameters;
  for (const Tokens item :
       split_outermost(inside_brackets(header.subspan(find_outermost(header, "(")), ")"), ",")) {
    if (item.empty() || item[0].is("/")) continue;
    const bool starred = item[0].kind == Token::Kind::symbol;
    Expression& parameter =
        parameters.emplace_back(starred ? Expression::Kind::starred : Expression::Kind::keyword, item[0].line,
                                item[starred && item.size() > 1 ? 1 : 0].text);
    if (const size_t equals = find_outermost(item, "="); equals < item.size())
      parameter.parts.push_back(parse_expression(item.subspan(equals + 1)));
  }
  return parameters;
}

std::vector<Expression> parse_bases(Tokens header) {
  std::vector<Expression> bases;
  for (const Tokens item :
       split_outermost(inside_brackets(header.subspan(find_outermost(header, "(")), ")"), ","))
    if (!item.empty() && find_outermost(item, "=") == item.size()) bases.push_back(parse_expression(item));
  return bases;
}

std::vector<Expression> parse_with_items(Tokens header) {
  if (!header.empty() && header[0].is("(") && inside_brackets(header, ")").size() + 2 == header.size())
    header = inside_brackets(header, ")");
  std::vector<Expression> parts;
  for (const Tokens item : split_outermost(header, ",")) {
    const size_t as = find_outermost(item, "as");
    parts.push_back(parse_expression(item.first(as)));
    parts.push_back(parse_expression(item.subspan(std::min(as + 1, item.size()))));
  }
  return parts;
}

// None, True and False are among them.
std::vector<Expression> parse_captures(Tokens pattern) {
  std::vector<Expression> names;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const bool is_whole = (at == 0 || !pattern[at - 1].is(".")) &&
                          (at + 1 == pattern.size() || !mentions("(.=", pattern[at + 1].text));
    if (pattern[at].kind == Token::Kind::name && is_whole)
      names.push_back({Expression::Kind::name, pattern[at].line, pattern[at].text});
  }
  return names;
}

// `header` lies between the keyword and the colon.
void parse_header(Tokens header, Statement& statement) {
  using enum Statement::Kind;
  std::vector<Expression>& expressions = statement.expressions;
  if (statement.kind == if_ || statement.kind == while_) {
    expressions.push_back(parse_expression(header));
  } else if (statement.kind == for_) {
    const size_t in = find_outermost(header, "in");
    expressions.push_back(parse_expression(header.first(in)));
    expressions.push_back(parse_expression(header.subspan(std::min(in + 1, header.size()))));
  } else if (statement.kind == except && !header.empty()) {
    if (header[0].is("*")) header = header.subspan(1);
    const size_t as = find_outermost(header, "as");
    expressions.push_back(parse_expression(header.first(as)));
    if (as < header.size()) statement.name = header.back().text;
  } else if (statement.kind == with) {
    expressions = parse_with_items(header);
  } else if (statement.kind == class_ && !header.empty()) {
    statement.name = header[0].text;
    expressions = parse_bases(header);
  } else if (statement.kind == function && !header.empty()) {
    statement.function.name = header[0].text;
  }
}

// `tokens` follow the name `modules`.
bool adds_to_modules(Tokens tokens) {
  if (tokens.size() < 2) return false;
  if (!tokens[0].is("[")) return tokens[0].is(".") && (tokens[1].is("setdefault") || tokens[1].is("update"));
  const size_t after = inside_brackets(tokens, "]").size() + 2;
  return after < tokens.size() && tokens[after].is("=");
}

// Whether `note_tokens` has to see a line with the word. Most differ in their first letter.
bool may_be_notable(std::string_view word) {
  switch (word[0]) {
    case 'i':
      return word.starts_with("import");
    case '_':
      return word == "__import__";
    case 'y':
      return word == "yield";
    case 'g':
      return word == "global";
    case 'e':
      return word == "except";
    case 's':
      return word == "suppress";
    case 'm':
      return word == "meta_path" || word == "modules";
    default:
      return is_library_opener(word);
  }
}

void note_tokens(Tokens tokens, FunctionText& function) {
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token.kind != Token::Kind::name || token.text.size() < 4) continue;
    if (token.is("import") || token.is("import_module") || token.is("__import__")) function.imports = true;
    if (token.is("global")) function.sets_globals = true;
    if (token.is("yield")) function.yields = true;
    if (token.is("return")) function.returns = true;
    if (token.is("except") || token.is("suppress")) function.catches = true;
    if (is_library_opener(token.text)) function.opens_libraries = true;
    if (token.is("meta_path") || (token.is("modules") && adds_to_modules(tokens.subspan(at + 1))))
      function.hooks_imports = true;
  }
}

}  // namespace

// It is asked of every name. In a large unit, GCC would leave each comparison a call.
[[gnu::flatten]] bool is_library_opener(std::string_view name) {
  return name == "CDLL" || name == "PyDLL" || name == "LoadLibrary" || name == "dlopen" ||
         name == "load_library" || name == "load_op_library" || is_windows_opener(name);
}

bool is_windows_opener(std::string_view name) {
  return name == "WinDLL" || name == "OleDLL" || name == "LoadLibraryW" || name == "LoadLibraryExW" ||
         is_folder_adder(name);
}

bool is_folder_adder(std::string_view name) {
  return name == "add_dll_directory" || name == "AddDllDirectory" || name == "SetDllDirectoryW";
}

Parser::Parser(std::string_view source, int first_line) : source_(source), tokenizer_(source, first_line) {
  advance();
}

void Parser::advance() { has_line_ = tokenizer_.read(line_); }

void Parser::fail(std::string_view reason) const {
  throw Malformed(has_line_ ? fmt::format("line {}: {}", line_.tokens[0].line, reason) : std::string(reason));
}

std::vector<Statement> Parser::read() {
  std::vector<Statement> statements;
  while (has_line_ && statements.empty()) {
    if (line_.indent > 0) fail("the indentation fits no block");
    read_statement(statements);
  }
  return statements;
}

Statement Parser::parse_function(const FunctionText& text) {
  Parser parser(text.source, text.line);
  parser.evaluates_annotations_ = false;
  std::vector<Expression> parameters = parse_parameters(parser.line_.tokens);
  Statement function = parser.read_clause(Statement::Kind::other_block);
  function.expressions = std::move(parameters);
  return function;
}

void Parser::read_statement(std::vector<Statement>& out) {
  using enum Statement::Kind;
  const int indent = line_.indent;
  if (clause_opened_by(line_.tokens[0])) fail("the clause belongs to no statement");
  const auto kind = block_opened_by(line_.tokens);
  if (!kind || line_.is_cut) {
    if (line_.tokens.size() > 3 && line_.tokens[1].is("__future__") &&
        contains(line_.tokens, "annotations", &Token::text))
      evaluates_annotations_ = false;
    parse_simple_statements(line_.tokens, out, evaluates_annotations_);
    advance();
    return;
  }
  Statement statement = read_clause(*kind);
  const bool takes_clauses = kind == if_ || kind == for_ || kind == while_ || kind == try_;
  while (takes_clauses && has_line_ && line_.indent == indent) {
    const auto clause = clause_opened_by(line_.tokens[0]);
    if (!clause) break;
    statement.clauses.push_back(read_clause(*clause));
  }
  out.push_back(std::move(statement));
}

Statement Parser::read_clause(Statement::Kind kind) {
  const Tokens tokens = without_async(line_.tokens);
  const size_t colon = find_outermost(tokens, ":");
  if (colon == 0 || colon == tokens.size()) fail("a block's header makes no sense");
  Statement statement{.kind = kind, .line = line_.tokens[0].line};
  parse_header(tokens.subspan(1, colon - 1), statement);
  if (tokens[0].is("case")) {
    const Tokens header = tokens.subspan(1, colon - 1);
    statement.expressions = parse_captures(header.first(find_outermost(header, "if")));
  }
  if (kind == Statement::Kind::function) {
    read_signature(tokens.first(colon), statement);
    skip_function(statement.function);
  } else {
    read_body(tokens.subspan(colon + 1), statement.body);
  }
  return statement;
}

// Defaults and annotations are evaluated as the function is defined. Most are constants or built-in types.
void Parser::read_signature(Tokens header, Statement& function) const {
  const auto may_fail = [](Tokens code, bool is_annotation) {
    if (code.size() != 1) return has_dot(code);
    const std::string_view name = code[0].text;
    return code[0].kind == Token::Kind::name && name != "None" && name != "True" && name != "False" &&
           (!is_annotation || name[0] <= 'Z');
  };
  const auto add_annotation = [&](Tokens code) {
    if (evaluates_annotations_ && may_fail(code, true))
      function.body.push_back({.kind = Statement::Kind::annotation,
                               .line = code[0].line,
                               .expressions = {parse_expression(code)}});
  };
  header = header.subspan(find_outermost(header, "("));
  Tokens parameters = inside_brackets(header, ")");
  add_annotation(header.subspan(std::min(header.size(), parameters.size() + 3)));
  while (!parameters.empty()) {
    const Tokens item = parameters.first(find_outermost(parameters, ","));
    parameters = parameters.subspan(std::min(parameters.size(), item.size() + 1));
    if (item.size() < 3) continue;
    const size_t equals = find_outermost(item, "=");
    if (item[1].is(":")) add_annotation(item.subspan(2, std::max<size_t>(equals, 2) - 2));
    if (equals < item.size() && may_fail(item.subspan(equals + 1), false))
      function.expressions.push_back(parse_expression(item.subspan(equals + 1)));
  }
}

void Parser::read_body(Tokens same_line, std::vector<Statement>& out) {
  const int header = line_.indent;
  const bool is_one_line = !same_line.empty();
  parse_simple_statements(same_line, out, evaluates_annotations_);
  advance();
  if (is_one_line) return;
  if (!continues_block(header)) fail("a block is empty");
  if (++depth_ > deepest_blocks) fail("blocks are nested too deeply");
  for (const int indent = line_.indent; continues_block(header); read_statement(out))
    if (line_.indent != indent) fail("the indentation fits no block");
  --depth_;
}

void Parser::skip_function(FunctionText& function) {
  const int header = line_.indent;
  const char* start = line_.start;
  function.line = line_.tokens[0].line;
  function.is_async = line_.tokens[0].is("async");
  note_tokens(without_async(line_.tokens).subspan(2), function);
  while (true) {
    if (tokenizer_.pass_over_lines(header, may_be_notable)) function.returns = true;
    advance();
    if (!continues_block(header)) break;
    note_tokens(line_.tokens, function);
  }
  function.source = {start, has_line_ ? line_.start : source_.data() + source_.size()};
}

}  // namespace wheelaudit::python
