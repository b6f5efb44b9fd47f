// An environment's Python may import more than its own .dist-info folders record: projects that setuptools
// installed as eggs, the folders that .pth files name, and in a venv with `include-system-site-packages`,
// those of the Python that it was made from (PEP 405; the `site` module).
#include "scan/environment.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/metadata.hpp"

namespace wheelaudit::scan {

namespace {

// Debian and Fedora each add folders of their own.
Strings site_folders_of(const std::string& prefix, std::string_view python_folder) {
  Strings folders;
  for (const char* library : {"local/lib", "local/lib64", "lib", "lib64"})
    for (const std::string_view python : {python_folder, std::string_view("python3")})
      for (const char* site : {"site-packages", "dist-packages"})
        folders.push_back(fmt::format("{}/{}/{}/{}", prefix, library, python, site));
  return folders;
}

// Python runs a line that starts with `import`. One environment is often layered on another that way.
Strings folders_in_pth_line(const std::string& site, const std::string& line) {
  if (line.starts_with('#')) return {};
  if (!line.starts_with("import ") && !line.starts_with("import\t"))
    return {line.starts_with('/') ? std::string(trim(line)) : join_path(site, trim(line))};
  Strings folders;
  for (const std::string& statement : split_any(line, ";"))
    if (mentions(statement, "addsitedir(") || mentions(statement, "sys.path"))
      for (const std::string& piece : split_any(statement, "\"'"))
        if (piece.starts_with('/')) folders.push_back(piece);
  return folders;
}

Strings folders_in_pth_files(const std::string& site) {
  Strings folders;
  for (const FolderEntry& entry : try_list_folder(site))
    if (entry.name.ends_with(".pth"))
      for (const std::string& line : split_any(try_read_file(join_path(site, entry.name)), "\r\n"))
        append(folders, folders_in_pth_line(site, line));
  return folders;
}

void add_projects_in(const std::string& folder, Tree& tree) {
  const bool is_audited = contains(tree.site_folders(), folder);
  for (const FolderEntry& entry : try_list_folder(folder)) {
    // The scan follows no links. The finder of an editable project may serve any name.
    if (!is_audited || (entry.type != FileType::regular && entry.type != FileType::folder) ||
        entry.name.ends_with(".pyc"))
      tree.other_modules.emplace(before(entry.name, "."));
    if (entry.name.ends_with(".py") && (entry.name.starts_with("_") && mentions(entry.name, "editable")))
      tree.has_unknown_modules = true;
    const std::string path = join_path(folder, entry.name);
    const std::string metadata = entry.name.ends_with(".dist-info") && !is_audited ? path + "/METADATA"
                                 : entry.name == "EGG-INFO" || entry.name.ends_with(".egg-info")
                                     ? (type_of(path) == FileType::folder ? path + "/PKG-INFO" : path)
                                     : "";
    if (metadata.empty()) continue;
    const Headers fields = packaging::parse_headers(try_read_file(metadata));
    if (!fields.get("Name").empty())
      tree.other_projects.emplace(normal_project_name(fields.get("Name")), fields.get("Version"));
  }
}

}  // namespace

void read_python_path(Tree& environment) {
  std::map<std::string, std::string> settings = read_venv_settings(environment.root);
  // virtualenv writes 3.12.4.final.0, and uv 3.12.4.
  Strings release = split_any(settings[settings.contains("version") ? "version" : "version_info"], ".");
  if (release.size() >= 3) {
    release.resize(3);
    environment.python_release = Version::parse(join(release, "."));
  }
  if (environment.site_packages.empty()) return;

  Strings sites{environment.site_packages};
  if (lower(settings["include-system-site-packages"]) == "true")
    append(sites, site_folders_of(std::string(parent_of(normal_path(settings["home"]))),
                                  base_name(parent_of(environment.site_packages))));
  for (const std::string& folder : environment.python_path) add_projects_in(folder, environment);
  for (const std::string& site : sites) {
    add_projects_in(site, environment);
    for (const std::string& folder : folders_in_pth_files(site)) add_projects_in(folder, environment);
  }
}

}  // namespace wheelaudit::scan
