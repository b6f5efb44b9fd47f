// What is installed together, and runs in one Python process.
//
// A stack, a lock file and an environment are complete: one tree has all their distributions, and what it
// lacks is absent. A lone wheel is open. Its siblings may supply libraries, and all else that its
// requirements bring is taken to work.
#pragma once

#include <mutex>

#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/packaging/links.hpp"
#include "wheelaudit/python/code.hpp"

namespace wheelaudit::analysis {

// The wheels that go with a lone one.
struct Siblings {
  // The wheel of a required project.
  struct Required {
    std::string version;
    bool is_suitable = false;  // if not, none meets the requirement, and this is the newest
  };

  std::vector<std::shared_ptr<const Tree>> trees;
  std::map<std::string, Required> required;  // by project
  std::string numpy;                         // its version, if the lone wheel uses its C API
};

// What --import names.
struct AskedImports {
  Strings modules;
  std::vector<File> scripts;
};

class Installation final : public FileSource {
 public:
  // With a pool, Python is read on all threads.
  Installation(const Tree& tree, const FileSource& disk, Siblings siblings = {}, Pool* pool = nullptr,
               AskedImports asked = {});

  const Tree& tree() const { return tree_; }
  const std::vector<std::shared_ptr<const Tree>>& siblings() const { return siblings_.trees; }
  const AskedImports& asked() const { return asked_; }
  Pool* pool() const { return pool_; }
  // Platforms that look alike to Python share it. One thread at a time may use it.
  python::Code& code(const packaging::MarkerValues& markers) const;

  // The version of a required project that was among the inputs, if none met the requirement. Otherwise null.
  const std::string* unsuitable_version(const std::string& project) const;
  // The version of the NumPy that is installed with it, or nothing.
  std::string numpy_version() const;
  // Null if no distribution of the project was read.
  const Package* distribution(const std::string& project) const {
    return value_or(by_project_, project, nullptr);
  }
  bool is_required(const Package& package) const {
    return required_.contains(normal_project_name(package.name.project));
  }
  // What the other distributions require of a project, under any marker.
  using Demand = std::pair<const Package*, const Requirement*>;
  std::span<const Demand> demands_on(const std::string& project) const;

  Found open(const std::string& path) const override;
  // The library of that name in the `lib` folder of a complete installation. Null if there is none.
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
  const FileSource& disk_;
  Siblings siblings_;
  Pool* pool_;
  AskedImports asked_;
  std::unordered_map<std::string_view, std::vector<const File*>> by_name_;
  std::map<std::string, const Package*> by_project_;
  std::map<std::string, std::vector<Demand>> required_;
  packaging::ProjectLinks links_;
  mutable std::map<packaging::MarkerValues, python::Code> code_;
  mutable std::mutex mutex_;
  mutable const Package* latest_package_ = nullptr;
  mutable std::set<std::string> linked_to_latest_;
};

}  // namespace wheelaudit::analysis
