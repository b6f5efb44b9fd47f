// `import`, and the names that it brings.
#include "python/evaluation/evaluator.hpp"
#include "python/names/bound_names.hpp"
#include "python/names/tricks.hpp"

namespace wheelaudit::python {

namespace {

std::string listed_names(const Statement& statement) {
  constexpr size_t longest_list = 128;
  std::string names;
  for (const ImportedName& imported : statement.imported)
    if (names.size() < longest_list) names.append(imported.name).append(1, ' ');
  return names;
}

// Cython takes these for itself as it compiles the module.
bool is_compiled_away(std::string_view name, const Module* importer) {
  return before(name, ".") == "cython" && importer != nullptr && !importer->builds.empty();
}

}  // namespace

// A plain module has submodules only through a finder of its own. Python 3.12 has stopped asking the old
// kind.
bool Evaluator::lacks_submodules(const Module& module) {
  if (module.is_package() || !module.builds.empty()) return workspace_.namespaces.is_closed(module);
  return workspace_.namespaces.tricks_of(module).has_only_old_finder && workspace_.is_python_from(12);
}

Value Evaluator::import_module(std::string_view name, const Module* importer, int line, std::string taken) {
  if (is_compiled_away(name, importer)) return Value::named(std::string(name));
  const auto [module, absent] = workspace_.modules.look_up(name, importer, workspace_.added_to_path);
  if (module != nullptr)
    emit({.kind = Step::Kind::import,
          .at = at(line),
          .module = module,
          .name = absent.empty() ? std::move(taken) : ""});
  if (module != nullptr && absent.empty()) return {.kind = Kind::module, .module = module};
  if (module != nullptr && lacks_submodules(*module)) {
    emit({.kind = Step::Kind::import_absent,
          .at = at(line),
          .errors = module_not_found_error,
          .module = module,
          .name = fmt::format("{}.{}", module->name, absent)});
    return {};
  }
  // Python 2 found the extension module beside the file this way, and SWIG still falls back on it.
  if (frame_.is_in_handler && importer != nullptr && name.starts_with('_')) {
    const auto [beside, lacking] = workspace_.modules.look_up(fmt::format(".{}", name), importer);
    if (beside != nullptr && lacking.empty() && !beside->builds.empty())
      raise_error(module_not_found_error, line);
  }
  if (module == nullptr || module->is_namespace()) return import_outside(name, line);
  ++outside_imports_;
  return name.starts_with('.') ? Value() : Value::named(std::string(name));
}

// In a lone wheel, what is neither its own nor Python's is taken to be there. It is only noted, if that is
// asked for.
Value Evaluator::import_outside(std::string_view name, int line) {
  const Tree& tree = workspace_.modules.tree();
  const std::string_view top = before(name, ".");
  const std::string_view standard = workspace_.standard_modules.absent_part(name);
  const std::string_view lacking = standard.empty() ? workspace_.modules.absent_part(name) : standard;
  const bool is_surely_absent = !lacking.empty() && !tree.may_have_unread(top);
  if (!StandardLibrary::has_module(name) && !is_surely_absent) ++outside_imports_;
  if (top.empty()) return {};
  const bool is_left_to_requirements =
      workspace_.scrutiny != nullptr && tries_ == 0 && !is_standard_module(top);
  if (!lacking.empty() || is_left_to_requirements)
    emit({.kind = Step::Kind::import_absent,
          .at = at(line),
          .lack = standard.empty() ? Step::Lack::project : Step::Lack::standard_module,
          .errors = module_not_found_error,
          .name = std::string(lacking.empty() ? name : lacking)});
  return {.kind = Kind::outside, .is_imported = lacking.empty(), .text = std::string(name)};
}

void Evaluator::run_import(const Statement& statement) {
  for (const auto& [name, alias] : statement.imported) {
    const size_t first = out_->size();
    const Value imported = import_module(name, frame_.scope->module, statement.line);
    if (first < out_->size()) (*out_)[first].binds_top = true;
    const std::string_view top = before(name, ".");
    const Module* own =
        is_compiled_away(name, frame_.scope->module)
            ? nullptr
            : workspace_.modules.top_level(top, frame_.scope->module, workspace_.added_to_path);
    if (!alias.empty())
      bind(alias, imported);
    else
      bind(top,
           own != nullptr
               ? Value{.kind = Kind::module, .module = own}
               : Value{.kind = Kind::outside, .is_imported = imported.is_imported, .text = std::string(top)});
  }
}

void Evaluator::run_import_from(const Statement& statement) {
  const Module* importer = frame_.scope->module;
  const Value origin = import_module(statement.name, importer, statement.line,
                                     is_trying_functions_ || doubts_ > 0 ? "" : listed_names(statement));
  const Module* package = origin.module;
  for (const auto& [name, alias] : statement.imported) {
    if (name == "*") {
      if (package != nullptr) add_unique(frame_.scope->star_imports, package);
      bind(name, {});  // so that it shows whether all such imports lie in a `try`
      continue;
    }
    Value value = package == nullptr ? workspace_.library.attribute_of(origin, name)
                                     : Value{.kind = Kind::member, .text = name, .module = package};
    if (const Module* child = package != nullptr ? workspace_.modules.child(*package, name) : nullptr) {
      // An attribute of the package comes before its submodule, which is then not imported. A module within
      // the package may run before that attribute is bound.
      const Value* own = package == importer ? find_in(frame_.scope->names, name) : nullptr;
      const bool is_hidden =
          importer != nullptr && importer->is_within(*package)
              ? own != nullptr && own->is(Kind::function)
              : package->source != nullptr && workspace_.namespaces.names_of(*package).binds(name);
      if (!is_hidden) emit({.kind = Step::Kind::import, .at = at(statement.line), .module = child});
      if (package == importer) value = is_hidden ? *own : Value{.kind = Kind::module, .module = child};
    } else {
      import_name(origin, name, statement);
    }
    if (name == "TYPE_CHECKING") value = Value::truth(false);
    bind(alias.empty() ? std::string_view(name) : alias, std::move(value));
  }
}

// A name that is not wholly known imports nothing here. It must not make every module that it fits look
// optional.
Value Evaluator::import_by_call(std::string_view function, const Arguments& arguments, int line) {
  const Value* name = arguments.find(0, "name");
  const Value* package = arguments.find(1, "package");
  const bool is_builtin = function == "__import__";
  if (name == nullptr || (is_builtin && arguments.find(4, "level") != nullptr)) return {};
  const Module* base = nullptr;
  if (!is_builtin && package != nullptr && package->is_exact_text())
    if (const auto found = workspace_.modules.look_up(package->text, frame_.scope->module);
        found.absent.empty())
      base = found.deepest;
  const Value imported = for_each_option({*name}, [&](const Values& each) {
    Value module;
    const Action import = [&] {
      const std::string& text = each[0].text;
      if (each[0].is_exact_text())
        module = import_module(text, text.starts_with('.') ? base : frame_.scope->module, line);
      return Flow();
    };
    name->is_plural() ? possibly(import) : import();
    return module;
  });
  return is_builtin ? Value() : imported;
}

// To know the names of every project that a file uses would take most of the time, and seldom tell anything.
bool Evaluator::may_look_into(const Module& module) const {
  return crosses_projects_ || module.owner() == frame_.scope->file->package || module.owner() == nullptr ||
         deals_in_libraries();
}

Value Evaluator::follow(const Value& value) {
  if (!value.is(Kind::member) && !value.is_plural()) return value;
  return for_each_option({value}, [&](const Values& each) {
    return each[0].is(Kind::member) && may_look_into(*each[0].module)
               ? member_of(*each[0].module, each[0].text).value_or(Value())
               : each[0];
  });
}

std::optional<Value> Evaluator::member_of(const Module& module, std::string_view name) {
  const Scope* globals = module.source != nullptr ? workspace_.globals_of(*module.source) : nullptr;
  std::optional<Value> value = globals != nullptr ? global_in(*globals, name) : std::nullopt;
  // `__all__` may keep `import *` from handing on a module.
  if (value && (globals->names.contains(name) || (value->module == nullptr && !value->is_imported)))
    return value;
  const Module* child = workspace_.modules.child(module, name);
  if (child == nullptr) return value;
  return Value{.kind = Kind::module, .module = child};
}

// Another module is evaluated only here, when one of its names is used.
std::optional<Value> Evaluator::global_in(const Scope& globals, std::string_view name) {
  const Descent descent(*this);
  std::pair<const Scope*, std::string> question(&globals, name);
  if (descent.is_too_deep() || contains(looking_up_, question)) return std::nullopt;
  const auto found = globals.names.find(name);
  const bool is_bound = found != globals.names.end();
  if (is_bound && found->second.is(Kind::lazy)) return Value();
  if (is_bound && !found->second.is(Kind::member) && !found->second.is_plural()) return found->second;
  if (!is_bound && (globals.star_imports.empty() || name.starts_with('_') || fuel_ <= 0)) return std::nullopt;

  looking_up_.push_back(std::move(question));
  std::optional<Value> value;
  if (is_bound)
    value = follow(is_unbound_by_failure(found->second) ? found->second.parts()[0] : found->second);
  for (size_t left = globals.star_imports.size(); left > 0 && !value; --left, --fuel_)
    value = member_of(*globals.star_imports[left - 1], name);
  looking_up_.pop_back();
  return value;
}

}  // namespace wheelaudit::python
