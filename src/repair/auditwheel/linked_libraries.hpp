#pragma once

#include "repair/sources.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/systems/linux/needs.hpp"

namespace wheelaudit::repair {

// auditwheel's `realpath`: it follows links to the file, and leaves links among the folders. Empty for null.
std::string linked_path(const analysis::LoadedObject* library);

// The libraries that a tree's files link, as the loader finds them on this machine with no help from Python.
class LinkedLibraries {
 public:
  // By the name that is needed. Null for one that is not found, or is no sound library.
  using Found = std::map<std::string, const analysis::LoadedObject*>;

  LinkedLibraries(const Tree& tree, const BundleOptions& search);

  // Without an architecture if the tree has no Linux binaries. Nothing else may be asked then.
  const systems::LinuxNeeds& needs() const { return *needs_; }
  // Those of `file`, and theirs in turn. What `is_skipped` is neither listed nor followed.
  Found of(const File& file, const std::function<bool(const std::string&)>& is_skipped) const;

 private:
  analysis::FileSystem disk_;
  analysis::Installation installation_;
  std::unique_ptr<const systems::LinuxNeeds> needs_;
  std::optional<LibrarySources> sources_;
};

}  // namespace wheelaudit::repair
