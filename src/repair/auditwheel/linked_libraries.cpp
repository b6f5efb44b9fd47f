#include "repair/auditwheel/linked_libraries.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/python/interpreter_names.hpp"

namespace wheelaudit::repair {

std::string linked_path(const analysis::LoadedObject* library) {
  return library != nullptr ? normal_path(chain_of_links(std::string(library->path)).back()) : "";
}

LinkedLibraries::LinkedLibraries(const Tree& tree, const BundleOptions& search)
    : installation_(tree, disk_), needs_(systems::find_linux_needs(installation_, {})) {
  if (needs_->architecture != nullptr) sources_.emplace(installation_, needs_->any_linux().traits, search);
}

LinkedLibraries::Found LinkedLibraries::of(const File& file,
                                           const std::function<bool(const std::string&)>& is_skipped) const {
  Found found;
  for (std::deque<const File*> queue{&file}; sources_ && !queue.empty(); queue.pop_front()) {
    const File& requester = *queue.front();
    for (const std::string& name : formats::elf_of(requester)->needed) {
      if (found.contains(name) || is_skipped(name)) continue;
      const analysis::LoadedObject* library =
          python::is_libpython(name) || sources_->is_out_of_reach(requester, name)
              ? nullptr
              : sources_->find(requester, name);
      if (library != nullptr && !formats::is_native_elf(*library->file)) library = nullptr;
      found[name] = library;
      if (library != nullptr) queue.push_back(library->file);
    }
  }
  return found;
}

}  // namespace wheelaudit::repair
