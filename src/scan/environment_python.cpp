// A venv's bin/python is a link to a Python elsewhere, or a copy that needs that Python's standard library.
// It looks for packages only in the lib/pythonX.Y of its own release. So once the link leads to another
// release, as after an upgrade of the system, nothing that was installed imports. It is never run to find
// out.
#include "scan/environment.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/standard_modules.hpp"

namespace wheelaudit::scan {

namespace {

// 3.12 for `python3.12`, `python3.12t`, `platform-python3.12` or `pypy3.12-c`. Empty for `python3`.
Version release_in_name(std::string_view name) {
  for (const std::string_view word : {"python", "pypy"}) {
    if (!mentions(name, word)) continue;
    const std::string_view rest = name.substr(name.find(word) + word.size());
    const Version number = Version::parse(rest.substr(0, rest.find_first_not_of("0123456789.")));
    if (number.size() >= 2) return {number[0], number[1]};
  }
  return {};
}

// The folders such as lib/python3.12 that have `mark` in them.
std::map<std::string, Version> release_folders(std::string_view prefix, std::string_view mark) {
  std::map<std::string, Version> folders;
  for (const char* library : {"lib", "lib64"}) {
    for (const FolderEntry& entry : try_list_folder(join_path(prefix, library))) {
      const std::string folder = real_path(fmt::format("{}/{}/{}", prefix, library, entry.name));
      if (const Version release = release_in_name(entry.name);
          !release.empty() && entry.type == FileType::folder && !is_absent(join_path(folder, mark)))
        folders.emplace(folder, release);
    }
  }
  return folders;
}

// By its name, or else by the one standard library beside it. Empty if neither tells.
Version release_of(const std::string& python) {
  const std::string real = real_path(python);
  if (const Version named = release_in_name(base_name(real)); !named.empty()) return named;
  const auto libraries = release_folders(parent_of(parent_of(real)), "os.py");
  return libraries.size() == 1 ? libraries.begin()->second : Version();
}

Strings projects_in(const std::string& release_folder) {
  Strings projects;
  for (const FolderEntry& entry : try_list_folder(release_folder + "/site-packages"))
    if (entry.name.ends_with(".dist-info"))
      projects.push_back(normal_project_name(packaging::split_folder_name(entry.name).first));
  return projects;
}

bool has_python(const std::string& folder, const Version& release) {
  return std::ranges::any_of(try_list_folder(folder), [&](const FolderEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    const bool is_python =
        contains(std::array{"python", "pypy"}, before(entry.name, "3")) && !mentions(entry.name, "-");
    if (!is_python || type_of(path) != FileType::regular) return false;
    const Version found = release_of(path);
    return found.empty() || found == release;
  });
}

std::string find_lost_python(const std::string& root, const std::string& python) {
  if (type_of(python) == FileType::absent && !is_absent(python)) return chain_of_links(python).back();
  std::map<std::string, std::string> settings = read_venv_settings(root);
  if (settings["home"].empty() || type_of(root + "/bin") != FileType::folder) return "";
  if (is_absent(python)) return python;
  const auto folders = release_folders(root, "site-packages");
  if (!is_within(real_path(python), root) || folders.size() != 1) return "";
  const Version& release = folders.begin()->second;
  return has_python(settings["home"], release) ? "" : join_path(settings["home"], "python" + release.text());
}

}  // namespace

std::map<std::string, std::string> read_venv_settings(const std::string& root) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : split_assignments(try_read_file(root + "/pyvenv.cfg")))
    settings[lower(trim(key))] = trim(value);
  return settings;
}

Strings inspect_python(Tree& environment) {
  const std::string& root = environment.root;
  const std::string python =
      root +
      (is_absent(root + "/bin/python") && !is_absent(root + "/bin/python3") ? "/bin/python3" : "/bin/python");
  PythonFault& fault = environment.python_fault;
  fault.lost = find_lost_python(root, python);
  const Version release =
      type_of(python) == FileType::regular && fault.lost.empty() ? release_of(python) : Version();
  if (release.empty()) return {};
  const std::string home = read_venv_settings(root)["home"];
  const bool is_copy = is_within(real_path(python), root) && !home.empty();
  environment.markers[std::string(python::library_differences)] =
      python::compare_standard_library(is_copy ? real_path(home) + "/python" : real_path(python), release);

  const auto folders = release_folders(root, "site-packages");
  std::set<std::string> seen{"setuptools", "wheel"};  // venv once added these itself
  bool has_own_folder = false;
  for (const auto& [folder, own] : folders) {
    if (own != release) continue;
    has_own_folder = true;
    for (const std::string& project : projects_in(folder)) seen.insert(project);
  }
  Strings replaced;
  for (const auto& [folder, own] : folders) {
    // A prefix may hold a second Python.
    if (own == release || !is_absent(folder + "/os.py")) continue;
    Strings stranded = projects_in(folder);
    if (has_own_folder) {
      replaced.push_back(folder);
      std::erase_if(stranded, [&](const std::string& project) { return seen.contains(project); });
    }
    if (!stranded.empty()) fault = {"", real_path(python), release, own, stranded, chain_of_links(python)};
  }
  return replaced;
}

}  // namespace wheelaudit::scan
