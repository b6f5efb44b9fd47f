#include "python/names/tricks.hpp"

#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

namespace {

[[gnu::always_inline, gnu::flatten]] inline bool is_any_of(const Token& token,
                                                           std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.is(word); });
}

bool is_string(const Token& token) { return token.kind == Token::Kind::string; }

// The names in a list of plain strings.
std::optional<Strings> strings_in(Tokens tokens) {
  Strings strings;
  for (const Token& token : tokens)
    if (is_string(token) && !StringLiteral(token.text).is_formatted)
      strings.emplace_back(StringLiteral(token.text).body);
    else if (token.kind != Token::Kind::symbol || !mentions("()[]{},:", token.text))
      return std::nullopt;
  return strings;
}

class TrickReader {
 public:
  TrickReader(std::string_view module, Tricks& out) : module_(module), out_(out) {}

  void read(std::string_view source) {
    Tokenizer tokenizer(source);
    for (LogicalLine line; tokenizer.read(line);) {
      line_ = line.tokens;
      std::erase_if(blocks_, [&](const Block& block) { return block.indent >= line.indent; });
      if (is_any_of(line_[0], {"from", "import"})) {
        read_imports();
        continue;
      }
      open_block(line.indent);
      for (at_ = 0; at_ < line_.size(); ++at_) is_string(line_[at_]) ? read_string() : read_word();
    }
    if (out_.has_reaching_method && out_.sets_any_attribute) out_.makes_any_name = true;
    if (imports_by_name_ && out_.sets_any_attribute) out_.has_reaching_function = true;
    out_.writes_past_its_caller = writes_into_frame_ && climbs_frames_;
    out_.has_only_old_finder = has_old_finder_ && !has_new_finder_;
    if (hooks_imports_)
      for (const std::string_view word : quoted_words_) out_.quoted_words.emplace(word);
  }

 private:
  struct Block {
    int indent;
    std::string_view keyword;
    std::string_view name;
    std::optional<Strings> items;  // of a loop over plain strings
  };

  // The token that lies so far from the current one.
  const Token& token(std::ptrdiff_t offset) const {
    static const Token none;
    const size_t place = at_ + static_cast<size_t>(offset);
    return place < line_.size() ? line_[place] : none;
  }
  Tokens from(size_t offset) const { return line_.subspan(std::min(at_ + offset, line_.size())); }
  static Tokens up_to(Tokens tokens, std::string_view word) {
    return tokens.first(find_outermost(tokens, word));
  }

  // The outermost one.
  const Block* function() const {
    const auto found = std::ranges::find(blocks_, "def", &Block::keyword);
    return found == blocks_.end() ? nullptr : &*found;
  }

  void open_block(int indent) {
    at_ = line_[0].is("async") ? 1 : 0;
    if (std::exchange(is_after_decorator_, line_[0].is("@")) && !is_after_decorator_ && blocks_.empty())
      out_.decorated.emplace(token(1).text);
    if (token(0).is("class")) out_.classes.emplace(token(1).text);
    if (is_any_of(token(0), {"def", "class"})) blocks_.push_back({indent, token(0).text, token(1).text});
    if (token(0).is("for") && token(2).is("in"))
      blocks_.push_back({indent, token(0).text, token(1).text, strings_in(up_to(from(3), ":"))});
  }

  void read_imports() {
    std::vector<Statement> statements;
    parse_simple_statements(line_, statements);
    for (const Statement& statement : statements) {
      const std::string& from = statement.name;
      for (const auto& [name, alias] : statement.imported) {
        const std::string bound(alias.empty() ? before(name, ".") : alias);
        out_.origins[bound] = !from.empty()
                                  ? fmt::format("{}{}{}", from, from.ends_with('.') ? "" : ".", name)
                              : alias.empty() ? bound
                                              : name;
      }
    }
  }

  // The dotted name that ends before a place.
  std::string name_before(size_t end) const {
    size_t start = end - 1;
    while (start >= 2 && line_[start - 1].is(".") && line_[start - 2].kind == Token::Kind::name) start -= 2;
    return join(transformed(line_.subspan(start, end - start),
                            [](const Token& each) { return std::string(each.text); }),
                "");
  }

  // At the last word of a callee or a decorator.
  void read_call() {
    const std::string callee = name_before(at_ + 1);
    const bool is_statement = static_cast<size_t>(std::ranges::count(callee, '.')) * 2 == at_;
    out_.calls.insert({callee, false, is_statement});
  }

  // `__name__` is an argument of the call whose bracket is the nearest open one.
  void read_passing_of_name() {
    int depth = 0;
    for (size_t at = at_ - 1; at >= 1 && at_ - at < most_tokens_searched; --at) {
      if (line_[at].kind != Token::Kind::symbol) continue;
      depth += static_cast<int>(mentions(")]}", line_[at].text)) -
               static_cast<int>(mentions("([{", line_[at].text));
      if (depth >= 0) continue;
      if (line_[at].is("(") && line_[at - 1].kind == Token::Kind::name)
        out_.calls.insert({name_before(at), true});
      return;
    }
  }

  void read_string() {
    constexpr size_t longest_quoted_name = 128;
    if (token(0).text.size() > longest_quoted_name) return;
    const std::string_view text = StringLiteral(token(0).text).body;
    const std::string_view last = text.substr(text.rfind('.') + 1);
    if (!is_identifier(last)) return;
    quoted_words_.push_back(last);
    if (last == text && text.starts_with('_')) out_.private_words.emplace(text);
  }

  void read_word() {
    const Token& word = token(0);
    if (word.kind != Token::Kind::name) return;
    const bool is_attribute = token(-1).is(".");
    const bool is_in_function = function() != nullptr;
    if (word.text.starts_with('_') && !out_.private_words.contains(word.text))
      out_.private_words.emplace(word.text);
    if (!is_in_function && !token(-1).is("class") &&
        (token(1).is("(") || (line_[0].is("@") && at_ + 1 == line_.size())))
      read_call();
    if (!is_in_function && line_[0].is("class") && at_ > 2 && is_any_of(token(1), {",", ")"}))
      out_.bases.insert(name_before(at_ + 1));
    if (word.is("vars") && token(3).is(")") && is_changed(3)) note_filling(token(2).text);
    if (!is_attribute) read_change_of(word, is_in_function);
    if (word.is("global"))
      for (const Token& name : up_to(from(1), ";")) out_.made_names.emplace(name.text);
    const bool gives_own_names =
        word.is("globals") || (!is_in_function && is_any_of(word, {"locals", "vars"}));
    if (gives_own_names && token(1).is("(") && token(2).is(")")) read_use_of_globals();
    if ((is_any_of(word, {"exec", "exec_", "execfile"}) && token(1).is("(") && !is_in_function) ||
        is_any_of(word, {"global_enum", "_convert_", "export_to"}))
      out_.makes_any_name = true;
    if (word.is("modules") && is_attribute && mentions(token(-2).text, "sys")) read_use_of_sys_modules();
    read_use_of_frames(word);
    if (is_any_of(word, {"import_module", "__import__"})) {
      imports_by_name_ = true;
      if (token(2).is("__name__") && is_any_of(token(3), {")", ","})) out_.makes_any_name = true;
    }
    if (word.is("setattr") && token(1).is("(")) read_setattr();
    if (is_any_of(word, {"__name__", "__package__"}) && !is_attribute && !is_in_function &&
        is_any_of(token(-1), {"(", ",", "="}) && is_any_of(token(1), {")", ","}))
      read_passing_of_name();
    if (word.is("declare_namespace") || (word.is("__path__") && is_changed())) out_.changes_path = true;
    if (word.is("__all__") && is_in_function && is_changed()) out_.changes_exports = true;
    hooks_imports_ = hooks_imports_ || is_any_of(word, {"meta_path", "modules", "__import__"});
    has_old_finder_ = has_old_finder_ || (word.is("find_module") && token(-1).is("def"));
    has_new_finder_ = has_new_finder_ || word.is("find_spec");
  }

  // Whether the word that lies so far ahead is assigned to, or has something put into it.
  bool is_changed(std::ptrdiff_t ahead = 0) const {
    const Token& next = token(ahead + 1);
    Tokens rest = from(static_cast<size_t>(ahead) + 1);
    rest = rest.first(std::min(rest.size(), most_tokens_searched));
    if (is_any_of(next, {"[", ":"})) return find_outermost(rest, "=") < rest.size();
    return is_any_of(next, {"=", "+=", "|="}) ||
           (next.is(".") &&
            is_any_of(token(ahead + 2), {"add", "append", "extend", "insert", "setdefault", "update"}));
  }

  // As in `table[key] = value`, `module.name = value` and `module.__dict__.update(names)`.
  void read_change_of(const Token& word, bool is_in_function) {
    if (is_in_function && !token(1).is("=") && is_changed()) out_.changed_tables.emplace(word.text);
    const bool is_annotation = token(-1).is(":") &&
                               !is_any_of(token(-2), {"else", "except", "finally", "try"}) &&
                               is_any_of(token(-3), {"", "(", ",", "."});
    if (!token(1).is(".") || is_annotation || !out_.origins.contains(word.text)) return;
    std::ptrdiff_t last = 2;
    while (token(last + 1).is(".") && !token(last).is("__dict__")) last += 2;
    if (token(last).is("__dict__") && (is_changed(last) || is_any_of(token(last + 1), {")", ",", ""})))
      note_filling(token(last - 2).text);
    else if (token(last + 1).is("="))
      out_.set_attributes.emplace(token(last).text);
  }

  void read_use_of_frames(const Token& word) {
    if (is_any_of(word, {"f_globals", "f_locals", "__globals__", "getmodule"})) note_reaching(true);
    if (word.is("f_globals") && (is_changed() || token(1).text.empty())) writes_into_frame_ = true;
    if ((word.is("_getframe") && !is_any_of(token(2), {")", "0", "1"})) ||
        (word.is("f_back") && token(2).is("f_back")) || (word.is("stack") && token(-2).is("inspect")))
      climbs_frames_ = true;
  }

  void read_setattr() {
    const Tokens object = up_to(from(2), ",");
    const Token& name = token(static_cast<std::ptrdiff_t>(object.size()) + 3);
    if (object.empty() || is_any_of(object[0], {"self", "cls"})) return;
    if (contains(object, "modules", &Token::text) || contains(object, "import_module", &Token::text))
      out_.fills_modules_by_name = true;
    if (is_string(name) && token(static_cast<std::ptrdiff_t>(object.size()) + 4).is(",") &&
        !StringLiteral(name.text).is_formatted)
      out_.set_attributes.emplace(StringLiteral(name.text).body);
    else
      note_filling(object.back().text);
  }

  void note_filling(std::string_view object) {
    const std::string* origin = find_in(out_.origins, object);
    const std::string_view name =
        origin != nullptr ? std::string_view(*origin).substr(origin->rfind('.') + 1) : object;
    out_.sets_any_attribute = true;
    out_.filled_modules.emplace(name);
    if (name == module_.substr(module_.rfind('.') + 1)) out_.makes_any_name = true;
  }

  void read_use_of_globals() {
    const bool is_only_read =
        (token(3).is(".") && is_any_of(token(4), {"copy", "get", "items", "keys", "pop", "values"})) ||
        is_any_of(token(-1), {"in", "%", "**", "*", "del"}) ||
        (token(-1).is("(") &&
         is_any_of(token(-2), {"dict", "frozenset", "len", "list", "set", "sorted", "tuple"})) ||
        std::ranges::any_of(line_.first(std::min(at_, most_tokens_searched)),
                            [](const Token& each) { return is_any_of(each, {"__import__", "eval"}); });
    // What `__getattr__` stores there, it has given already.
    if (is_only_read ||
        (function() == blocks_.data() && !blocks_.empty() && blocks_[0].name == "__getattr__"))
      return;
    const Tokens key = token(3).is("[") ? up_to(from(4), "]") : Tokens();
    if (!key.empty() && !token(static_cast<std::ptrdiff_t>(key.size()) + 5).is("=")) return;
    std::optional<Strings> names = key.size() == 1 ? strings_in(key) : std::nullopt;
    for (const Block& block : blocks_)
      if (key.size() == 1 && block.keyword == "for" && key[0].is(block.name)) names = block.items;
    if (names) out_.made_names.insert(names->begin(), names->end());
    out_.makes_any_name = out_.makes_any_name || !names;
  }

  // A plain string shows which module it is.
  void read_use_of_sys_modules() {
    const std::ptrdiff_t key = token(1).is("[")                                                 ? 2
                               : token(1).is(".") && is_any_of(token(2), {"get", "setdefault"}) ? 4
                                                                                                : 0;
    const bool is_other = is_string(token(key)) && is_any_of(token(key + 1), {"]", ")", ","}) &&
                          StringLiteral(token(key).text).body != module_ &&
                          !StringLiteral(token(key).text).is_formatted;
    // A function that only looks at whichever module it is asked about makes no name here.
    const bool may_be_own = function() == nullptr || is_string(token(key)) ||
                            !is_any_of(token(key + 1), {"]", ")", ","}) || token(key).text.starts_with("__");
    if (key != 0 && !is_other) note_reaching(may_be_own);
    if (key == 2 && is_other && !token(key + 2).is("=") &&
        (!token(key + 2).is(".") || token(key + 3).is("__dict__") || token(key + 4).is("="))) {
      const std::string_view other = StringLiteral(token(key).text).body;
      out_.filled_modules.emplace(other.substr(other.rfind('.') + 1));
    }
  }

  void note_reaching(bool may_be_own) {
    out_.makes_any_name = out_.makes_any_name || may_be_own;
    out_.has_reaching_method = true;
    if (blocks_.empty() || blocks_[0].keyword != "class")
      out_.has_reaching_function = true;
    else if (const Block* method = function();
             method == nullptr || method->name == "__init__" || method->name == "__new__")
      out_.reaching_classes.emplace(blocks_[0].name);
  }

  static constexpr size_t most_tokens_searched = 256;

  std::string_view module_;
  Tricks& out_;
  std::vector<Block> blocks_;
  std::vector<std::string_view> quoted_words_;
  Tokens line_;
  size_t at_ = 0;
  bool is_after_decorator_ = false;
  bool imports_by_name_ = false;
  bool writes_into_frame_ = false;
  bool climbs_frames_ = false;
  bool hooks_imports_ = false;
  bool has_old_finder_ = false;
  bool has_new_finder_ = false;
};

}  // namespace

Tricks Tricks::of(std::optional<std::string> source, std::string_view module) {
  Tricks all{.makes_any_name = true, .changes_path = true, .has_reaching_function = true};
  try {
    Tricks tricks;
    if (source) TrickReader(module, tricks).read(*source);
    return source ? tricks : all;
  } catch (const Malformed&) {
    return all;
  }
}

}  // namespace wheelaudit::python
