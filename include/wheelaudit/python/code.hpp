// The Python code of one tree, as one kind of Python would run it. Nothing is ever run: each file is read
// when it is first asked about, and only its steps are kept. They say nothing of the machine, so all targets
// with that kind of Python share them.
#pragma once

#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/python/namespaces.hpp"
#include "wheelaudit/python/steps.hpp"

namespace wheelaudit::python {

struct Workspace;

// Those of the markers that code can see.
packaging::MarkerValues visible_to_code(packaging::MarkerValues markers);

class Code {
 public:
  // A module that is imported, and the function of it that is called then, if any.
  struct Start {
    const Module* module;
    std::string_view function;
  };

  // To check every name that is taken, most modules must be parsed. That is always done in a complete
  // installation, and in a lone wheel if the caller has compiled its files.
  struct Scrutiny {
    std::unordered_set<const File*> uncompilable;  // by some Python
  };

  Code(const Tree& tree, packaging::MarkerValues markers, Pool* pool = nullptr,
       const Scrutiny* scrutiny = nullptr);
  Code(const Code&) = delete;
  Code& operator=(const Code&) = delete;
  ~Code();

  const Tree& tree() const { return tree_; }
  ModuleIndex& modules();
  NameStore& name_store();
  Namespaces& namespaces();
  StandardModules& standard_modules();
  // Sets of Pythons that what has been read may treat otherwise than the rest.
  std::set<Minors> divisions() const;
  // The files that Python runs as it starts.
  std::vector<const File*> start_up_files() const;
  // Those of one distribution, or those that belong to none. By name, with their packages.
  const std::vector<const Module*>& modules_of(const Package* owner);
  std::span<const File* const> files_of(const Package* owner);

  // The file is a module's source, a script or a `.pth` file.
  const ScriptSteps& steps_of(const File& file);
  // The same, but its functions may not have been tried. That takes half the time.
  const ScriptSteps& steps_on_import(const File& file);
  // Reads the `.pth` files, and puts on the path what they or the modules that they import add.
  void read_start_up(std::span<const File* const> files);
  // These read on all threads: some files with their functions, or each module of some distributions.
  void read_functions(std::span<const File* const> files);
  void read_whole(const std::vector<const Package*>& owners);
  // So does this: all that runs from some starts, and beside that each module of some distributions.
  void read_ahead(std::vector<Start> starts, const std::set<const Package*>& whole = {});
  // Finds what `modules_named_by` gives, on all threads. The second takes only those that were read ahead,
  // and reads on from what they name.
  void search_extensions(std::vector<const Module*> modules);
  void search_reached_extensions(const std::set<const Package*>& owners);

  bool has_read(const File& file) const;
  // Whether the code that has been read calls the function. Its steps are then among those of the caller.
  bool is_called(const FunctionSteps& function);
  // The files, and the names of other libraries, that the code which has been read may open or look for.
  const std::vector<const File*>& files_opened() const { return files_opened_; }
  const Strings& names_opened() const { return names_opened_; }
  // The files of a distribution that were asked about, and could not be followed to their end.
  const std::vector<const File*>& unread_files(const Package* owner);

  // The builds of an extension module that the platform's Python may take, as far as its version tells.
  std::vector<const File*> builds_taken(const Module& module) const;
  // Whether importing it does what its source says. An extension module comes before the source beside it, so
  // that holds only if one was compiled from the other.
  bool follows_source(const Module& module);
  // What the strings of an extension module show.
  const std::vector<const Module*>& modules_named_by(const Module& extension);
  // Whether the name is among a file's bytes, or that cannot be told.
  bool may_mention(const File& file, std::string_view name);
  // On all threads, if it was given any.
  void for_each_task(size_t count, const std::function<void(size_t)>& task) const;

 private:
  // Each distribution of a complete installation has its own, so that threads can read them side by side.
  Workspace& workspace_of(const Package* owner);
  std::vector<const File*> sources_of(const Package* owner);
  void collect_openings(Workspace& workspace);

  const Tree& tree_;
  packaging::MarkerValues markers_;
  Pool* pool_;
  const Scrutiny* scrutiny_;
  std::optional<ModuleIndex> index_;  // most audits never need one
  std::optional<NameStore> names_;
  std::unordered_map<const Package*, std::unique_ptr<Workspace>> workspaces_;
  std::unordered_map<const Package*, std::vector<const File*>> files_;
  std::unordered_map<const Package*, std::vector<const Module*>> modules_;
  std::unordered_set<const Package*> read_whole_;
  bool has_read_start_up_ = false;
  std::vector<const File*> files_opened_;
  Strings names_opened_;
  std::unordered_map<const Module*, std::vector<const Module*>> named_;
  std::map<std::pair<const File*, std::string>, bool> mentioned_;
  std::uint64_t bytes_searched_ = 0;
};

}  // namespace wheelaudit::python
