// Calls: what is called, and what comes of one that is known only by its name.

#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

const Value* Evaluator::Arguments::find(size_t place, std::string_view keyword) const {
  return place < positional.size() ? &positional[place] : find_in(keywords, keyword);
}

bool Evaluator::Arguments::are_plain() const {
  const auto is_plain = [](const Value& value) {
    return std::ranges::any_of(options_of(value), [](const Value& each) {
      return each.is(Kind::text) || each.is(Kind::number) || each.is(Kind::none);
    });
  };
  return positional.empty() ? std::ranges::all_of(keywords | std::views::values, is_plain)
                            : is_plain(positional[0]);
}

size_t Evaluator::Arguments::mixed_into(size_t hash) const {
  constexpr size_t prime = 1'000'003;
  for (const Value& value : positional) hash = (hash * prime) ^ std::hash<std::string>()(value.text);
  for (const Value& value : keywords | std::views::values)
    hash = (hash * prime) ^ std::hash<std::string>()(value.text);
  return hash;
}

bool Evaluator::deals_in_libraries() const {
  return (frame_.function != nullptr && frame_.function->text.opens_libraries) ||
         (follows_every_call_ && (frame_.scope->file->may_open_libraries || own_file_->may_open_libraries));
}

Value Evaluator::evaluate_callee(const Expression& function, const Arguments& arguments) {
  const Value callee = evaluate(function, arguments.are_plain() || is_asking_getattr_);
  // A handler may leave the raising to a helper.
  return is_from_library_opener(callee) || frame_.is_in_handler ? follow(callee) : callee;
}

Evaluator::Arguments Evaluator::evaluate_arguments(const Expression& call) {
  Arguments arguments;
  for (const Expression& part : std::span(call.parts).subspan(1)) {
    const bool is_wrapped = part.kind == Expression::Kind::keyword || part.kind == Expression::Kind::starred;
    Value value = evaluate(is_wrapped ? part.parts[0] : part,
                           part.kind == Expression::Kind::starred && follows_members_);
    if (part.kind == Expression::Kind::keyword)
      arguments.keywords[part.text] = std::move(value);
    else if (!is_wrapped && !arguments.has_more)
      arguments.positional.push_back(std::move(value));
    else if (is_wrapped && value.is_exact_sequence() && arguments.positional.size() < Items::most)
      append(arguments.positional, value.parts());
    else
      arguments.has_more = true;
  }
  return arguments;
}

// A call is followed into another project if it may load a library there.
Value Evaluator::evaluate_call(const Expression& call) {
  Arguments arguments = evaluate_arguments(call);
  const std::string_view name = call.parts[0].text;
  if (is_operator_user(name) && !arguments.positional.empty())
    need_operator(arguments.positional[0], call.line);
  note_modules_passed(call, arguments);
  const auto is_library = [&](const Value& value) {
    return value.is(Kind::text) && mentions(base_name(value.text), workspace_.library.library_suffix());
  };
  const bool may_load = is_library_opener(name) ||
                        (mentions(name, "load") && (arguments.positional.empty() || mentions(name, "lib"))) ||
                        std::ranges::any_of(arguments.positional, is_library);
  const bool outer = std::exchange(crosses_projects_, crosses_projects_ || may_load);
  const size_t steps_before = out_->size();
  Value result = call_with(call, arguments);
  crosses_projects_ = outer;

  // Such a function may hand the path to native code.
  bool opens = !name.starts_with("load_") || !is_library_opener(name) ||
               !std::ranges::any_of(arguments.positional, is_library);
  for_each_step(std::span(*out_).subspan(steps_before), [&](const Step& step, bool /*is_guarded*/) {
    opens = opens || step.kind == Step::Kind::open || step.kind == Step::Kind::open_outside;
  });
  if (!opens && workspace_.modules.tree().is_complete()) open_library(name, arguments, call.line);
  return result;
}

Value Evaluator::call_with(const Expression& call, Arguments& arguments) {
  const Expression& function = call.parts[0];
  const bool is_method = function.kind == Expression::Kind::attribute;
  if (is_method && function.parts[0].kind == Expression::Kind::call &&
      function.parts[0].parts[0].text == "super")
    return call_super(function.text, arguments, call.line);
  const Value first = evaluate_callee(is_method ? function.parts[0] : function, arguments);
  use_object(first, call.line, is_method ? "AttributeError" : "TypeError");
  if (is_method) use_attribute(first, function);
  if (first.text == "os" && function.text == "getenv") ++defaults_read_;
  if (is_method && function.text.starts_with("write_")) note_file_written(first, call.line);
  if (is_method && note_in_handler(function, first, arguments)) return {};
  const bool is_of_standard_library = first.is(Kind::outside) && StandardLibrary::has_module(first.text);
  if (is_of_standard_library || first.is(Kind::text) || first.text == "str" || first.text == "__import__")
    for (Value& argument : arguments.positional) argument = follow(argument);

  const auto call_one = [&](const Value& each) -> Value {
    if (!is_method) return call_value(each, arguments, call.line);
    const bool outer = std::exchange(follows_members_, false);
    Value callee = attribute_of(each, function.text);
    follows_members_ = outer;
    if (arguments.are_plain() || deals_in_libraries() || is_from_library_opener(callee))
      callee = follow(callee);
    // cffi's own Python ends in its extension module.
    const bool is_of_cffi = function.text == "dlopen" && callee.is(Kind::function) &&
                            callee.function->outer->file->package != frame_.scope->file->package;
    if (!callee.is(Kind::unknown) && !is_of_cffi &&
        (!callee.is(Kind::member) || !is_library_opener(function.text)))
      return call_any_of(callee, [&](const Value& one) { return call_value(one, arguments, call.line); });
    note_call(function.text);
    if (is_library_opener(function.text)) open_library(function.text, arguments, call.line);
    if (each.items) change_items(each, function.text, arguments);
    return for_each_option(arguments.positional, [&](const Values& positional) {
      return workspace_.library.call_method(each, function.text, positional);
    });
  };
  Value result = call_any_of(first, call_one);
  fuel_ -= static_cast<std::int64_t>(workspace_.library.take_work());
  return result;
}

// Of several that it may be, none is sure to be called.
Value Evaluator::call_any_of(const Value& callee, const std::function<Value(const Value&)>& call) {
  if (!callee.is_plural()) return call(callee);
  return for_each_option({callee}, [&](const Values& each) {
    Value one;
    possibly([&] {
      one = call(each[0]);
      return Flow();
    });
    return one;
  });
}

Value Evaluator::call_value(const Value& callee, const Arguments& arguments, int line) {
  if (callee.is(Kind::outside)) return call_outside(callee.text, arguments, line);
  if (callee.is(Kind::member)) note_call(callee.text);
  if (callee.is(Kind::function)) return call_function(*callee.function, callee.scope, arguments);
  return callee.is(Kind::class_) ? instantiate(*callee.scope, arguments, line) : Value();
}

Value Evaluator::call_outside(const std::string& name, const Arguments& arguments, int line) {
  const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
  const Value first = arguments.positional.empty() ? Value() : arguments.positional[0];
  if (last == "import_module" || last == "__import__") return import_by_call(last, arguments, line);
  if (name == "sys.exit" || name == "exit" || name == "os._exit") return Value::named("SystemExit");
  if (name == "getattr" && arguments.positional.size() > 1 && arguments.positional[1].is_exact_text() &&
      (first.is(Kind::object) || first.is(Kind::class_)))
    return attribute_of(first, arguments.positional[1].text);
  if (name == "ctypes.util.find_library" && first.is_exact_text() && workspace_.library.is_on("linux"))
    return outcome_of({.kind = Step::Kind::find_library, .at = at(line), .name = first.text},
                      Value::named(std::string(found_library)), {Kind::none});
  note_call(name);
  if (const Value* mode = last == "open" ? arguments.find(1, "mode") : nullptr;
      mode != nullptr && mode->text.find_first_of("wxa") != std::string::npos)
    note_file_written(first, line);
  if (name == "os.add_dll_directory" && workspace_.library.is_off_windows() &&
      !workspace_.has_own_folder_adder)
    emit({.kind = Step::Kind::add_folder,
          .at = at(line),
          .errors = errors_raised_as(Value::named("AttributeError"))});
  if (is_library_opener(last)) {
    open_library(last, arguments, line);
    return {.kind = Kind::object, .scope = &new_scope(&new_scope(frame_.scope, true))};
  }
  // Code that hands on the means to open a library, as to `map` or `partial`, may open any.
  if ((name == "map" || last == "partial") && is_library_opener(first.text.substr(first.text.rfind('.') + 1)))
    emit({.kind = Step::Kind::open_unknown, .at = at(line), .is_global = Answer::unknown});
  // A generator is run to its end here, so it is not known which flags hold at its `yield`.
  if (name == "sys.setdlopenflags")
    emit({.kind = Step::Kind::set_flags,
          .at = at(line),
          .is_global = is_in_generator() ? Answer::unknown : has_flag(first, rtld_global),
          .is_lazy = has_flag(first, rtld_lazy) != Answer::no});
  if (name.starts_with("sys.meta_path.") || name == "sys.modules.setdefault" || name == "sys.modules.update")
    emit({.kind = Step::Kind::hook_imports, .at = at(line), .name = first.is_exact_text() ? first.text : ""});
  const bool extends_path = name.starts_with("sys.path.") || name == "site.addsitedir";
  // The folders of a script that the user names are not read.
  if (extends_path && own_file_->origin == File::Origin::machine) emit({Step::Kind::hook_imports, at(line)});
  if (extends_path) {
    emit({Step::Kind::change_path, at(line)});
    for (const Value& folder : arguments.positional) extend_path(folder);
  }
  if (arguments.has_more) return {};
  Values positional = arguments.positional;
  if (const auto* fallback = find_in(arguments.keywords, "default")) positional.push_back(*fallback);
  return for_each_option(std::move(positional),
                         [&](const Values& each) { return workspace_.library.call(name, each); });
}

// A path that is known in part, such as one with Python's version in it, counts if just one folder fits.
void Evaluator::extend_path(const Value& folder) {
  if (folder.is(Kind::sequence))
    for (const Value& each : folder.parts()) extend_path(each);
  if (!folder.is(Kind::text)) return;
  const Values fitting =
      folder.is_exact_text()
          ? Values{folder}
          : workspace_.library.call("glob.glob", {Value::of(replace_all(folder.text, {&gap, 1}, "*"))})
                .parts();
  if (fitting.size() != 1) return;
  own_file_->path.ends_with(".pth") ? workspace_.modules.add_to_path(fitting[0].text)
                                    : workspace_.add_to_path(fitting[0].text);
}

// `errors.append(error)` makes a new list here, so that the name has another value after a failure than
// without.
bool Evaluator::note_in_handler(const Expression& function, const Value& list, const Arguments& arguments) {
  const Expression& name = function.parts[0];
  if (!frame_.is_in_handler || function.text != "append" || name.kind != Expression::Kind::name ||
      !list.items || !frame_.scope->names.contains(name.text))
    return false;
  bind(name.text, for_each_option({list}, [&](const Values& each) {
         return apply_operator("+", each[0], Value::sequence(arguments.positional));
       }));
  return true;
}

void Evaluator::change_items(const Value& container, std::string_view method,
                             const Arguments& arguments) const {
  Items& items = *container.items;
  const Value last = arguments.positional.empty() ? Value() : arguments.positional.back();
  const bool adds =
      container.is(Kind::sequence) && contains(std::array{"append", "add", "insert", "extend"}, method);
  if (adds)
    for (const Value& item : method == "extend" ? last.parts() : Values{last}) items.add(item);
  const bool is_followed = adds && doubts_ == 0 && !frame_.is_in_handler && method != "insert" &&
                           (method != "extend" || last.is_exact_sequence());
  const bool only_reads =
      contains(std::array{"get", "keys", "values", "items", "copy", "index", "count"}, method);
  if (!is_followed && !only_reads) items.is_exact = false;
}

}  // namespace wheelaudit::python
