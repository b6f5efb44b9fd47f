#include "wheelaudit/python/outside_setters.hpp"

#include "python/names/tricks.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

class OutsideSetters {
 public:
  OutsideSetters(NameStore& store, const Strings& names) : store_(store), names_(names) {}

  // Threads may share it.
  void read(const File& file);
  std::set<std::string> names_set() const;

 private:
  // A name counts if its top-level package has the means to set it.
  struct Means {
    std::set<std::string> names;
    std::set<std::string, std::less<>> packages;
  };

  NameStore& store_;
  const Strings& names_;
  std::mutex mutex_;
  std::set<std::string> set_;
  // A decorator may export a definition from another module of its top-level package.
  Means by_decorator_;
  // A helper's helper may write a name that the module passes on.
  Means by_frame_;
};

void OutsideSetters::read(const File& file) {
  const std::string source = store_.modules().tree().read_source(file).value_or("");
  const Module* own = store_.modules().module_of(file);
  const std::string_view own_top = own != nullptr ? before(own->name, ".") : "";
  const bool has_setattr = has_word(source, "setattr");
  const bool has_frames = has_word(source, "f_globals");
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
      add(by_decorator_.packages, own_top);
    if (is_own && has_name && store_.tricks_of(file).decorated.contains(name))
      add(by_decorator_.names, dotted);
    if (is_own && has_frames && store_.tricks_of(file).writes_past_its_caller)
      add(by_frame_.packages, own_top);
    if (is_own && own->name == whole_module && has_word(source, name)) add(by_frame_.names, dotted);
    if ((!may_fill && !has_name) || !may_have(module)) continue;
    const Tricks& tricks = store_.tricks_of(file);
    if (tricks.set_attributes.contains(name) || tricks.filled_modules.contains(module)) add(set_, dotted);
  }
}

std::set<std::string> OutsideSetters::names_set() const {
  std::set<std::string> names = set_;
  for (const Means* means : {&by_decorator_, &by_frame_})
    for (const std::string& name : means->names)
      if (means->packages.contains(before(name, "."))) names.insert(name);
  return names;
}

}  // namespace

std::set<std::string> find_names_set_from_outside(Code& code, const Strings& names) {
  if (names.empty()) return {};
  std::vector<const File*> files;
  for (const File& file : code.tree().files)
    if (code.tree().is_complete() ? code.has_read(file) : is_python_source(file)) files.push_back(&file);
  OutsideSetters setters(code.name_store(), names);
  code.for_each_task(files.size(), [&](size_t i) { setters.read(*files[i]); });
  return setters.names_set();
}

}  // namespace wheelaudit::python
