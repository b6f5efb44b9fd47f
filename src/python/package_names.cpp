#include "wheelaudit/python/package_names.hpp"

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/python/binary_strings.hpp"
#include "wheelaudit/python/syntax/parser.hpp"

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

  void collect(const Statement& statement) {
    using enum Statement::Kind;
    const std::vector<Expression>& parts = statement.expressions;
    if (statement.kind == assignment)
      for (const Expression& target : std::span(parts).first(parts.size() - 1)) bind_target(target);
    if (statement.kind == for_ || statement.kind == with)
      for (size_t at = statement.kind == with ? 1 : 0; at < parts.size(); at += 2) bind_target(parts[at]);
    if (statement.kind == function || statement.kind == class_) bind(statement.name, statement.line);
    if (statement.kind == function && has_word(statement.function.source, "global"))
      names_.makes_names = true;
    const bool is_from_itself = statement.kind == import_from && names_itself(statement.name);
    for (const auto& [name, alias] : statement.imported) {
      if (name == "*")
        names_.star_imports.push_back(statement.name);
      else if (!is_from_itself || (!alias.empty() && alias != name))
        bind(alias.empty() ? before(name, ".") : alias, statement.line);
      if (statement.name == "." && alias.empty()) names_.from_own_package.push_back(name);
    }
  }

  bool names_itself(const std::string& name) const {
    const auto [module, absent] = modules_.look_up(name, &module_);
    return module == &module_ && absent.empty();
  }

  ModuleIndex& modules_;
  const Module& module_;
  PackageNames::Names& names_;
};

// The names that stand in its code, and not in a comment or a string.
template <size_t count>
bool uses_any(std::string_view source, const std::array<std::string_view, count>& words) {
  if (std::ranges::none_of(words, [&](std::string_view word) { return has_word(source, word); }))
    return false;
  Tokenizer tokenizer(source);
  for (LogicalLine line; tokenizer.read(line);)
    for (const Token& token : line.tokens)
      if (contains(words, token.text)) return true;
  return false;
}

}  // namespace

const PackageNames::Names& PackageNames::names_of(const Module& module) {
  constexpr size_t most_names_held = 500'000;
  constexpr std::array<std::string_view, 9> ways_to_make_names{
      "__getattr__", "globals", "locals", "vars", "setattr", "exec", "modules", "__dict__", "lazy_loader"};
  constexpr std::array<std::string_view, 2> ways_to_change_path{"__path__", "declare_namespace"};
  static const Names unknown{.makes_names = true, .changes_path = true};

  if (const auto known = known_.find(&module); known != known_.end()) return known->second;
  if (module.source == nullptr || names_held_ > most_names_held) return unknown;
  Names& names = known_[&module];
  const std::optional<std::string> source = modules_.tree().read_source(*module.source);
  if (!source) return names = unknown;
  try {
    Parser parser(*source);
    for (auto statements = parser.read(); !statements.empty(); statements = parser.read())
      NameCollector(modules_, module, names).collect(statements);
    names.makes_names = names.makes_names || uses_any(*source, ways_to_make_names);
    names.changes_path = module.is_package() && uses_any(*source, ways_to_change_path);
  } catch (const Malformed&) {
    names = unknown;
  }
  names_held_ += names.first_lines.size();
  return names;
}

bool PackageNames::is_closed(const Module& package) {
  return package.is_package() && package.builds.empty() && !names_of(package).changes_path;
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
             return may_mention(modules_.tree(), *origin->file, name);
           const Names& names = names_of(*origin);
           const bool hands_it_back = origin->parent == seen[0] && contains(names.from_own_package, name);
           return names.makes_names || (names.first_lines.contains(std::string(name)) && !hands_it_back) ||
                  modules_.child(*origin, name) != nullptr ||
                  may_come_by_star(*origin, name, may_search, seen);
         });
}

bool PackageNames::may_define(const Module& package, std::string_view name, const Asker& asker) {
  if (!is_closed(package) || (name.starts_with("__") && name.ends_with("__"))) return true;
  const Names& names = names_of(package);
  const auto bound = names.first_lines.find(std::string(name));
  if (names.makes_names ||
      (bound != names.first_lines.end() && (asker.module != &package || bound->second < asker.line)))
    return true;
  if (names.star_imports.empty()) return false;
  // Any other name is nearly always a function or a class, and to make sure would mean reading most modules.
  const bool is_likely_module = asker.says_dot || asker.module == &package || name.starts_with('_');
  std::vector<const Module*> seen;
  return !is_likely_module ||
         may_come_by_star(package, name, asker.says_dot || asker.module == &package, seen);
}

}  // namespace wheelaudit::python
