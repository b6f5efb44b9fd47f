// The names that code takes from a module, as in `from m import n` and `m.n`, and those that it gives to one.
#include "python/evaluation/evaluator.hpp"
#include "python/names/tricks.hpp"
#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::python {

namespace {

std::string dotted_name_in(const Value& module, std::string_view name) {
  return fmt::format("{}.{}", module.is(Kind::module) ? module.module->name : module.text, name);
}

// What `__getattr__` raises, and does not catch itself, says that the name is absent.
void replace_raises(Steps& steps, const Step& absent) {
  for (Step& step : steps) {
    if (step.kind == Step::Kind::raise && step.errors != 0) {
      const Errors errors = (step.errors & attribute_error) == attribute_error ? absent.errors : step.errors;
      step = absent;
      step.errors = errors;
    } else if (step.kind == Step::Kind::try_ && std::ranges::any_of(step.body, [](const Step& each) {
                 return each.kind == Step::Kind::raise;
               })) {
      replace_raises(step.otherwise, absent);
    } else if (step.kind == Step::Kind::block || step.kind == Step::Kind::handler) {
      replace_raises(step.body, absent);
    }
  }
}

}  // namespace

void doubt_failures(std::span<Step> steps) {
  for (Step& step : steps) {
    step.may_not_fail = true;
    doubt_failures(step.body);
    doubt_failures(step.otherwise);
  }
}

// A compiler such as Cython does not run all that the source says.
bool Evaluator::checks_names() const {
  const Module* module = frame_.scope->module;
  return doubts_ == 0 && (!is_trying_functions_ || is_in_command_) && !is_asking_getattr_ &&
         (module == nullptr || module->builds.empty());
}

void Evaluator::take_name(const Value& module, std::string_view name, Errors errors,
                          const Namespaces::Asker& asker, int line) {
  using enum Namespaces::Presence;
  const Namespaces::Presence presence = module.is(Kind::module)
                                            ? workspace_.namespaces.presence_of(*module.module, name, asker)
                                        : workspace_.standard_modules.lacks_name(module.text, name) ? absent
                                                                                                    : likely;
  if (presence == by_getattr) ask_module_for(*module.module, name, errors, line);
  if (presence != absent) return;
  const bool may_be_own_module =
      errors == import_error && module.is(Kind::module) && module.module->is_package() &&
      (asker.seeks_module || module.module->owner() == frame_.scope->file->package);
  emit({.kind = Step::Kind::import_absent,
        .at = at(line),
        .lack = may_be_own_module ? Step::Lack::submodule : Step::Lack::name,
        .errors = errors,
        .module = module.module,
        .name = dotted_name_in(module, name)});
}

// The name is no submodule.
void Evaluator::import_name(const Value& origin, std::string_view name, const Statement& statement) {
  const Module* module = origin.module;
  const bool seeks_module = !checks_names() || !workspace_.checks_names();
  if (module == nullptr && (!origin.is_imported || !checks_names())) return;
  const size_t steps_before = out_->size();
  take_name(origin, name, import_error,
            {frame_.scope->module, call_depth_ > 0 ? INT32_MAX : statement.line, statement.name == ".",
             seeks_module},
            statement.line);
  if (module == nullptr || out_->size() > steps_before) return;
  if (const std::string whole = module->is_namespace() ? dotted_name_in(origin, name) : "";
      !whole.empty() && workspace_.modules.absent_part(whole) == whole)
    emit({.kind = Step::Kind::import_absent,
          .at = at(statement.line),
          .lack = Step::Lack::project,
          .errors = import_error,
          .name = whole});
  if (module->source != nullptr && module->source->may_open_libraries && may_look_into(*module))
    ask_module_for(*module, name, 0, statement.line);
}

// Unknown unless the value is sure to be a module, of the tree or of the standard library.
Value Evaluator::module_behind(const Value& value) {
  if (value.is(Kind::outside))
    return value.is_imported && workspace_.standard_modules.is_module(value.text) ? value : Value();
  if (!workspace_.checks_names()) return {};
  const Module* module =
      value.is(Kind::member) ? workspace_.modules.child(*value.module, value.text) : value.module;
  const bool is_hidden = module != nullptr && module->parent != nullptr &&
                         !workspace_.namespaces.is_attribute_of_parent(*module);
  return module == nullptr || is_hidden ? Value() : Value{.kind = Kind::module, .module = module};
}

void Evaluator::use_attribute(const Value& receiver, const Expression& attribute) {
  const bool depends_on_try = receiver.is(Kind::outcome);
  const Value& value = depends_on_try ? receiver.parts()[0] : receiver;
  const bool may_be_mangled = attribute.text.starts_with("__") && !attribute.text.ends_with("__");
  if ((value.module == nullptr && !value.is_imported) || !checks_names() || may_be_mangled) return;
  const Value module = module_behind(value);
  if (module.is(Kind::unknown) ||
      (module.is(Kind::module) && workspace_.modules.child(*module.module, attribute.text) != nullptr))
    return;
  Steps steps = steps_of([&] { take_name(module, attribute.text, attribute_error, {}, attribute.line); });
  if (steps.empty()) return;
  // `import *` may have put something else in the module's place.
  const Expression* first = &attribute;
  while (first->kind == Expression::Kind::attribute) first = first->parts.data();
  if (const Module* own = frame_.scope->module;
      own != nullptr && workspace_.namespaces.may_come_by_star(*own, first->text))
    doubt_failures(steps);
  if (depends_on_try)
    return emit({.kind = Step::Kind::branch, .at = receiver.origin, .body = std::move(steps)});
  std::ranges::move(steps, std::back_inserter(*out_));
}

// A module's `__getattr__` is called for a name that it lacks (PEP 562). Without `errors`, only what it loads
// counts.
void Evaluator::ask_module_for(const Module& module, std::string_view name, Errors errors, int line) {
  Scope* globals = workspace_.globals_of(*module.source);
  const Value* hook = globals != nullptr ? find_in(globals->names, "__getattr__") : nullptr;
  if (hook == nullptr || globals->names.contains(name) || (errors == 0 && !globals->star_imports.empty()))
    return;
  // A table that a function fills may have more in it than was seen.
  for (const std::string& table : workspace_.namespaces.tricks_of(module).changed_tables)
    if (const Value* value = find_in(globals->names, table); value != nullptr && value->items)
      value->items->is_exact = false;
  const auto outer =
      std::tuple(std::exchange(is_asking_getattr_, true), std::exchange(crosses_projects_, true),
                 std::exchange(follows_every_call_, true));
  Steps steps = steps_of([&] {
    if (const Value function = follow(Value(*hook)); function.is(Kind::function))
      call_value(function, {{Value::of(std::string(name))}}, line);
  });
  std::tie(is_asking_getattr_, crosses_projects_, follows_every_call_) = outer;
  if (errors != 0)
    replace_raises(steps, {.kind = Step::Kind::import_absent,
                           .at = at(line),
                           .is_told_by_code = true,
                           .lack = Step::Lack::name,
                           .errors = errors,
                           .module = &module,
                           .name = fmt::format("{}.{}", module.name, name)});
  std::ranges::move(steps, std::back_inserter(*out_));
}

void Evaluator::note_setting(const Value& receiver, std::string_view name, int line) {
  for (const Value& option : receiver.is_plural() ? options_of(receiver) : Values{receiver}) {
    const Module* module =
        option.is(Kind::member) ? workspace_.modules.child(*option.module, option.text) : option.module;
    if (module != nullptr || (option.is_imported && workspace_.standard_modules.is_module(option.text)))
      emit({.kind = Step::Kind::set_name,
            .at = at(line),
            .name = fmt::format("{}.{}", module != nullptr ? module->name : option.text, name)});
  }
}

// Some packages write a module on their first import.
void Evaluator::note_file_written(const Value& path, int line) {
  const Module* own = frame_.scope->module;
  if (own == nullptr || !path.is_exact_text() || !path.text.ends_with(".py")) return;
  const std::string stem = normal_path(path.text.substr(0, path.text.rfind('.')));
  if (stem.size() > own->root.size() && is_within(stem, own->root))
    emit({.kind = Step::Kind::hook_imports,
          .at = at(line),
          .name = replace_all(stem.substr(own->root.size() + 1), "/", ".")});
}

// A function that is handed a module of the same distribution, or of Python's, may fill it.
void Evaluator::note_modules_passed(const Expression& call, const Arguments& arguments) {
  const std::string_view function = call.parts[0].text;
  const Values& given = arguments.positional;
  if (function == "setattr" && given.size() > 1)
    return note_setting(given[0], given[1].is_exact_text() ? given[1].text : "*", call.line);
  if (const std::vector<Expression>& list = call.parts[0].parts;
      contains(std::array{"append", "extend", "insert"}, function) && !list.empty() &&
      list[0].kind == Expression::Kind::attribute && list[0].text == "__path__")
    note_setting(evaluate(list[0].parts[0]), "__path__", call.line);
  for (const Value& argument : given)
    if ((argument.is_imported ||
         (argument.is(Kind::module) && argument.module->owner() == frame_.scope->file->package)) &&
        !contains(std::array{"dir", "getattr", "hasattr", "isinstance"}, function))
      note_setting(argument, "*", call.line);
}

}  // namespace wheelaudit::python
