// From Python 3.15 on, an import may be put off until its name is first used (PEP 810).
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

// `__lazy_modules__` does for plain imports what the keyword does, outside any `try`.
bool Evaluator::is_put_off(const Statement& statement, std::string_view module) const {
  if (statement.is_lazy) return true;
  const Value* listed = workspace_.python >= Version{3, 15} && tries_ == 0
                            ? find_in(frame_.scope->names, "__lazy_modules__")
                            : nullptr;
  if (listed == nullptr) return false;
  const auto [found, absent] = workspace_.modules.look_up(module, frame_.scope->module);
  const std::string whole = !module.starts_with('.') || found == nullptr ? std::string(module)
                            : absent.empty() ? found->name
                                             : fmt::format("{}.{}", found->name, absent);
  return truth_of(apply_operator("not in", Value::of(whole), *listed)).number == 0;
}

void Evaluator::run_any_import(const Statement& statement) {
  const bool is_from = statement.kind == Statement::Kind::import_from;
  const auto is_lazy = [&](const ImportedName& each) {
    return each.name != "*" && is_put_off(statement, is_from ? statement.name : each.name);
  };
  if (std::ranges::none_of(statement.imported, is_lazy))
    return is_from ? run_import_from(statement) : run_import(statement);
  for (const ImportedName& imported : statement.imported) {
    Statement one{
        .kind = statement.kind, .line = statement.line, .name = statement.name, .imported = {imported}};
    if (!is_lazy(imported)) {
      run_any_import(one);
      continue;
    }
    bind(imported.alias.empty() ? before(imported.name, ".") : imported.alias,
         {.kind = Kind::lazy, .number = std::ssize(workspace_.heap.lazy_imports)});
    workspace_.heap.lazy_imports.push_back({std::move(one), frame_.scope});
  }
}

Value Evaluator::finish_lazy_import(const Value& lazy, std::string_view name) {
  const auto& [statement, scope] = workspace_.heap.lazy_imports[static_cast<size_t>(lazy.number)];
  Frame outer = std::exchange(frame_, {.scope = scope});
  statement.kind == Statement::Kind::import_from ? run_import_from(statement) : run_import(statement);
  frame_ = std::move(outer);
  return value_or(scope->names, std::string(name), Value());
}

}  // namespace wheelaudit::python
