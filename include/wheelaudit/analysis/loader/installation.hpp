// The files that come with an input: its own tree, its sibling wheels, and for a tree on disk, what lies
// around it.
#pragma once

#include <mutex>

#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/packaging/links.hpp"

namespace wheelaudit::analysis {

// The wheel of a required project that is among the inputs.
struct RequiredWheel {
  std::string version;
  bool is_suitable = false;  // if not, none meets the requirement, and this is the newest
};
using RequiredWheels = std::map<std::string, RequiredWheel>;  // by project

class Installation final : public FileSource {
 public:
  Installation(const Tree& tree, std::vector<const Tree*> siblings, const FileSource& disk,
               RequiredWheels required = {}, std::string sibling_numpy = "",
               const std::optional<std::vector<const Tree*>>& neighbours = {});

  const Tree& tree() const { return tree_; }
  const std::vector<const Tree*>& siblings() const { return siblings_; }
  // The version of a required project that was among the inputs, if none met the requirement. Otherwise null.
  const std::string* unsuitable_version(const std::string& project) const;
  // The version of the NumPy wheel that will be installed with it, or nothing.
  const std::string& sibling_numpy() const { return sibling_numpy_; }
  Found open(const std::string& path) const override;

  // A wheel of --stack has `neighbours`, though they may be none.
  bool is_in_stack() const { return is_in_stack_; }
  bool stack_has_wheel_of(const std::string& required_project) const {
    return is_in_stack_ && required_.contains(required_project);
  }
  // The library of that name in the `lib` folder of an environment or a stack. Null if there is none.
  const File* in_shared_folder(std::string_view name) const;
  // The libraries whose file name or SONAME is `name`.
  std::span<const File* const> named(std::string_view name) const;
  // The copy of a library that `requester` most likely means, in its own package or a linked one.
  const File* meant_by(const File& requester, std::string_view name) const;
  // A path as reports show it: from site-packages in a wheel, and from the root on disk.
  std::string display(const std::string& path) const;

 private:
  Found open_in_wheels(const std::string& path) const;
  bool may_supply(const File& library, const File& requester) const;

  const Tree& tree_;
  std::vector<const Tree*> siblings_;
  // Other wheels of its stack. A search path may lead into them, but nothing says that they are loaded first.
  std::vector<const Tree*> neighbours_;
  bool is_in_stack_;
  const FileSource& disk_;
  RequiredWheels required_;
  std::string sibling_numpy_;
  std::unordered_map<std::string_view, std::vector<const File*>> by_name_;
  packaging::ProjectLinks links_;
  mutable std::mutex mutex_;
  mutable const Package* latest_package_ = nullptr;
  mutable std::set<std::string> linked_to_latest_;
};

}  // namespace wheelaudit::analysis
