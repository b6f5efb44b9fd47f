#include "wheelaudit/python/package_names.hpp"

#include "python/binary_strings.hpp"
#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

namespace {

class NameCollector {
 public:
  NameCollector(ModuleIndex& modules, const Module& module, PackageNames::Names& names)
      : modules_(modules), module_(module), names_(names) {}

  void collect(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) {
      collect(statement);
      if (statement.kind == Statement::Kind::class_) continue;
      collect(statement.body);
      collect(statement.clauses);
    }
  }

 private:
  void bind(std::string_view name, int line) { names_.first_lines.emplace(name, line); }

  void bind_target(const Expression& target) {
    if (target.kind == Expression::Kind::name) bind(target.text, target.line);
    if (target.kind == Expression::Kind::sequence || target.kind == Expression::Kind::starred)
      for (const Expression& part : target.parts) bind_target(part);
  }

  void bind_inline(const Expression& expression) {
    if (expression.kind == Expression::Kind::binary && expression.text == ":=")
      bind_target(expression.parts[0]);
    for (const Expression& part : expression.parts) bind_inline(part);
  }

  void collect(const Statement& statement) {
    using enum Statement::Kind;
    const std::vector<Expression>& parts = statement.expressions;
    for (const Expression& part : parts) bind_inline(part);
    if (statement.kind == assignment)
      for (const Expression& target : std::span(parts).first(parts.size() - 1)) bind_target(target);
    if (statement.kind == for_ || statement.kind == with)
      for (size_t at = statement.kind == with ? 1 : 0; at < parts.size(); at += 2) bind_target(parts[at]);
    if (statement.kind == function) bind(statement.function.name, statement.line);
    if (statement.kind == class_) bind(statement.name, statement.line);

    const bool is_from_itself = statement.kind == import_from && leads_to(statement.name, &module_);
    for (const auto& [name, alias] : statement.imported) {
      if (name == "*")
        names_.star_imports.push_back(statement.name);
      else if (!is_from_itself || (!alias.empty() && alias != name))
        bind(alias.empty() ? before(name, ".") : alias, statement.line);
      if (statement.kind == import_from && alias.empty() && leads_to(statement.name, module_.parent))
        names_.from_own_package.push_back(name);
    }
  }

  bool leads_to(const std::string& name, const Module* target) const {
    const auto [module, absent] = modules_.look_up(name, &module_);
    return module == target && absent.empty();
  }

  ModuleIndex& modules_;
  const Module& module_;
  PackageNames::Names& names_;
};

constexpr size_t most_names_held = 500'000;
constexpr std::array<std::string_view, 10> ways_to_make_names{
    "__getattr__", "global", "globals", "locals",   "vars",
    "setattr",     "exec",   "modules", "__dict__", "lazy_loader"};

// `rest` follows the name `__path__`.
bool changes_list(Tokens rest) {
  if (rest.empty()) return false;
  return rest[0].is("[") || rest[0].is(":") ? find_outermost(rest, "=") < rest.size()
                                            : rest[0].is("=") || rest[0].is("+=") || rest[0].is(".");
}

// False if the module's source cannot be had, or is not Python.
template <class Reader>
bool read_with(const Tree& tree, const Module& module, Reader reader) {
  const std::optional<std::string> source =
      module.source != nullptr ? tree.read_source(*module.source) : std::nullopt;
  try {
    if (source) reader(*source);
    return source.has_value();
  } catch (const Malformed&) {
    return false;
  }
}

void read_tricks(std::string_view source, PackageNames::Tricks& tricks) {
  Tokenizer tokenizer(source);
  for (LogicalLine line; tokenizer.read(line);) {
    const bool is_import = line.tokens[0].is("from") || line.tokens[0].is("import");
    for (Tokens rest = line.tokens; !rest.empty(); rest = rest.subspan(1)) {
      const Token& token = rest[0];
      if (contains(ways_to_make_names, token.text)) tricks.makes_names = true;
      if (token.is("declare_namespace") || (token.is("__path__") && changes_list(rest.subspan(1))))
        tricks.changes_path = true;
      const std::string_view word =
          token.kind == Token::Kind::string ? StringLiteral(token.text).body : token.text;
      if (!is_import && word.starts_with('_') && is_identifier(word)) tricks.private_words.emplace(word);
    }
  }
}

}  // namespace

const PackageNames::Names& PackageNames::names_of(const Module& module) {
  const auto [entry, is_new] = names_.try_emplace(&module);
  Names& names = entry->second;
  const auto collect = [&](std::string_view source) {
    Parser parser(source);
    for (auto statements = parser.read(); !statements.empty(); statements = parser.read())
      NameCollector(modules_, module, names).collect(statements);
  };
  if (!is_new) return names;
  if (names_held_ > most_names_held || !read_with(modules_.tree(), module, collect))
    names = {.is_unread = true};
  names_held_ += names.first_lines.size();
  return names;
}

const PackageNames::Tricks& PackageNames::tricks_of(const Module& module) {
  const auto [entry, is_new] = tricks_.try_emplace(&module);
  Tricks& tricks = entry->second;
  if (!is_new) return tricks;
  if (names_of(module).is_unread || names_held_ > most_names_held ||
      !read_with(modules_.tree(), module, [&](std::string_view source) { read_tricks(source, tricks); }))
    tricks = {.makes_names = true, .changes_path = true};
  names_held_ += tricks.private_words.size();
  return tricks;
}

bool PackageNames::is_closed(const Module& package) {
  return package.is_package() && package.builds.empty() && !tricks_of(package).changes_path;
}

bool PackageNames::may_have_any_name(const Module& module) {
  return !names_of(module).star_imports.empty() || tricks_of(module).makes_names;
}

bool PackageNames::may_come_by_star(const Module& module, std::string_view name, bool may_search,
                                    std::vector<const Module*>& seen) {
  constexpr size_t most_followed = 64;
  if (contains(seen, &module)) return false;
  seen.push_back(&module);
  return seen.size() > most_followed ||
         std::ranges::any_of(names_of(module).star_imports, [&](const std::string& imported) {
           const auto [origin, absent] = modules_.look_up(imported, &module);
           if (origin == nullptr || !absent.empty()) return true;
           // Each such search inflates the file again, so there are few.
           if (origin->source == nullptr && !origin->is_package() && may_search && searches_left_-- > 0)
             return may_mention(modules_.tree(), *origin->file, {name});
           const Names& names = names_of(*origin);
           const bool hands_it_back = origin->parent == seen[0] && contains(names.from_own_package, name);
           return (!hands_it_back &&
                   (names.first_lines.contains(std::string(name)) || tricks_of(*origin).makes_names)) ||
                  modules_.child(*origin, name) != nullptr ||
                  may_come_by_star(*origin, name, may_search, seen);
         });
}

bool PackageNames::may_define(const Module& package, std::string_view name, const Asker& asker) {
  if (name.starts_with("__") && name.ends_with("__")) return true;
  // The stubs of an extension module that is not there pass for a namespace package, which is empty.
  if (package.is_namespace() && package.parent != nullptr &&
      modules_.tree().find(package.folder + "/__init__.pyi") != nullptr)
    return !is_closed(*package.parent);
  if (!package.is_package() || !package.builds.empty()) return true;
  const Names& names = names_of(package);
  const auto bound = names.first_lines.find(std::string(name));
  if (bound != names.first_lines.end() && (asker.module != &package || bound->second <= asker.line))
    return true;
  // Any other name is nearly always a function or a class, and to make sure would mean reading most modules.
  const bool is_likely_module = asker.says_dot || asker.module == &package;
  if (!names.star_imports.empty() && !is_likely_module && !name.starts_with('_')) return true;
  // The package around it may fill it with classes, as those that choose a binding of Qt do.
  if (name[0] >= 'A' && name[0] <= 'Z' && !is_likely_module && package.parent != nullptr &&
      package.parent->source != nullptr && tricks_of(*package.parent).makes_names)
    return true;
  const Tricks& tricks = tricks_of(package);
  // Names that are made in bulk are public ones, and `from . import _name` means a module.
  const bool is_private_module =
      asker.says_dot && name.starts_with('_') && !tricks.private_words.contains(name);
  std::vector<const Module*> seen;
  return tricks.changes_path || (tricks.makes_names && !is_private_module) ||
         may_come_by_star(package, name, is_likely_module, seen);
}

}  // namespace wheelaudit::python
