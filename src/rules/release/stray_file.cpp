#include "wheelaudit/model/path.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

void add_stray(std::string member, std::string message, std::string help, Findings& out) {
  out.push_back({.severity = Severity::warning,
                 .member = std::move(member),
                 .message = std::move(message),
                 .help = std::move(help)});
}

void check_top_level(const Tree& tree, Findings& out) {
  // The folders of a checkout, which every project has.
  constexpr std::array common_names{"test",     "tests", "build", "dist",  "src",  "doc",  "docs", "example",
                                    "examples", "venv",  ".venv", ".eggs", ".git", ".nox", ".tox"};
  constexpr auto help =
      "name the packages to ship in the build's configuration, and build from a clean checkout";
  const std::string project = normal_project_name(tree.wheel()->name.project);
  for (const char* name : common_names)
    if (name != project && tree.folders.contains(join_path(tree.site_packages, name)))
      add_stray(
          fmt::format("{}/", name),
          "a folder with a common name installs at the top level, where it mixes with other projects' own",
          help, out);
  if (const File* file = tree.find(join_path(tree.site_packages, "__init__.py")))
    add_stray(file->member, "__init__.py installs at the top level, and makes a package of site-packages",
              help, out);
}

// A wheel for one Python may ship bytecode in place of its source.
bool is_stray_bytecode(const Tree& tree, const File& file) {
  if (!file.path.ends_with(".pyc") && !file.path.ends_with(".pyo")) return false;
  return mentions(tree.site_packages, Tree::any_python) || mentions(file.path, "/__pycache__/") ||
         tree.find(std::string_view(file.path).substr(0, file.path.size() - 1)) != nullptr;
}

void check_strays(const Subject& subject, Findings& out) {
  const Tree& tree = subject.tree;
  if (!subject.settings.upload || tree.wheel() == nullptr || !tree.listed) return;
  check_top_level(tree, out);
  std::unordered_map<std::string, const File*> by_lower_case;
  for (const File& file : tree.files) {
    if (file.is_folder) continue;
    if (is_stray_bytecode(tree, file))
      add_stray(file.member, "it ships bytecode, which serves one Python and may be stale",
                "build from a clean checkout; installers compile the source", out);
    const File& first = *by_lower_case.try_emplace(lower(file.path), &file).first->second;
    if (first.path != file.path)
      add_stray(file.member,
                fmt::format("its name differs only in case from {}, so one overwrites the other on a file "
                            "system like those of macOS and Windows",
                            first.member),
                "rename or remove one", out);
  }
}

}  // namespace

extern const Rule stray_file{.id = "stray-file",
                             .summary = "the wheel ships files that were not meant for it (with --upload)",
                             .severity = "warning",
                             .explanation =
                                 "A top-level folder such as `tests`, `build`, `src` or `docs` merges with "
                                 "that of every other project "
                                 "which makes the same mistake, unless it is the project's own name. A "
                                 "top-level `__init__.py`, `.pyc` "
                                 "files, and names that differ only in case are strays too.",
                             .impact = Impact::promise,
                             .check_input = check_strays};

}  // namespace wheelaudit
