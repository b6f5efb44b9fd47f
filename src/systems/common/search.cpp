#include "wheelaudit/systems/common/search.hpp"

#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

WheelFiles::WheelFiles(const Surroundings& surroundings, bool ignores_case) : surroundings_(surroundings) {
  if (!ignores_case) return;
  const auto add = [&](const Tree& tree) {
    for (const File* file : tree.binaries) by_lower_path_.emplace(lower(file->path), file);
  };
  add(surroundings.tree());
  for (const Tree* sibling : surroundings.siblings()) add(*sibling);
}

const File* WheelFiles::at(const std::string& path) const {
  if (!is_within(path, Tree::wheel_prefix)) return nullptr;
  if (const File* exact = surroundings_.open(path).file) return exact;
  const auto found = by_lower_path_.find(lower(normal_path(path)));
  // With the same case, it was the way there that failed.
  return found == by_lower_path_.end() || found->second->path == normal_path(path) ? nullptr : found->second;
}

bool LibrarySearch::look_at(const std::string& path, Via via) {
  const File* file = files_.at(path);
  if (file != nullptr && platform_.slice_of(*file) != nullptr) {
    found = {file, {path, via}};
    return true;
  }
  if (unusable == nullptr) unusable = file;
  return pass_over(std::string(parent_of(path)), via);
}

bool LibrarySearch::look_in(std::string_view folder, Via via) {
  return look_at(join_path(folder, name), via);
}

bool LibrarySearch::ask_system(bool is_promised) {
  return is_promised ? take_promise(Via::system) : pass_over(std::string(promised_folder), Via::system);
}

bool LibrarySearch::take_promise(Via via) {
  const File& file = platform_.promise(name);
  found = {&file, {file.path, via}};
  return true;
}

bool LibrarySearch::pass_over(std::string place, Via via, Attempt::Outcome outcome) {
  trail.push_back({std::move(place), via, outcome});
  return false;
}

std::optional<std::string> expand_token(std::string_view path, std::string_view token, const File& file) {
  if (!is_within(path, token)) return std::nullopt;
  return fmt::format("{}{}", parent_of(file.path), path.substr(token.size()));
}

}  // namespace wheelaudit
