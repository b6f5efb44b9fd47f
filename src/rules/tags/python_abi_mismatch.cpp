#include "rules/tags/python_api.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/packaging/requires_python.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto install_again = "install the package again, with this Python";
constexpr auto no_export_function =
    "the import fails with: dynamic module does not define module export function (PyInit_{0})";
constexpr CauseType<Text, Text, Text, Text, Text, Subject> suffix_of_other_python{
    "suffix", "the suffix {} does not suit every Python that can install a {} wheel on {}", "{3}", "{4}"};
constexpr CauseType<Subject, Text, Text> suffix_of_other_environment{
    "suffix", "the suffix .{}.so is not imported by the environment's Python, {}", install_again, "{2}",
    install_again};
// The first field of these is the module's name.
constexpr CauseType<Text, Text, Text> only_export_hook{
    "export-hook", "it defines only {1}, which Python {2} does not call",
    "define PyInit_ too, or tag the wheel for Python 3.15 and later", no_export_function};
constexpr CauseType<Text, Text> library_hides_source{
    "hides-source", "it is a plain library, but Python imports it in place of {1}",
    "give the library another name than the module", no_export_function};
constexpr CauseType<Text, Text> other_init_function{
    "init-function", "it defines {1}, but importing it calls PyInit_{0}",
    "give the file and the module the same name, and export the function", no_export_function};

using Builds = std::vector<const File*>;

// Only Windows imports `.pyd`, and nothing else. A file of another system is for `architecture-mismatch`.
bool has_ending_of(const PlatformTag& platform, const File& file) {
  return file.binary->format != format_for(platform) ||
         python::has_pyd_suffix(file.path) == (platform.system == PlatformTag::System::windows);
}

bool any_importable(const Builds& builds, const PythonTag& python, const PlatformTag& platform) {
  const Strings abis = python::importable_abis(python, platform);
  return abis.empty() || std::ranges::any_of(builds, [&](const File* file) {
           return has_ending_of(platform, *file) && glob_match_any(abis, python::ModuleName(file->path).abi);
         });
}

std::string how_to_name(const PythonTag& tag, const PlatformTag& platform, const python::ModuleName& module) {
  if (platform.system == PlatformTag::System::windows &&
      (module.abi.empty() || module.abi.starts_with("abi3")))
    return fmt::format("name it {}.pyd", module.name);
  if (tag.abi == "abi3t" && module.abi.starts_with("abi3"))
    return fmt::format("name it {}.abi3t.so, since free-threaded Python does not import .abi3.so",
                       module.name);
  return tag.is_stable_abi()
             ? "build the module for the limited API (py_limited_api=True), or tag the wheel for one Python"
             : "build with the Python that the tag names, in a clean build folder";
}

// The interpreters that a tag lets pip install the wheel for. `py3` means each CPython that Requires-Python
// allows.
std::vector<PythonTag> interpreters_of(const PythonTag& tag, const Package& wheel) {
  if (tag.implementation != "py") return {tag};
  constexpr unsigned oldest_minor = 9;
  const std::string allowed = wheel.metadata ? wheel.metadata->get("Requires-Python") : "";
  std::vector<PythonTag> interpreters;
  for (unsigned minor = std::max(oldest_minor, tag.version[1]);
       minor <= python::newest_cpython_minor() && tag.version[0] == 3; ++minor)
    if (packaging::admits_python(allowed, {3, minor}))
      interpreters.emplace_back(fmt::format("cp3{}", minor), fmt::format("cp3{}", minor));
  return interpreters;
}

// Python passes over a file with another's suffix, and takes the source beside it if there is any.
std::pair<std::string, std::optional<Impact>> outcome_of_import(const Tree& tree, const File& module) {
  const File* source = tree.find(fmt::format("{}.py", python::without_suffixes(module.path)));
  if (source == nullptr) return {"the import fails with: ModuleNotFoundError", std::nullopt};
  return {fmt::format("such a Python imports {} in its place", source->member), Impact::promise};
}

void check_suffixes(const Tree& tree, const Builds& builds, Findings& out) {
  const Package& wheel = *tree.wheel();
  for (const PlatformTag& platform : wheel.name.platform_tags()) {
    if (platform.system == PlatformTag::System::any || platform.system == PlatformTag::System::other)
      continue;
    for (const PythonTag& tag : wheel.name.python_tags()) {
      // In a compressed tag set, an interpreter pairs only with its own ABI.
      if (tag.abi.starts_with("cp") && !tag.abi.starts_with("cp" + replace_all(tag.version.text(), ".", "")))
        continue;
      const std::vector<PythonTag> interpreters = interpreters_of(tag, wheel);
      const auto served = std::ranges::count_if(
          interpreters, [&](const PythonTag& python) { return any_importable(builds, python, platform); });
      if (std::cmp_equal(served, interpreters.size())) continue;
      const python::ModuleName module(builds[0]->path);
      const std::string claim =
          fmt::format("{}{}-{}", tag.implementation, replace_all(tag.version.text(), ".", ""), tag.abi);
      const std::string suffix = fmt::format(".{}{}", module.abi.empty() ? "" : module.abi + ".",
                                             python::has_pyd_suffix(builds[0]->path) ? "pyd" : "so");
      const auto [consequence, impact] = outcome_of_import(tree, *builds[0]);
      // One build for each of several versions is deliberate.
      out.push_back(
          {.cause = suffix_of_other_python(suffix, claim, platform.architecture,
                                           how_to_name(tag, platform, module), consequence, module.abi),
           .member = builds[0]->member,
           .severity = served > 1 ? Severity::warning : Severity::error,
           .impact = impact,
           .details = {{"suffix", module.abi}}});
      return;
    }
  }
}

void check_installed_suffixes(const Tree& tree, const Builds& builds,
                              const std::set<const Package*>& with_own_build, Findings& out) {
  const auto is_refused = [&](const File* file) {
    return python::environment_imports(tree, *file) == Answer::no;
  };
  if (!tree.is_in_site_folder(builds[0]->path) || !std::ranges::all_of(builds, is_refused)) return;
  const std::string abi = python::ModuleName(builds[0]->path).abi;
  // Deep in a package, a build for another Python may be a helper for that Python.
  const Package* package = builds[0]->package;
  const bool has_own_build = with_own_build.contains(package);
  const bool says_native =
      package != nullptr && package->wheel && !mentions(package->wheel->get("Tag"), "-none-");
  const auto [consequence, impact] = outcome_of_import(tree, *builds[0]);
  out.push_back({.cause = suffix_of_other_environment(abi, tree.python.text(), consequence),
                 .member = builds[0]->member,
                 .severity = says_native && !has_own_build ? Severity::error : Severity::warning,
                 .impact = impact,
                 .details = {{"suffix", abi}}});
}

bool is_for_python_3(const Tree& tree) {
  if (tree.wheel() == nullptr) return tree.kind == InputKind::environment && tree.python[0] != 2;
  return std::ranges::none_of(tree.wheel()->name.python_tags(), [](const PythonTag& tag) {
    return tag.version[0] == 2 && tag.implementation != "py";
  });
}

constexpr Version first_with_export_hook{3, 15};  // PEP 793

void check_export_hook(const Tree& tree, const File& file, const Strings& entry_points, Findings& out) {
  if (std::ranges::any_of(entry_points, [](const std::string& name) { return name.starts_with("PyInit"); }))
    return;
  Strings older;
  for (const python::PythonInstallation& python : cpythons_of(tree))
    if (python.version < first_with_export_hook && python::imports_suffix(python, file) != Answer::no)
      older.push_back(python::series_of(python));
  if (older.empty()) return;
  out.push_back(
      {.cause = only_export_hook(python::ModuleName(file.path).name, entry_points[0], listed(older)),
       .member = file.member,
       .details = {{"entry_point", entry_points[0]}, {"pythons", older}}});
}

// Python takes NAME.so before NAME.py, though it is only the library that the source opens.
void check_hidden_source(const Tree& tree, const File& library, python::Evidence& evidence, Findings& out) {
  const python::ModuleName module(library.path);
  const File* source = tree.find(fmt::format("{}.py", python::without_suffixes(library.path)));
  if (source == nullptr || python::is_extension_module(library) || library.name() != module.name + ".so")
    return;
  const std::optional<python::SourceLine> opening = evidence.opening_of(library);
  out.push_back({library_hides_source(module.name, source->member), library.member,
                 opening && opening->file == source ? Severity::error : Severity::warning});
}

void check_entry_points(const InputContext& input, const Needs& needs, Findings& out) {
  if (!is_for_python_3(input.tree)) return;
  python::Evidence evidence(input.installation.code(analysis::markers_for(input.tree, needs.platform.get())));
  for (const analysis::Load& load : needs.graph->loads) {
    const File& file = load.entry();
    const python::ModuleName module(file.path);
    // Windows asks only the file itself, and a debug build there has `_d` after the module's name.
    const bool is_dll = file.binary->format == Binary::Format::pe;
    const bool is_unsettled =
        is_dll ? module.name.ends_with("_d")
               : std::ranges::any_of(load.missing_libraries, [&](const analysis::MissingLibrary& library) {
                   return analysis::may_export(library.name, "PyInit_" + module.name);
                 });
    if (module.has_module_suffix && !is_dll) check_hidden_source(input.tree, file, evidence, out);
    if (!module.has_module_suffix || load.role == analysis::Role::copy || module.name.starts_with("lib") ||
        is_unsettled || (input.tree.is_on_disk() && file.package == nullptr))
      continue;
    // The lookup is dlsym, so a dependency may supply it.
    Strings defined;
    for (const analysis::LoadedObject& object : load.added())
      if (object.file->is_native() && (!is_dll || object.file == &file))
        std::ranges::copy_if(object.file->native()->module_entry_points, std::back_inserter(defined),
                             [&](const std::string& symbol) { return module.is_entry_point(symbol); });
    if (!defined.empty()) {
      check_export_hook(input.tree, file, defined, out);
      continue;
    }
    const Strings& others = file.native()->module_entry_points;
    // Without any entry point it is a plain library, if there is code to open it.
    const auto is_opened = [&] {
      return evidence.opening_of(file) ||
             (evidence.unknown_opening(file.package) && (others.empty() || evidence.naming_of(file)));
    };
    if (others.empty() && (!module.is_tagged() || is_opened())) continue;
    const auto is_asked_for = [&](const std::string& entry_point) {
      return evidence.may_import_by_path(file.package, entry_point.substr(entry_point.find('_') + 1));
    };
    if (std::ranges::any_of(others, is_asked_for)) continue;
    const bool certain = !others.empty() && !is_opened();
    out.push_back({other_init_function(module.name, others.empty() ? "no entry point" : listed(others)),
                   file.member, certain ? Severity::error : Severity::warning});
  }
}

void check_python_abi(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr && input.tree.kind != InputKind::environment) return;
  std::map<std::string, Builds> modules;
  std::set<const Package*> with_own_build;
  for (const File* file : input.tree.binaries) {
    if (python::is_extension_module(*file))
      modules[std::string(python::without_suffixes(file->path))].push_back(file);
    if (wheel == nullptr && python::environment_imports(input.tree, *file) == Answer::yes)
      with_own_build.insert(file->package);
  }
  for (const auto& [name, builds] : modules) {
    if (wheel != nullptr)
      check_suffixes(input.tree, builds, out);
    else
      check_installed_suffixes(input.tree, builds, with_own_build, out);
  }
}

// A target has one Python, which may well take the suffix.
bool imports_it_anyway(const PlatformContext& context, const Finding& finding) {
  const python::PythonInstallation& python = context.platform.python;
  if (context.against != PlatformContext::Against::target || python.version.empty()) return false;
  if (finding.details.contains("entry_point")) return python.version >= first_with_export_hook;
  if (!finding.details.contains("suffix")) return false;
  const std::string version = replace_all(python.version.text(), ".", "");
  const PythonTag tag(python.implementation + version, python.abi_tags()[0]);
  Builds builds;
  for (const File* file : context.tree.binaries)
    if (python::without_suffixes(file->member) == python::without_suffixes(finding.member) &&
        context.platform.slice_of(*file) != nullptr)
      builds.push_back(file);
  const Strings platforms = context.platform.supported_tags();
  return context.tree.wheel() != nullptr && !builds.empty() &&
         any_importable(builds, tag, PlatformTag::parse(platforms.back()));
}

void check_against_interpreters(const PlatformContext& context, Findings& out) {
  check_python_symbols(context, out);
  check_free_threading(context, out);
}

}  // namespace

extern const Rule python_abi_mismatch{
    .id = "python-abi-mismatch",
    .summary = "an extension's suffix, entry point or symbols contradict the Python tag",
    .severity = "error; warning where other code may open the file, or other Pythons of the tag are served",
    .explanation =
        "Python imports only files with its own suffixes, such as `.cpython-312-x86_64-linux-gnu.so` or "
        "`.abi3.so`, and then calls PyInit_NAME, or from 3.15 PyModExport_NAME. The version, the "
        "free-threaded mark, the triplet and the name must all fit every interpreter that the wheel's tags "
        "cover, or an environment's own. So must the functions of the C API that it uses, which are known "
        "for each CPython from 3.8 on. The ABI tag `none` also covers free-threaded Python, which cannot use "
        "a module that was built for the GIL. On Windows and Android, a module also names the library of one "
        "Python, such as python312.dll.",
    .example = {"A `cp312` wheel holds `_ext.cpython-311-x86_64-linux-gnu.so`, from an earlier build.",
                "Build with Python 3.12, in a clean build folder."},
    .remedy = use_another_build,
    .spares = imports_it_anyway,
    .check_input = check_python_abi,
    .check_needs = check_entry_points,
    .check_platform = check_against_interpreters};

}  // namespace wheelaudit::rules
