#include "python/names/outside_setters.hpp"

#include "python/names/tricks.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

void OutsideSetters::read(const File& file) {
  const std::string source = store_.modules().tree().read_source(file).value_or("");
  const Module* own = store_.modules().module_of(file);
  const std::string_view own_top = own != nullptr ? before(own->name, ".") : "";
  const bool has_setattr = has_word(source, "setattr");
  const bool may_fill = has_setattr || has_word(source, "__dict__") || has_word(source, "vars") ||
                        long_text_mentions(source, ".modules[");
  const auto add = [&](auto& set, std::string_view name) {
    const std::scoped_lock lock(mutex_);
    set.emplace(name);
  };
  // For many names, it takes less to read the tokens once.
  constexpr size_t most_searches = 32;
  const auto may_have = [&](std::string_view word) {
    return names_.size() > most_searches || has_word(source, word);
  };
  for (const std::string& dotted : names_) {
    const std::string_view whole_module = std::string_view(dotted).substr(0, dotted.rfind('.'));
    const std::string_view module = whole_module.substr(whole_module.rfind('.') + 1);
    const std::string_view name = std::string_view(dotted).substr(whole_module.size() + 1);
    const bool is_own = before(dotted, ".") == own_top;
    const bool has_name = may_have(name);
    if (is_own && has_setattr && store_.tricks_of(file).fills_modules_by_name)
      add(packages_that_export_, own_top);
    if (is_own && has_name && store_.tricks_of(file).decorated.contains(name))
      add(defined_elsewhere_, dotted);
    if ((!may_fill && !has_name) || !may_have(module)) continue;
    const Tricks& tricks = store_.tricks_of(file);
    if (tricks.set_attributes.contains(name) || tricks.filled_modules.contains(module)) add(set_, dotted);
  }
}

std::set<std::string> OutsideSetters::names_set() const {
  std::set<std::string> names = set_;
  for (const std::string& name : defined_elsewhere_)
    if (packages_that_export_.contains(before(name, "."))) names.insert(name);
  return names;
}

}  // namespace wheelaudit::python
