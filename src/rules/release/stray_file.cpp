#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto name_the_packages =
    "name the packages to ship in the build's configuration, and build from a clean checkout";
constexpr CauseType<> top_level_init{
    "top-level-init", "__init__.py installs at the top level, and makes a package of site-packages",
    name_the_packages};
constexpr CauseType<> part_of_checkout{
    "checkout",
    "a part of the source tree installs at the top level, where other projects may install the same name",
    name_the_packages};
constexpr CauseType<> shipped_bytecode{"bytecode",
                                       "it ships bytecode, which serves one Python and may be stale",
                                       "build from a clean checkout; installers compile the source"};
constexpr CauseType<Subject> same_but_for_case{"case",
                                               "its name differs only in case from {}, so one overwrites the "
                                               "other on a file system like those of macOS and Windows",
                                               "rename or remove one"};

// What a checkout has at its top, and so every project that ships it by mistake.
bool is_of_a_checkout(const std::string& name, bool is_folder) {
  static const Strings folders = split_any(
      "test tests benchmarks build dist src data scripts doc docs example examples venv .venv .eggs .git "
      ".nox .tox *.egg-info __MACOSX");
  static const Strings files = split_any(
      "setup.py setup.cfg pyproject.toml conftest.py test.py tests.py README README.* LICENSE LICENSE.*");
  return glob_match_any(is_folder ? folders : files, name);
}

void check_top_level(const Tree& tree, Findings& out) {
  const std::string project = normal_project_name(tree.wheel()->name.project);
  std::set<std::string_view> seen;
  for (const File& file : tree.files) {
    if (file.is_folder || !is_within(parent_of(file.path), tree.site_packages)) continue;
    const std::string_view path = std::string_view(file.path).substr(tree.site_packages.size() + 1);
    if (!seen.insert(before(path, "/")).second) continue;
    const std::string top(before(path, "/"));
    if (path == "__init__.py")
      out.push_back({top_level_init(), top, Severity::warning});
    else if (top != project && top != project + ".py" && is_of_a_checkout(top, top != path))
      out.push_back({part_of_checkout(), top == path ? top : top + "/", Severity::warning});
  }
}

// A wheel for one Python may ship bytecode in place of its source.
bool is_stray_bytecode(const Tree& tree, const File& file) {
  if (!file.path.ends_with(".pyc") && !file.path.ends_with(".pyo")) return false;
  return mentions(tree.site_packages, Tree::any_python) || mentions(file.path, "/__pycache__/") ||
         tree.find(std::string_view(file.path).substr(0, file.path.size() - 1)) != nullptr;
}

void check_strays(const InputContext& input, Findings& out) {
  const Tree& tree = input.tree;
  if (!input.settings.upload || tree.wheel() == nullptr || !tree.listed) return;
  check_top_level(tree, out);
  std::unordered_map<std::string, const File*> by_folded_path;
  for (const File& file : tree.files) {
    if (file.is_folder) continue;
    if (is_stray_bytecode(tree, file)) out.push_back({shipped_bytecode(), file.member, Severity::warning});
    const File& first = *by_folded_path.try_emplace(fold_case(file.path), &file).first->second;
    if (first.path != file.path)
      out.push_back({same_but_for_case(first.member), file.member, Severity::warning});
  }
}

}  // namespace

extern const Rule stray_file{
    .id = "stray-file",
    .summary = "the wheel ships files that were not meant for it (with --upload)",
    .severity = "warning",
    .explanation =
        "A top-level `tests`, `build`, `src`, `docs`, `setup.py`, `README.md` or the like collides with that "
        "of every other project which makes the same mistake, unless it is the project's own name. A "
        "top-level `__init__.py`, `.pyc` files, and names that differ only in case are strays too.",
    .example = {"The wheel installs a top-level `tests` package.",
                "Name the packages to ship, as with `include = [\"demo*\"]` for setuptools."},
    .impact = Impact::promise,
    .check_input = check_strays};

}  // namespace wheelaudit::rules
