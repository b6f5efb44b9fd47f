#include "wheelaudit/analysis/imports/import_memo.hpp"

namespace wheelaudit::analysis {

const ImportMemo::Entry* ImportMemo::find(const python::Module& module) const {
  const Entry* own = find_in(entries_, &module);
  return (own != nullptr && own->trace) || base_ == nullptr || is_own_(module) ? own : base_->find(module);
}

void ImportMemo::forget(const Importers& modules) {
  for (const void* module : modules) entries_.erase(module);
}

const ImportMemo::Try* ImportMemo::find_try(const python::SourceLine& at) const {
  const Try* own = find_in(tries_, at);
  return own != nullptr || base_ == nullptr ? own : base_->find_try(at);
}

void ImportMemo::add_extension(const python::Module& module) {
  if (known_extensions_.insert(&module).second) extensions_[module.owner()].push_back(&module);
}

std::vector<const python::Module*> ImportMemo::extensions_of(const Package* owner) const {
  std::vector<const python::Module*> modules = value_or(extensions_, owner, {});
  if (base_ != nullptr) append(modules, base_->extensions_of(owner));
  return modules;
}

void ImportMemo::add_importer(const void* asked, const void* importer) {
  if (base_ == nullptr) importers_[asked].insert(importer);
}

ImportMemo::Importers ImportMemo::leading_to(std::vector<const void*> asked) const {
  Importers leading(asked.begin(), asked.end());
  while (!asked.empty()) {
    const Importers* importers = find_in(importers_, asked.back());
    asked.pop_back();
    if (importers == nullptr) continue;
    for (const void* importer : *importers)
      if (leading.insert(importer).second) asked.push_back(importer);
  }
  return leading;
}

}  // namespace wheelaudit::analysis
