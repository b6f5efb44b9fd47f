// The Python code of one tree, as it would run on one platform. Nothing is ever run: each file is read when
// it is first asked about, and only its steps are kept.
#pragma once

#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/python/package_names.hpp"
#include "wheelaudit/python/steps.hpp"

namespace wheelaudit::python {

struct Workspace;

// For a module that is not the tree's, the start of its name that nothing provides. Empty if it is there.
using FindAbsent = std::function<std::string_view(std::string_view)>;

class Code {
 public:
  // Without `find_absent`, every module of another distribution is taken to be there.
  Code(const Tree& tree, packaging::MarkerValues markers, FindAbsent find_absent = {});
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code();

  const Tree& tree() const { return tree_; }
  std::string_view absent_part(std::string_view module) const {
    return find_absent_ ? find_absent_(module) : "";
  }
  ModuleIndex& modules();
  PackageNames& package_names();
  // By name, with their packages. In an environment, only those of the distributions that have binaries.
  const std::vector<const Module*>& all_modules();

  // The file is a module's source, a script or a `.pth` file.
  const ScriptSteps& steps_of(const File& file);
  // Whether the code that has been read calls the function. Its steps are then among those of the caller.
  bool is_called(const FunctionSteps& function);
  // The files that were asked about, and could not be followed to their end.
  const std::vector<const File*>& unread_files();

  // The builds of an extension module that the platform's Python may take, as far as its version tells.
  std::vector<const File*> builds_taken(const Module& module) const;
  // Whether importing it does what its source says. An extension module comes before the source beside it, so
  // that holds only if one was compiled from the other.
  bool follows_source(const Module& module);
  // What the strings of an extension module show.
  const std::vector<const Module*>& modules_named_by(const Module& extension);
  // Whether the name is among a file's bytes, or that cannot be told.
  bool may_mention(const File& file, std::string_view name);

 private:
  Workspace& workspace();

  const Tree& tree_;
  packaging::MarkerValues markers_;
  FindAbsent find_absent_;
  std::unique_ptr<Workspace> workspace_;  // most audits never need one
  std::optional<std::vector<const Module*>> all_modules_;
  std::unordered_map<const Module*, std::vector<const Module*>> named_;
  std::map<std::pair<const File*, std::string>, bool> mentioned_;
  std::uint64_t bytes_searched_ = 0;
};

}  // namespace wheelaudit::python
