#include "wheelaudit/analysis/imports/makers.hpp"

#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::analysis {

using python::Step;

void Makers::add(const Step& step, bool is_at_start_up) {
  const File* file = step.at.file;
  if (step.kind == Step::Kind::set_name) {
    names_.insert(step.name);
  } else if (step.kind == Step::Kind::change_path) {
    path_changers_.insert(file->package);
  } else if (!step.name.empty()) {
    modules_.insert(step.name);
  } else {
    add_unique(hooks_[file->package], file);
    if (is_at_start_up) add_unique(hooks_at_start_up_, file);
  }
}

bool Makers::may_have_patched(python::Code& code, const File& file) const {
  const python::Module* module = code.modules().module_of(file);
  if (module == nullptr) return false;
  const std::string top = fmt::format("{}.", before(module->name, "."));
  std::optional<std::string> source;
  for (auto name = names_.lower_bound(top); name != names_.end() && name->starts_with(top); ++name) {
    if (!source) source = code.tree().read_source(file).value_or("");
    if (!name->ends_with('*') && python::has_word(*source, name->substr(name->rfind('.') + 1))) return true;
  }
  return false;
}

// A package's finder serves modules that have a stub or a public name, and a build leaves out extension
// modules.
Answer Makers::have_made_submodule(python::Code& code, const Step& absent) const {
  const python::Module& package = *absent.module;
  if (names_.contains(package.name + ".__path__")) return Answer::yes;
  if (absent.may_not_fail && may_have_patched(code, *absent.at.file)) return Answer::unknown;
  if (!package.is_package()) return Answer::no;
  const std::string_view name = std::string_view(absent.name).substr(package.name.size() + 1);
  const bool seems_served =
      !name.starts_with('_') || code.tree().find(fmt::format("{}/{}.pyi", package.folder, name)) != nullptr;
  const auto* hooks = find_in(hooks_, package.owner());
  if (seems_served && hooks != nullptr && names_.contains(package.name + ".*")) return Answer::yes;
  for (const python::Module* outer = &package; outer != nullptr && hooks != nullptr; outer = outer->parent)
    if (seems_served && contains(*hooks, outer->source)) return Answer::yes;
  return hooks != nullptr || is_quoted_by_own_hook(code, name, *absent.at.file) ? Answer::unknown
                                                                                : Answer::no;
}

Answer Makers::have_made_top_level(python::Code& code, std::string_view name, const File& asker) const {
  if (serve_at_start_up(code, name)) return Answer::yes;
  // Such a distribution has most often put its own copies of other projects on the path.
  if (path_changers_.contains(asker.package)) {
    const auto [names, is_new] = inner_names_.try_emplace(asker.package);
    for (const File* file : is_new ? code.files_of(asker.package) : std::span<const File* const>())
      if (python::is_module_file(*file))
        names->second.insert(file->name().starts_with("__init__.") ? base_name(parent_of(file->path))
                                                                   : before(file->name(), "."));
    if (names->second.contains(name)) return Answer::yes;
  }
  return path_changers_.contains(asker.package) || is_quoted_by_own_hook(code, name, asker) ? Answer::unknown
                                                                                            : Answer::no;
}

// Any hook counts in a script that the user names.
bool Makers::is_quoted_by_own_hook(python::Code& code, std::string_view name, const File& asker) const {
  const auto* hooks = find_in(hooks_, asker.package);
  return hooks != nullptr &&
         (asker.origin == File::Origin::machine || std::ranges::any_of(*hooks, [&](const File* hook) {
            return code.name_store().hook_quotes(*hook, name);
          }));
}

Answer Makers::have_made(python::Code& code, const Step& absent) const {
  if (absent.lack == Step::Lack::syntax) return Answer::no;
  if (modules_.contains(absent.name)) return Answer::yes;
  if (absent.errors != python::module_not_found_error) {
    const std::string module = absent.name.substr(0, absent.name.rfind('.'));
    if (names_.contains(absent.name)) return Answer::yes;
    if (names_.contains(module + ".*") || modules_.contains(module))
      return absent.name[module.size() + 1] == '_' && absent.lack == Step::Lack::submodule ? Answer::unknown
                                                                                           : Answer::yes;
  }
  if (absent.lack == Step::Lack::submodule) return have_made_submodule(code, absent);
  if (absent.module != nullptr) return Answer::no;
  const Answer is_made = have_made_top_level(code, before(absent.name, "."), *absent.at.file);
  return absent.lack == Step::Lack::name && is_made == Answer::unknown ? Answer::no : is_made;
}

}  // namespace wheelaudit::analysis
