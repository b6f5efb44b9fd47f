#include "wheelaudit/packaging/layout.hpp"

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::packaging {

std::string site_packages_of(const WheelName& name) {
  const auto is_windows = [](const PlatformTag& tag) { return tag.system == PlatformTag::System::windows; };
  if (!name.platforms.empty() && std::ranges::all_of(name.platform_tags(), is_windows))
    return fmt::format("{}/Lib/site-packages", Tree::wheel_prefix);
  const std::vector<PythonTag> tags = name.python_tags();
  const bool exact = tags.size() == 1 && tags[0].implementation == "cp" && !tags[0].is_stable_abi();
  return fmt::format("{}/lib/{}/site-packages", Tree::wheel_prefix,
                     exact ? "python" + tags[0].version.text() : std::string(Tree::any_python));
}

std::string_view data_scheme_of(std::string_view member) {
  const size_t slash = member.find('/');
  if (slash == std::string_view::npos || !member.substr(0, slash).ends_with(".data")) return {};
  return before(member.substr(slash + 1), "/");
}

bool is_known_data_scheme(std::string_view scheme) {
  return scheme == "purelib" || scheme == "platlib" || scheme == "scripts" || scheme == "data" ||
         scheme == "headers";
}

std::string installed_path(std::string_view member, const std::string& site_packages) {
  const std::string_view scheme = data_scheme_of(member);
  if (!is_known_data_scheme(scheme)) return normal_path(join_path(site_packages, member));
  const std::string_view rest = member.substr(member.find('/') + 1 + scheme.size());
  if (scheme.ends_with("lib")) return normal_path(site_packages + std::string(rest));
  const char* folder = scheme == "scripts" ? "/bin" : scheme == "headers" ? "/include/site" : "";
  return normal_path(fmt::format("{}{}{}", Tree::wheel_prefix, folder, rest));
}

std::pair<std::string_view, std::string_view> split_folder_name(std::string_view folder) {
  const std::string_view stem = folder.substr(0, folder.rfind('.'));
  // Old tools left hyphens in the project's name, and some in the version.
  for (size_t at = stem.find('-'); at != std::string_view::npos; at = stem.find('-', at + 1))
    if (at + 1 < stem.size() && (is_digit(stem[at + 1]) || stem.find('-', at + 1) == std::string_view::npos))
      return {stem.substr(0, at), stem.substr(at + 1)};
  return {stem, ""};
}

}  // namespace wheelaudit::packaging
