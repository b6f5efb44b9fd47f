#include "systems/common/search.hpp"

namespace wheelaudit::systems {

WheelFiles::WheelFiles(const analysis::Installation& installation, bool ignores_case)
    : installation_(installation) {
  if (!ignores_case) return;
  const auto add = [&](const Tree& tree) {
    for (const File* file : tree.binaries) by_lower_path_.emplace(lower(file->path), file);
  };
  add(installation.tree());
  for (const auto& sibling : installation.siblings()) add(*sibling);
}

const File* WheelFiles::at(const std::string& path) const {
  if (!is_within(path, Tree::wheel_prefix)) return nullptr;
  if (const File* exact = installation_.open(path).file) return exact;
  const auto found = by_lower_path_.find(lower(normal_path(path)));
  // With the same case, it was the way there that failed.
  return found == by_lower_path_.end() || found->second->path == normal_path(path) ? nullptr : found->second;
}

bool LibrarySearch::look_at(const std::string& path, analysis::Via via) {
  const File* file = files_.at(path);
  if (file != nullptr && platform_.slice_of(*file) != nullptr) {
    found = {file, {path, via}};
    return true;
  }
  if (unusable == nullptr) unusable = file;
  return pass_over(std::string(parent_of(path)), via);
}

bool LibrarySearch::look_in(std::string_view folder, analysis::Via via) {
  return look_at(join_path(folder, name), via);
}

bool LibrarySearch::ask_system(bool is_promised) {
  return is_promised ? take_promise(analysis::Via::system)
                     : pass_over(std::string(analysis::promised_folder), analysis::Via::system);
}

bool LibrarySearch::take_promise(analysis::Via via) {
  const File& file = platform_.promise(name);
  found = {&file, {file.path, via}};
  return true;
}

bool LibrarySearch::pass_over(std::string place, analysis::Via via, analysis::Attempt::Outcome outcome) {
  trail.push_back({std::move(place), via, outcome});
  return false;
}

std::optional<std::string> expand_token(std::string_view path, std::string_view token, const File& file) {
  if (!is_within(path, token)) return std::nullopt;
  return fmt::format("{}{}", parent_of(file.path), path.substr(token.size()));
}

}  // namespace wheelaudit::systems
