// Every expression but a call.
#include "python/evaluation/evaluator.hpp"

namespace wheelaudit::python {

namespace {

Value number_in(std::string_view token) {
  const bool is_hex = token.starts_with("0x");
  const auto number = parse_number(token.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
  return number && *number <= UINT32_MAX ? Value::of(static_cast<std::int64_t>(*number)) : Value();
}

// The names that the import system gives every module.
std::optional<Value> module_attribute(const Scope& scope, std::string_view name) {
  const Module* module = scope.module;
  if (name == "__file__") return Value::of(scope.file->path);
  if (name == "__name__") return Value::of(module != nullptr ? module->name : "__main__");
  if (module == nullptr) return std::nullopt;
  if (name == "__path__") return Value::sequence({Value::of(module->folder)});
  const Module* package = module->is_package() ? module : module->parent;
  return name == "__package__" ? std::optional(Value::of(package != nullptr ? package->name : ""))
                               : std::nullopt;
}

}  // namespace

Value Evaluator::evaluate(const Expression& expression) {
  using enum Expression::Kind;
  const Descent descent(*this);
  if (descent.is_too_deep()) return {};
  --fuel_;
  const std::vector<Expression>& parts = expression.parts;
  switch (expression.kind) {
    case name:
      return noting_default(
          use_name(look_up(expression.text, expression.line), expression.text, expression.line));
    case number: {
      Value value = number_in(expression.text);
      const auto whole = static_cast<std::uint32_t>(value.number);
      workspace_.small_numbers |= minors_between(whole, whole);
      return value;
    }
    case string:
      return evaluate_string(expression.text);
    case joined: {
      std::string text;
      for (const Expression& part : parts) text += evaluate(part).as_text();
      return Value::of(std::move(text));
    }
    case sequence:
    case dictionary:
      return within_budget(evaluate_sequence(expression));
    case comprehension:
      return within_budget(evaluate_comprehension(expression));
    case attribute: {
      const Value receiver = evaluate(parts[0]);
      if (!expression.text.starts_with("__")) use_object(receiver, expression.line);
      use_attribute(receiver, expression);
      return noting_default(for_each_option(
          {receiver}, [&](const Values& each) { return attribute_of(each[0], expression.text); }));
    }
    case subscript:
      if (parts[1].kind == slice)
        return within_budget(
            for_each_option({evaluate(parts[0]), evaluate(parts[1].parts[0]), evaluate(parts[1].parts[1])},
                            [](const Values& each) { return slice_of(each[0], each[1], each[2]); }));
      return for_each_option({evaluate(parts[0]), evaluate(parts[1])}, [&](const Values& each) {
        if (each[0].text == "sys.modules" && each[1].is_exact_text())
          if (const auto [module, absent] = workspace_.modules.look_up(each[1].text, nullptr);
              module != nullptr && absent.empty())
            return Value{.kind = Kind::module, .module = module};
        if (!each[0].is(Kind::outside) || each[0].text != "ctypes.cdll")
          return item_or_key_error(each[0], each[1], expression.line);
        return call_outside("ctypes.CDLL", {{each[1]}}, expression.line);
      });
    case omitted:
      return {Kind::none};
    case call:
      return within_budget(evaluate_call(expression));
    case unary: {
      const Value operand = evaluate(parts[0]);
      if (expression.text == "-") return operand.is(Kind::number) ? Value::of(-operand.number) : Value();
      if (expression.text != "not") return {};
      return for_each_option({truth_of(operand)}, [](const Values& each) {
        return apply_operator("==", each[0], Value::truth(false));
      });
    }
    case binary:
      return within_budget(evaluate_binary(expression));
    case conditional:
      return evaluate_choice(
          evaluate(parts[1]), [&] { return evaluate(parts[0]); }, [&] { return evaluate(parts[2]); },
          expression.line);
    case yield:
      return evaluate_yield(expression);
    default:
      has_met_unparsed_ = has_met_unparsed_ || expression.kind == unparsed;
      for (const Expression& part : parts) evaluate(part);
      return {};
  }
}

Value Evaluator::evaluate(const Expression& expression, bool follows_members) {
  const bool outer = std::exchange(follows_members_, follows_members || deals_in_libraries());
  Value value = evaluate(expression);
  follows_members_ = outer;
  return value;
}

// A flag of another project, such as whether its extension module loaded, may decide an import.
Value Evaluator::evaluate_condition(const Expression& expression) {
  const bool outer = std::exchange(crosses_projects_, crosses_projects_ || call_depth_ == 0);
  Value truth = evaluate_truth(expression);
  crosses_projects_ = outer;
  return truth;
}

// `a or b` is true if b is, though its value is not known.
Value Evaluator::evaluate_truth(const Expression& expression) {
  if (expression.kind != Expression::Kind::binary || expression.text != "or")
    return truth_of(evaluate(expression, true));
  return truth_of(evaluate_choice(
      evaluate_truth(expression.parts[0]), [] { return Value::truth(true); },
      [&] { return evaluate_truth(expression.parts[1]); }, expression.line));
}

// What a loop goes over. No library lies in the standard library's own folders of sys.path.
Value Evaluator::evaluate_items(const Expression& expression) {
  const Tree& tree = workspace_.modules.tree();
  Value over = evaluate(expression);
  if (!over.is(Kind::outside) || over.text != "sys.path" || !tree.is_complete()) return over;
  return Value::sequence(transformed(tree.site_folders(),
                                     [](std::string_view folder) { return Value::of(std::string(folder)); }));
}

// Each line can copy a long list, so the lists are bounded together.
Value Evaluator::within_budget(Value made) {
  constexpr size_t heaviest_heap = 64 * limits::mib;
  constexpr size_t short_list = 16;
  if (made.items.use_count() != 1) return made;
  workspace_.heap.weight += made.parts().size() * sizeof(Value);
  return workspace_.heap.weight > heaviest_heap && made.parts().size() > short_list ? Value()
                                                                                    : std::move(made);
}

// `__getattr__` often tries a table, and turns its KeyError into an AttributeError.
Value Evaluator::item_or_key_error(const Value& container, const Value& index, int line) {
  if (is_asking_getattr_ && tries_ > 0 && container.is(Kind::dictionary) && !container.parts().empty() &&
      apply_operator("not in", index, container).number != 0)
    raise_error(errors_raised_as(Value::named("KeyError")), line);
  return item_of(container, index);
}

Value Evaluator::evaluate_yield(const Expression& expression) {
  const Value value = evaluate(expression.parts[0]);
  if (!frame_.yielded) return {};
  const bool is_one = expression.text.empty();
  for (const Value& item : is_one ? Values{value} : value.parts()) frame_.yielded->add(item);
  if (doubts_ > frame_.doubts_at_start || frame_.is_in_handler || (!is_one && !value.is_exact_sequence()))
    frame_.yielded->is_exact = false;
  return {};
}

// An empty list counts as a default too, and so does an environment variable.
Value&& Evaluator::noting_default(Value&& value) {
  if (value.is_default || (value.items && value.parts().empty()) ||
      (value.is(Kind::outside) && (value.text.ends_with("environ") || value.text == "os.getenv")))
    ++defaults_read_;
  return std::move(value);
}

Value Evaluator::look_up(std::string_view name, int line) {
  const Scope* scope = frame_.scope;
  while (scope->outer != nullptr && !scope->names.contains(name)) scope = scope->outer;
  if (name.starts_with("__") && !scope->names.contains(name))
    if (auto value = module_attribute(*scope, name)) return *value;
  if (const auto* bound = find_in(scope->names, name)) {
    Value value = bound->is(Kind::lazy) ? finish_lazy_import(*bound, name) : *bound;
    const bool is_of_other_module = value.is(Kind::member);
    if (follows_members_) value = follow(value);
    // An empty table is there to be filled, and so may one be that modules share.
    const bool may_be_filled =
        value.items && scope->outer == nullptr && (value.parts().empty() || is_of_other_module);
    return is_asking_getattr_ && may_be_filled ? Value::sequence(value.parts(), false, value.kind) : value;
  }
  use_unbound_name(*scope, name, line);
  if (!scope->star_imports.empty() && !is_builtin(name)) {
    if (!follows_members_ && scope->module != nullptr)
      return {.kind = Kind::member, .text = std::string(name), .module = scope->module};
    if (auto value = global_in(*scope, name)) return *value;
  }
  // It is built in, or came by `from ctypes import *`.
  return workspace_.library.value_of(std::string(name));
}

Value Evaluator::attribute_of(const Value& receiver, std::string_view name) {
  if (receiver.is(Kind::module)) {
    const Module& module = *receiver.module;
    if (auto value = module.file != nullptr ? module_attribute({module.file, &module}, name) : std::nullopt)
      return *value;
    if (name == "__path__" && module.is_namespace())
      return Value::sequence({Value::of(module.folder)}, false);
    if (name == "__all__" || name == "__doc__") return {};
    if (follows_members_ && may_look_into(module)) return member_of(module, name).value_or(Value());
    const Module* child = workspace_.modules.child(module, name);
    return child != nullptr ? Value{.kind = Kind::module, .module = child}
                            : Value{.kind = Kind::member, .text = std::string(name), .module = &module};
  }
  if (!receiver.is(Kind::object) && !receiver.is(Kind::class_))
    return workspace_.library.attribute_of(receiver, name);
  Scope& self = *receiver.scope;
  if (receiver.is(Kind::class_)) return attribute_in(self, self, name, false);
  const auto own = self.names.find(name);
  if (own != self.names.end()) return own->second;
  Value value = attribute_in(self, *self.outer, name, false);
  return value.is(Kind::function) && value.function->is_property ? call_function(*value.function, &self, {})
                                                                 : value;
}

Value Evaluator::evaluate_sequence(const Expression& expression) {
  Values items;
  bool is_exact = true;
  for (const Expression& part : expression.parts) {
    if (part.kind != Expression::Kind::starred) {
      items.push_back(evaluate(part));
      continue;
    }
    const Value unpacked = evaluate(part.parts[0]);
    if (unpacked.is(Kind::outcome) && &part == &expression.parts.back() &&
        expression.kind == Expression::Kind::sequence)
      return for_each_option({unpacked}, [&](const Values& each) {
        return apply_operator("+", Value::sequence(items, is_exact), each[0]);
      });
    if (unpacked.is(Kind::sequence) && items.size() <= Items::most) append(items, unpacked.parts());
    is_exact = is_exact && unpacked.is_exact_sequence();
  }
  return Value::sequence(std::move(items), is_exact,
                         expression.kind == Expression::Kind::dictionary ? Kind::dictionary : Kind::sequence);
}

Value Evaluator::evaluate_comprehension(const Expression& expression) {
  int doubts_left = 32;  // a longer list that is sifted by what is not known is a table of data
  const std::vector<Expression>& parts = expression.parts;
  const Value over = evaluate_items(parts[2]);
  Scope* outer = std::exchange(frame_.scope, &new_scope(frame_.scope));
  Values made;
  bool is_exact = over.is_exact_sequence();
  const Values items = over.is(Kind::sequence) ? over.parts() : Values(1);
  for (size_t index = 0; index < items.size(); ++index) {
    if (index > 0 && fuel_ <= 0) is_exact = false;
    if (index > 0 && fuel_ <= 0) break;
    assign(parts[1], items[index]);
    Value kept = is_exact ? Value::truth(true) : Value();
    for (const Expression& condition : std::span(parts).subspan(3)) {
      const Value truth = truth_of(evaluate(condition));
      if (!truth.is(Kind::number) || truth.number == 0) kept = truth;
      if (truth.is(Kind::number) && truth.number == 0) break;
    }
    is_exact = is_exact && kept.is(Kind::number);
    if (parts.size() > 3 && !kept.is(Kind::number) && --doubts_left < 0) break;
    const bool is_nested = parts[0].kind == Expression::Kind::starred;
    const auto add_item = [&] {
      const Value item = evaluate(is_nested ? parts[0].parts[0] : parts[0]);
      append(made, is_nested ? item.parts() : Values{item});
      is_exact = is_exact && (!is_nested || item.is_exact_sequence());
      return Flow();
    };
    choose(kept, add_item, [] { return Flow(); }, expression.line);
  }
  frame_.scope = outer;
  return Value::sequence(std::move(made), is_exact);
}

Value Evaluator::evaluate_binary(const Expression& expression) {
  const std::string_view symbol = expression.text;
  const auto right = [&] { return evaluate(expression.parts[1]); };
  if (symbol == ":=") {
    Value value = right();
    assign(expression.parts[0], value);
    return value;
  }
  const Value left = evaluate(expression.parts[0]);
  if (symbol != "and" && symbol != "or")
    return for_each_option({left, right()}, [&](const Values& each) {
      const bool asks_for_mapped = symbol.ends_with("in") && left.is_exact_text() &&
                                   each[1].is(Kind::outside) && each[1].text == process_maps;
      return asks_for_mapped ? is_mapped(left.text, symbol == "in", expression.line)
                             : apply_operator(symbol, each[0], each[1]);
    });
  // Where the left one decides, its truth is known even if its value is not.
  const auto decided = [&] {
    return left.is(Kind::text) || left.is(Kind::sequence)    ? left
           : symbol == "and"                                 ? Value::truth(false)
           : left.is(Kind::number) || left.is(Kind::outcome) ? Value::truth(true)
                                                             : left;
  };
  return symbol == "and" ? evaluate_choice(left, right, decided, expression.line)
                         : evaluate_choice(left, decided, right, expression.line);
}

Value Evaluator::evaluate_choice(const Value& condition, const std::function<Value()>& if_true,
                                 const std::function<Value()>& if_false, int line) {
  const Value truth = truth_of(condition);
  std::array<Value, 2> results;
  const auto into = [](Value& result, const std::function<Value()>& make) -> Action {
    return [&] {
      result = make();
      return Flow();
    };
  };
  choose(truth, into(results[1], if_true), into(results[0], if_false), line);
  return for_each_option({truth}, [&](const Values& each) {
    return each[0].is(Kind::number) ? results.at(each[0].number != 0 ? 1 : 0)
                                    : one_of(results[1], results[0]);
  });
}

}  // namespace wheelaudit::python
