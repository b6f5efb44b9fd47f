// Files that are only facts in memory, for testing a loader model of any system without its compiler.
#pragma once

#include <map>

#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/base/path.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/name.hpp"

namespace wheelaudit {

// A machine's disk.
class MemoryFiles final : public analysis::FileSource {
 public:
  void add(const std::string& path, std::shared_ptr<const Binary> binary) {
    files_[path] = {
        .member = path, .path = path, .binary = std::move(binary), .origin = File::Origin::machine};
  }

  analysis::Found open(const std::string& path) const override {
    const std::string normal = normal_path(path);
    if (const auto found = files_.find(normal); found != files_.end())
      return {analysis::Found::Status::file, &found->second};
    const auto lies_in_it = [&](const auto& entry) { return is_within(entry.first, normal); };
    return {std::ranges::any_of(files_, lies_in_it) ? analysis::Found::Status::folder
                                                    : analysis::Found::Status::absent};
  }

 private:
  std::map<std::string, File> files_;
};

// A wheel as the scan leaves it.
class MemoryWheel {
 public:
  explicit MemoryWheel(const std::string& file_name) {
    tree_.packages.push_back(std::make_unique<Package>(
        Package{.name = packaging::parse_wheel_name(file_name), .file_name = file_name}));
    tree_.site_packages = packaging::site_packages_of(package().name);
    tree_.listed = true;
  }

  void add(const std::string& member, std::shared_ptr<const Binary> binary) {
    add({.member = member, .binary = std::move(binary)});
  }

  void add(File file) {
    file.path = packaging::installed_path(file.member, tree_.site_packages);
    file.package = &package();
    tree_.files.push_back(std::move(file));
    tree_.index();
  }

  void read_with(std::shared_ptr<FileReader> reader) { tree_.reader = std::move(reader); }

  Package& package() { return *tree_.packages.front(); }
  const Tree& tree() const { return tree_; }

 private:
  Tree tree_;
};

}  // namespace wheelaudit
