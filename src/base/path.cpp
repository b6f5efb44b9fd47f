#include "wheelaudit/base/path.hpp"

#include "wheelaudit/base/text.hpp"

namespace wheelaudit::inline base {

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view file_extension(std::string_view path) {
  const std::string_view name = base_name(path);
  const size_t dot = name.rfind('.');
  const std::string_view last = dot == std::string_view::npos || dot == 0 ? "" : name.substr(dot + 1);
  return !last.empty() && is_letter(last[0]) ? last : "";
}

std::string_view parent_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "" : path.substr(0, std::max<size_t>(slash, 1));
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && path.back() != '/') path += '/';
  return path.append(name);
}

std::string normal_path(std::string_view path) {
  const bool absolute = path.starts_with('/');
  const bool plain =
      !mentions(path, "./") && !mentions(path, "//") && !path.ends_with('.') && !path.ends_with('/');
  if (plain) return std::string(path);
  Strings parts;
  for (const std::string_view part : split(path, '/')) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !parts.empty() && parts.back() != "..")
      parts.pop_back();
    else if (part != ".." || !absolute)
      parts.emplace_back(part);
  }
  return (absolute ? "/" : "") + join(parts, "/");
}

bool is_within(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || folder.back() == '/' || path[folder.size()] == '/');
}

std::string relative_path(std::string_view path, std::string_view folder) {
  const Strings to = split_any(path, "/");
  const Strings from = split_any(folder, "/");
  const auto [rest_to, rest_from] = std::mismatch(to.begin(), to.end(), from.begin(), from.end());
  Strings parts(static_cast<size_t>(from.end() - rest_from), "..");
  parts.insert(parts.end(), rest_to, to.end());
  return parts.empty() ? "." : join(parts, "/");
}

std::string twin_folder(std::string_view folder) {
  if (folder.ends_with("/lib")) return std::string(folder) + "64";
  return std::string(folder.ends_with("/lib64") ? folder.substr(0, folder.size() - 2) : "");
}

bool is_shared_object_name(std::string_view name) {
  const size_t at = name.rfind(".so.");
  return name.ends_with(".so") ||
         (at != std::string_view::npos && at + 4 < name.size() && is_digit(name[at + 4]));
}

}  // namespace wheelaudit::inline base
