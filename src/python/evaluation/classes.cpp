// Classes, as far as loaders use them: attributes, methods, inheritance and `super()`.
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

void Evaluator::define_class(const Statement& statement) {
  constexpr size_t most_bases = 8;
  Scope& members = new_scope(frame_.scope, true);
  members.class_name = statement.name;
  for (const Expression& base : statement.expressions)
    if (members.bases.size() < most_bases)
      use_object(members.bases.emplace_back(evaluate(base, false)), statement.line, "TypeError");
  workspace_.heap.weight += members.bases.size() * sizeof(Value);
  Scope* outer = std::exchange(frame_.scope, &members);
  auto outer_globals = std::exchange(frame_.global_names, {});
  run(statement.body);
  frame_.global_names = std::move(outer_globals);
  frame_.scope = outer;
  bind(statement.name, {.kind = Kind::class_, .scope = &members});
}

Value Evaluator::instantiate(Scope& type, const Arguments& arguments, int line) {
  Value object{.kind = Kind::object, .scope = &new_scope(&type)};
  call_value(attribute_in(*object.scope, type, "__init__", false), arguments, line);
  return object;
}

// Depth first, which is Python's order unless two bases share an ancestor.
Value Evaluator::attribute_in(Scope& self, Scope& type, std::string_view name, bool only_inherited,
                              int depth) {
  constexpr int most_ancestors = 8;
  if (const auto found = type.names.find(name); found != type.names.end() && !only_inherited) {
    Value value = found->second;
    if (value.is(Kind::function)) value.scope = &self;
    return value;
  }
  for (size_t next = 0; next < type.bases.size() && depth < most_ancestors && --fuel_ > 0; ++next) {
    Value base = deals_in_libraries() ? follow(type.bases[next]) : type.bases[next];
    if (name == "__init__" && base.is(Kind::outside) && base.text.ends_with("DLL")) return base;
    if (!base.is(Kind::class_)) continue;
    if (Value value = attribute_in(self, *base.scope, name, false, depth + 1); !value.is(Kind::unknown))
      return value;
  }
  return {};
}

Value Evaluator::call_super(std::string_view method, const Arguments& arguments, int line) {
  if (frame_.self == nullptr || frame_.function->owner == nullptr) return {};
  return call_value(attribute_in(*frame_.self, *frame_.function->owner, method, true), arguments, line);
}

}  // namespace wheelaudit::python
