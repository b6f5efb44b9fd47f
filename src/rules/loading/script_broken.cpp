// The kernel starts a script with the program that its `#!` line names, up to the first blank or line feed.
// Installers rewrite that line only if it starts `#!python`. pip keeps a member's execute bit, and adds none.
#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject, Text, Text> foreign_interpreter{"interpreter", "its #! line names {}, which {}",
                                                             "{2}"};
constexpr CauseType<> carriage_return{
    "carriage-return", "its #! line ends in a carriage return, which Unix takes as part of the last word",
    "save it with LF line ends"};
constexpr CauseType<Subject, Text> system_python{
    "system-python", "its #! line names {}, so in a virtual environment it runs another Python", "{1}"};
constexpr CauseType<> not_executable{
    "not-executable", "the program has no execute bit, so once pip has installed it, running it is denied",
    "chmod +x it before the wheel is packed, and pack on a system that keeps modes", "",
    "chmod +x it after it is installed"};
constexpr CauseType<Subject, Text, Text> command_without_package{
    "no-package", "the command {} runs {}, but {} is not in the wheel, and no requirement is named for it",
    "name the module as it is imported, and see that the build finds its package"};

std::string first_line_of(const Tree& tree, const File& script) {
  constexpr size_t read_by_the_kernel = 256;
  std::string head;
  tree.read(script,
            [&](std::string_view chunk) { head += chunk.substr(0, read_by_the_kernel - head.size()); });
  return std::string(before(head, "\n"));
}

std::optional<Finding> interpreter_fault(std::string_view line) {
  constexpr std::array system_folders{"/bin",      "/sbin",        "/usr/bin",
                                      "/usr/sbin", "/usr/libexec", "/usr/local/bin"};
  if (line.starts_with("#!python")) return std::nullopt;
  const Strings words = split_any(line.substr(2));
  if (words.empty()) return std::nullopt;
  const bool is_sought =
      words[0].ends_with("/env") && contains(system_folders, parent_of(words[0])) && words.size() > 1;
  const std::string& program = words[is_sought ? 1 : 0];
  const bool is_python = mentions(lower(program.substr(program.find_last_of("/\\") + 1)), "python");
  const std::string help = is_python
                               ? "start it with #!python, or make it an entry point in [project.scripts]"
                               : "name the interpreter as #!/usr/bin/env NAME";
  const bool is_a_path = !is_sought || mentions(program, "/");
  if (is_a_path && !contains(system_folders, parent_of(program)))
    return Finding{foreign_interpreter(
        program, before(program, "/\\") == program ? "is no path" : "is a path of the build machine", help)};
  if (line.ends_with('\r')) return Finding{carriage_return()};
  if (is_a_path && is_python) return Finding{system_python(program, help), "", Severity::warning};
  return std::nullopt;
}

bool is_bundled_program(const File& file) {
  return file.is_native() && file.native()->is_program() && !is_shared_object_name(file.name());
}

void check_command(const Tree& tree, const File& file, Findings& out) {
  if (const std::string line = file.has_shebang ? first_line_of(tree, file) : ""; line.starts_with("#!")) {
    if (std::optional<Finding> fault = interpreter_fault(line)) {
      fault->member = file.member;
      fault->breaks = {std::string(file.name())};
      out.push_back(std::move(*fault));
    }
  }
  if (!file.is_executable) out.push_back({not_executable(), file.member, Severity::warning});
}

// A program may be a sample that is only read, or the package may set the bit before it runs it.
void check_inner_programs(const Tree& tree, const std::vector<const File*>& programs, Findings& out) {
  if (programs.empty()) return;
  python::Code code(tree, packaging::markers_of(tree.wheel()->name));
  python::Evidence evidence(code);
  const bool changes_modes = evidence.may_change_modes(tree.wheel());
  for (const File* file : programs) {
    const bool is_run =
        !changes_modes && (base_name(parent_of(file->path)) == "bin" || evidence.naming_of(*file));
    out.push_back({not_executable(), file->member, is_run ? Severity::warning : Severity::note});
  }
}

bool has_top_level(python::ModuleIndex& own, std::string_view name) {
  return python::is_standard_module(name) || own.top_level(name, nullptr) != nullptr;
}

// A command may run a requirement's module, unless the name shows that the wheel's own was meant.
bool may_be_of_a_requirement(const Package& wheel, python::ModuleIndex& own, const Strings& parts) {
  const std::string top = normal_project_name(parts[0]);
  if (std::ranges::any_of(wheel.requirements,
                          [&](const Requirement& each) { return mentions(each.project, top); }))
    return true;
  const bool misnames_its_own =
      has_top_level(own, lower(parts[0])) || (parts.size() > 1 && has_top_level(own, parts[1]));
  return !wheel.requirements.empty() && !misnames_its_own && top != normal_project_name(wheel.name.project);
}

// `module-missing` tells of a module in a package that the wheel has. Here the whole package is absent.
void check_entry_points(const Tree& tree, Findings& out) {
  const Package& wheel = *tree.wheel();
  const auto changes_the_path = [](const File& file) { return file.path.ends_with(".pth"); };
  if (!wheel.entry_points || std::ranges::any_of(tree.files, changes_the_path)) return;
  python::ModuleIndex own(tree);
  for (const packaging::EntryPoint& entry : packaging::parse_entry_points(*wheel.entry_points)) {
    const Strings parts = split_any(before(entry.target.value_or(""), ":["), ". \t");
    if (!entry.is_script() || parts.empty() || has_top_level(own, parts[0]) ||
        may_be_of_a_requirement(wheel, own, parts))
      continue;
    out.push_back({.cause = command_without_package(entry.name, join(parts, "."), parts[0]),
                   .member = join_path(wheel.dist_info, "entry_points.txt"),
                   .severity = Severity::warning,
                   .breaks = {entry.name}});
  }
}

void check_scripts(const InputContext& input, Findings& out) {
  const Tree& tree = input.tree;
  const auto is_windows = [](const PlatformTag& tag) { return tag.system == PlatformTag::System::windows; };
  if (tree.wheel() == nullptr) return;
  if (input.settings.upload) check_entry_points(tree, out);
  if (std::ranges::all_of(tree.wheel()->name.platform_tags(), is_windows)) return;
  const std::string commands = join_path(tree.root, "bin");
  std::vector<const File*> inner_programs;
  for (const File& file : tree.files) {
    if (!file.has_shebang && !is_bundled_program(file)) continue;
    if (parent_of(file.path) == commands)
      check_command(tree, file, out);
    else if (!file.has_shebang && !file.is_executable)
      inner_programs.push_back(&file);
  }
  check_inner_programs(tree, inner_programs, out);
}

}  // namespace

extern const Rule script_broken{
    .id = "script-broken",
    .summary = "a command's #! line names the build machine, or a program lacks its execute bit",
    .severity = "error; warning for the bit, the system's own Python, or an absent package",
    .explanation =
        "Installers rewrite the first line of a script in `.data/scripts` only if it is `#!python`. Any "
        "other must name a program that users have. A script or a program also needs its execute bit in the "
        "archive. That is a note for a program inside a package, if the code mentions chmod, or if it "
        "neither lies in a `bin` folder nor is named by the code. With --upload, a command of "
        "entry_points.txt whose top-level package is absent counts too.",
    .example = {"A script starts with `#!/home/builder/venv/bin/python`.",
                "Start it with `#!python`, or make it an entry point in `[project.scripts]`."},
    .remedy = use_another_build,
    .impact = Impact::program,
    .check_input = check_scripts};

}  // namespace wheelaudit::rules
