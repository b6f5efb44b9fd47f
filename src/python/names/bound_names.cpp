#include "python/names/bound_names.hpp"

#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

std::uint32_t hash_of_name(std::string_view name) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name));
}

}  // namespace

class BoundNames::Collector {
 public:
  Collector(ModuleIndex& modules, const Module& module, BoundNames& out)
      : modules_(modules), module_(module), out_(out) {}

  void collect(std::span<const Statement> statements) {
    for (const Statement& statement : statements) {
      collect_own(statement);
      if (statement.kind == Statement::Kind::class_) continue;
      const bool is_unrun =
          statement.kind == Statement::Kind::if_ && statement.expressions[0].text == "TYPE_CHECKING";
      const bool outer = std::exchange(is_for_type_checkers_, is_for_type_checkers_ || is_unrun);
      collect(statement.body);
      is_for_type_checkers_ = outer;
      collect(statement.clauses);
    }
  }

 private:
  void bind(std::string_view name, int line, How how = How::defined) {
    if (name == "__all__") out_.has_plain_list_ = Answer::no;
    out_.names_.push_back({hash_of_name(name), line, is_for_type_checkers_ ? How::for_type_checkers : how});
  }

  void bind_target(const Expression& target) {
    if (target.kind == Expression::Kind::name) bind(target.text, target.line);
    if (target.kind == Expression::Kind::sequence || target.kind == Expression::Kind::starred)
      for (const Expression& part : target.parts) bind_target(part);
  }

  void bind_inline(const Expression& expression) {
    if (expression.kind == Expression::Kind::binary && expression.text == ":=")
      bind_target(expression.parts[0]);
    if (expression.kind == Expression::Kind::name && expression.text == "__all__")
      out_.has_plain_list_ = Answer::no;
    for (const Expression& part : expression.parts) bind_inline(part);
  }

  // False unless it gives `__all__` a list of plain strings.
  bool take_list(const Statement& statement) {
    const std::vector<Expression>& parts = statement.expressions;
    const auto is_string = [](const Expression& item) { return item.kind == Expression::Kind::string; };
    if (parts.size() != 2 || parts[0].text != "__all__" || parts[1].kind != Expression::Kind::sequence ||
        parts[1].parts.empty() || !std::ranges::all_of(parts[1].parts, is_string))
      return false;
    out_.names_.push_back({hash_of_name("__all__"), statement.line, How::defined});
    for (const Expression& item : parts[1].parts)
      out_.listed_.push_back(hash_of_name(StringLiteral(item.text).body));
    if (out_.has_plain_list_ == Answer::unknown) out_.has_plain_list_ = Answer::yes;
    return true;
  }

  void collect_own(const Statement& statement) {
    using enum Statement::Kind;
    const std::vector<Expression>& parts = statement.expressions;
    if (statement.is_import()) return collect_import(statement);
    if (statement.kind == assignment && take_list(statement)) return;
    for (const Expression& part : parts) bind_inline(part);
    if (statement.kind == assignment || statement.kind == other_block)
      for (const Expression& target :
           std::span(parts).first(parts.size() - (statement.kind == assignment ? 1 : 0)))
        bind_target(target);
    if (statement.kind == for_ || statement.kind == with)
      for (size_t at = statement.kind == with ? 1 : 0; at < parts.size(); at += 2) bind_target(parts[at]);
    if (statement.kind == function) bind(statement.function.name, statement.line);
    if (statement.kind == class_) bind(statement.name, statement.line);
  }

  void collect_import(const Statement& statement) {
    const auto [deepest, absent] = modules_.look_up(statement.name, &module_);
    const Module* origin = absent.empty() ? deepest : nullptr;
    for (const auto& [name, alias] : statement.imported) {
      const bool keeps_name = alias.empty() || alias == name;
      if (name == "*" && is_for_type_checkers_) continue;
      if (name == "*")
        out_.stars_.push_back({origin, statement.name});
      else if (origin != &module_ || !keeps_name)
        bind(alias.empty() ? before(name, ".") : alias, statement.line,
             origin != nullptr && origin == module_.parent && keeps_name ? How::from_own_package
                                                                         : How::imported);
    }
  }

  ModuleIndex& modules_;
  const Module& module_;
  BoundNames& out_;
  bool is_for_type_checkers_ = false;
};

BoundNames::BoundNames(ModuleIndex& modules, const Module& module, const Script* script)
    : is_unread_(script == nullptr) {
  Collector collector(modules, module, *this);
  try {
    if (script != nullptr)
      script->for_each_statement([&](std::span<const Statement> each) { collector.collect(each); });
  } catch (const Malformed&) {
    is_unread_ = true;
  }
  std::ranges::sort(names_, {}, [](const Name& name) { return std::pair(name.hash, name.first_line); });
  std::vector<Name> merged;
  for (const Name& name : names_)
    if (merged.empty() || merged.back().hash != name.hash)
      merged.push_back(name);
    else
      merged.back().how = std::max(merged.back().how, name.how);
  names_ = std::move(merged);
  std::ranges::sort(listed_);
}

BoundNames::Name BoundNames::find(std::string_view name) const {
  const std::uint32_t hash = hash_of_name(name);
  const auto found = std::ranges::lower_bound(names_, hash, {}, &Name::hash);
  return found != names_.end() && found->hash == hash ? *found : Name();
}

Answer BoundNames::lists(std::string_view name) const {
  return has_plain_list_ == Answer::yes ? answer_of(std::ranges::binary_search(listed_, hash_of_name(name)))
                                        : Answer::unknown;
}

}  // namespace wheelaudit::python
