#include "wheelaudit/python/namespaces.hpp"

#include "python/binary_strings.hpp"
#include "python/names/bound_names.hpp"
#include "python/names/tricks.hpp"

namespace wheelaudit::python {

namespace {

using How = BoundNames::How;

// Two threads may make the same, and the first is kept.
template <class Map, class Make>
const auto& made_once(std::mutex& mutex, Map& map, typename Map::key_type key, const Make& make) {
  std::unique_lock lock(mutex);
  if (const auto* known = find_in(map, key)) return **known;
  lock.unlock();
  auto made = make();
  lock.lock();
  return *map.try_emplace(key, std::move(made)).first->second;
}

std::string_view last_name_of(const Module& module) {
  return std::string_view(module.name).substr(module.name.rfind('.') + 1);
}

}  // namespace

const BoundNames& NameStore::names_of(const Module& module, const std::function<const Script*()>& parse) {
  return made_once(mutex_, names_, &module,
                   [&] { return std::make_shared<BoundNames>(modules_, module, parse()); });
}

const Tricks& NameStore::tricks_of(const File& source) {
  return made_once(mutex_, tricks_, &source, [&] {
    const Module* module = modules_.module_of(source);
    return std::make_shared<Tricks>(
        Tricks::of(modules_.tree().read_source(source), module != nullptr ? module->name : ""));
  });
}

bool NameStore::hook_quotes(const File& file, std::string_view name) {
  return tricks_of(file).quoted_words.contains(name);
}

struct Namespaces::StarSearch {
  std::string_view name;
  bool may_read_extensions = false;
  std::vector<const Module*> seen;
};

const BoundNames& Namespaces::names_of(const Module& module) {
  if (const auto* known = find_in(names_, &module)) return **known;
  const auto parse = [&] { return module.source != nullptr ? parse_(*module.source) : nullptr; };
  return *(names_[&module] = &store_.names_of(module, parse));
}

const Tricks& Namespaces::tricks_of(const Module& module) {
  static const Tricks all = Tricks::of(std::nullopt, "");
  return module.source != nullptr ? store_.tricks_of(*module.source) : all;
}

bool Namespaces::is_closed(const Module& package) {
  return package.is_package() && package.builds.empty() && !tricks_of(package).changes_path;
}

// Without a module if its source is not at hand.
Namespaces::Definition Namespaces::definition_of(const Module& user, std::string name, int depth) {
  constexpr int most_imports = 6;
  const std::string first(before(name, "."));
  const std::string* origin = find_in(tricks_of(user).origins, first);
  if (origin == nullptr && names_of(user).binds(first)) return {&user, std::move(name)};
  if (depth == most_imports) return {};
  if (origin == nullptr) {
    for (const BoundNames::Star& star : names_of(user).stars())
      if (star.module != nullptr && names_of(*star.module).binds(first))
        return definition_of(*star.module, name, depth + 1);
    return {.is_pythons = is_builtin(first)};
  }
  if (is_standard_module(before(*origin, "."))) return {.is_pythons = true};
  const std::string whole = *origin + name.substr(first.size());
  const auto [module, absent] = modules_.look_up(whole, &user);
  if (module == nullptr || module->source == nullptr)
    return {.is_of_unread_project = module == nullptr, .is_of_extension = module != nullptr};
  // A function may go by the name of its module.
  return definition_of(*module,
                       absent.empty() ? std::string(last_name_of(*module))
                                      : std::string(absent.begin(), std::to_address(whole.end())),
                       depth + 1);
}

// To make an object runs only its constructor.
bool Namespaces::may_write_into_caller(const Definition& callee) {
  const Tricks& tricks = tricks_of(*callee.module);
  if (tricks.classes.contains(callee.name)) return tricks.reaching_classes.contains(callee.name);
  return mentions(callee.name, ".") ? tricks.has_reaching_method : tricks.has_reaching_function;
}

bool Namespaces::may_make_any_name(const Module& module) {
  if (const bool* known = find_in(makes_any_name_, &module)) return *known;
  const Tricks& tricks = tricks_of(module);
  const auto may_write_here = [&](const Tricks::Call& call) {
    const Definition callee = definition_of(module, call.callee);
    if (callee.module != nullptr) return may_write_into_caller(callee);
    return !callee.is_pythons && (call.passes_name || (callee.is_of_unread_project && call.is_statement));
  };
  const auto may_register_here = [&](const std::string& base) {
    const Module* home = definition_of(module, base).module;
    return home != nullptr && tricks_of(*home).fills_modules_by_name;
  };
  return makes_any_name_[&module] = tricks.makes_any_name || names_of(module).is_unread() ||
                                    std::ranges::any_of(tricks.calls, may_write_here) ||
                                    std::ranges::any_of(tricks.bases, may_register_here);
}

// For its effect, which may be to give the module some private functions.
bool Namespaces::calls_extension(const Module& module) {
  return std::ranges::any_of(tricks_of(module).calls, [&](const Tricks::Call& call) {
    return call.is_statement && definition_of(module, call.callee).is_of_extension;
  });
}

bool Namespaces::may_make(const Module& module, std::string_view name) {
  return tricks_of(module).made_names.contains(name) || may_make_any_name(module);
}

// A name that `__all__` leaves out counts if the module defines it, since a decorator may add it to the list.
bool Namespaces::is_exported(const Module& origin, StarSearch& search) {
  const std::string_view name = search.name;
  if (!origin.builds.empty() || origin.source == nullptr) {
    // Each such search inflates the file again, so there are few.
    const bool is_searched = origin.source == nullptr && !origin.is_package() && search.may_read_extensions &&
                             searches_left_-- > 0;
    return !is_searched || may_mention(modules_.tree(), *origin.file, {name});
  }
  const BoundNames& names = names_of(origin);
  const How how = names.find(name).how;
  if (names.is_unread()) return true;
  if (name.starts_with('_') && !names.binds("__all__")) return false;
  if (const Answer is_listed = names.lists(name); is_listed != Answer::unknown) {
    search.seen.push_back(&origin);
    return is_listed == Answer::yes || how == How::defined;
  }
  const bool hands_it_back = how == How::from_own_package && origin.parent == search.seen[0];
  return (names.binds(name) && !hands_it_back) || (names.binds("__getattr__") && names.binds("__all__")) ||
         modules_.child(origin, name) != nullptr || comes_by_star(origin, search);
}

bool Namespaces::comes_by_star(const Module& module, StarSearch& search) {
  constexpr size_t most_followed = 128;
  if (contains(search.seen, &module)) return false;
  search.seen.push_back(&module);
  return search.seen.size() > most_followed ||
         std::ranges::any_of(names_of(module).stars(), [&](const BoundNames::Star& star) {
           if (star.module != nullptr) return is_exported(*star.module, search);
           return minors_with(star.name) == 0 ||
                  (!search.name.starts_with("__") && minors_with(star.name, search.name) != 0);
         });
}

bool Namespaces::may_come_by_star(const Module& module, std::string_view name) {
  StarSearch search{name};
  return comes_by_star(module, search);
}

Namespaces::Presence Namespaces::presence_of(const Module& module, std::string_view name,
                                             const Asker& asker) {
  using enum Presence;
  if (name.starts_with("__") && name.ends_with("__") &&
      (!name.starts_with("__version") || asker.seeks_module))
    return likely;
  // The stubs of an extension module that is not there pass for a namespace package, which is empty.
  if (module.is_namespace() && module.parent != nullptr &&
      modules_.tree().find(module.folder + "/__init__.pyi") != nullptr)
    return asker.module != nullptr && is_closed(*module.parent) &&
                   !tricks_of(*module.parent).sets_any_attribute
               ? absent
               : likely;
  if (module.source == nullptr || !module.builds.empty() || (asker.seeks_module && !module.is_package()))
    return likely;
  const BoundNames& names = names_of(module);
  const BoundNames::Name bound = names.find(name);
  const bool has_getattr = names.binds("__getattr__");
  if (bound.how == How::for_type_checkers
          ? has_getattr || asker.seeks_module
          : bound.how != How::unbound && (asker.module != &module || bound.first_line <= asker.line))
    return likely;
  // Any other name is nearly always a function or a class, and to make sure would mean reading most modules.
  const bool is_likely_module = asker.says_dot || asker.module == &module;
  if (asker.seeks_module && !names.stars().empty() && !is_likely_module && !name.starts_with('_'))
    return likely;
  StarSearch search{name, is_likely_module};
  const auto may_export_it = [&](const Module* origin) {
    return origin != &module && (may_make(*origin, name) || tricks_of(*origin).changes_exports);
  };
  if (comes_by_star(module, search) || (module.is_package() && tricks_of(module).changes_path)) return likely;
  // Names that are made in bulk are public ones, and `from . import _name` means a module.
  const bool is_private_module =
      asker.says_dot && name.starts_with('_') && !tricks_of(module).private_words.contains(name);
  if (is_private_module && asker.module != &module && calls_extension(module)) return likely;
  if (!is_private_module && ((has_getattr && asker.seeks_module) || may_make(module, name))) return likely;
  if (std::ranges::any_of(search.seen, may_export_it) ||
      (!is_private_module && !is_likely_module && may_come_by_star(module, "__getattr__")))
    return likely;
  // The package around it may fill it, as those that choose a binding of Qt do.
  if (!is_likely_module && module.parent != nullptr && module.parent->source != nullptr &&
      tricks_of(*module.parent).sets_any_attribute)
    return likely;
  return !has_getattr || is_private_module ? absent : by_getattr;
}

// A package often takes a function from a module of the same name, which then hides the module.
bool Namespaces::is_attribute_of_parent(const Module& module) {
  const std::string_view name = last_name_of(module);
  if (module.parent->is_namespace()) return true;
  return !names_of(*module.parent).binds(name) && names_of(module).find(name).how == How::unbound &&
         !may_come_by_star(module, name);
}

}  // namespace wheelaudit::python
