// Which file `import` takes for a name (importlib's FileFinder). In each folder, a package with an `__init__`
// comes first, then an extension module, source and bytecode, and at last a bare folder. That is a namespace
// package, to which any distribution may add.
#pragma once

#include <mutex>

#include "wheelaudit/model/tree.hpp"
#include "wheelaudit/python/standard_modules.hpp"

namespace wheelaudit::python {

struct Module {
  bool is_package() const { return !folder.empty(); }
  bool is_namespace() const { return is_package() && file == nullptr; }
  bool is_within(const Module& package) const;
  // The builds that a Python may take, as far as its version tells.
  std::vector<const File*> builds_for(const Version& python) const;
  // Null for a namespace package, which is nobody's.
  const Package* owner() const { return file != nullptr ? file->package : nullptr; }

  std::string name;    // dotted
  std::string folder;  // of a package
  const Module* parent = nullptr;
  const File* file = nullptr;       // any one of its files
  const File* source = nullptr;     // if it is Python
  std::vector<const File*> builds;  // if it is an extension module
  std::string_view root;            // the folder on sys.path that it is found from
};

// Threads may share it, while none adds to the path.
class ModuleIndex {
 public:
  static constexpr size_t most_roots = 64;
  using Folders = std::span<const std::string_view>;
  explicit ModuleIndex(const Tree& tree, const packaging::MarkerValues& markers = {});

  const Tree& tree() const { return tree_; }
  // Whether a module can be imported from a fresh Python, by its name.
  bool is_on_path(const Module& module) const { return is_on_path(module.root); }
  bool is_on_path(std::string_view folder) const { return contains(roots_, folder); }
  void add_to_path(const std::string& folder);

  // Each gives null if there is none. `added` is what the importer's code has put on the path.
  const Module* top_level(std::string_view name, const Module* importer, Folders added = {});
  const Module* child(const Module& package, std::string_view name);
  const Module* module_of(const File& file);

  // How far a name leads, which may start with dots.
  struct Lookup {
    const Module* deepest = nullptr;  // null if the name is none of this tree's
    std::string_view absent;          // the part that was not found in it
  };
  Lookup look_up(std::string_view name, const Module* importer, Folders added = {});

  // In a complete installation, the start of a name that no distribution provides, and no release of Python.
  std::string_view absent_part(std::string_view name);

  // Whether a file or a folder has the path, where case is ignored.
  bool has_in_any_case(const std::string& path);
  // The paths of the files and folders in a folder, or at any depth.
  Strings list(const std::string& folder, bool deep);

 private:
  const Module* find(std::string_view folder, std::string_view name, const Module* parent);
  void find_files(const std::string& stem, Module& module) const;
  const Module* package_at(std::string_view folder, int depth);
  const Module* package_of(const File& file);

  const Tree& tree_;
  const StandardModules standard_;
  std::vector<std::string_view> roots_;
  size_t site_folders_;  // they come first among the roots
  std::unordered_map<std::string_view, std::vector<const File*>> compiled_;  // by path, without any suffix
  std::mutex mutex_;                                                         // for what follows
  std::unordered_map<std::string, const Module*> by_stem_;
  std::unordered_map<std::string_view, const Module*> by_folder_;
  std::deque<Module> modules_;
  std::vector<std::string_view> sorted_paths_;
  std::unordered_set<std::string> lower_paths_;
  std::string stem_;  // saves an allocation for each question
};

}  // namespace wheelaudit::python
