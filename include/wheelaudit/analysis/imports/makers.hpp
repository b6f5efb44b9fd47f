// Code can make a module or a name that no file has: by a finder on sys.meta_path, by storing it in
// sys.modules, by a folder on sys.path, or by setting an attribute. This is what the replays have seen of
// that.
#pragma once

#include "wheelaudit/python/code.hpp"

namespace wheelaudit::analysis {

class Makers {
 public:
  // The step is one that hooks into imports, sets a name or changes the path.
  void add(const python::Step& step, bool is_at_start_up);
  // Whether what an `import_absent` lacks is there after all.
  Answer have_made(python::Code& code, const python::Step& absent) const;
  bool may_have_made(const Package* owner, std::string_view module) const {
    return modules_.contains(module) || (owner != nullptr && hooks_.contains(owner));
  }
  // Whether a finder that a `.pth` file installs names the top-level module.
  bool serve_at_start_up(python::Code& code, std::string_view name) const {
    return std::ranges::any_of(hooks_at_start_up_,
                               [&](const File* hook) { return code.name_store().hook_quotes(*hook, name); });
  }
  bool have_set(std::string_view name) const { return names_.contains(name); }
  // Whether a flag or a function of the file's package that it names has been set from outside.
  bool may_have_patched(python::Code& code, const File& file) const;

 private:
  Answer have_made_submodule(python::Code& code, const python::Step& absent) const;
  bool is_quoted_by_own_hook(python::Code& code, std::string_view name, const File& asker) const;
  Answer have_made_top_level(python::Code& code, std::string_view name, const File& asker) const;

  std::set<std::string_view> modules_;
  std::set<std::string_view> names_;
  std::map<const Package*, std::vector<const File*>> hooks_;  // that may make any module
  std::vector<const File*> hooks_at_start_up_;
  std::set<const Package*> path_changers_;
  mutable std::map<const Package*, std::set<std::string_view>> inner_names_;  // of their files and folders
};

}  // namespace wheelaudit::analysis
