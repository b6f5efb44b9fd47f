#include "rules/tags/python_api.hpp"

#include "wheelaudit/packaging/requires_python.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text, Text> python_lacks_symbols{
    .name = "symbols",
    .message = "uses symbols that Python {} {}: {}",
    .help =
        "build with the headers of the Python that the tag names, and with "
        "-Werror=implicit-function-declaration; or leave that Python out by tag or Requires-Python",
    .headline = "uses symbols that Python {} {}"};
constexpr CauseType<Text, Text> built_with_gil{
    "gil", "built for Python with the GIL, but the ABI tag none lets Python {} install it",
    "give the wheel the ABI tag of the Python that built it, or abi3 if it keeps to the stable ABI", "{1}"};

// What one binary lacks on one Python.
struct Lack {
  python::PythonInstallation python;
  Strings symbols;
  Strings lines;
  bool is_certain = false;
};

class SymbolCheck {
 public:
  explicit SymbolCheck(const PlatformContext& context) : context_(context), pythons_(pythons_of(context)) {
    std::erase_if(pythons_, [](const python::PythonInstallation& python) {
      return !python::CPythonSymbol::is_known(python);
    });
  }

  void check(const analysis::Load& load, const analysis::LoadedObject& object, Findings& out) {
    const std::vector<std::string_view> symbols = context_.system_rules.left_to_python(load, object);
    std::vector<Lack> lacks;
    size_t served = 0;
    for (const python::PythonInstallation& python : pythons_) {
      if (python::imports_suffix(python, load.entry()) == Answer::no) continue;
      Lack lack = lack_on(python, load, symbols);
      if (!lack.is_certain) ++served;
      if (!lack.symbols.empty()) lacks.push_back(std::move(lack));
    }
    if (lacks.empty()) return;
    const Lack& worst = *std::ranges::max_element(lacks, {}, &Lack::is_certain);
    Strings series;
    for (const Lack& lack : lacks)
      if (lack.is_certain == worst.is_certain) series.push_back(python::series_of(lack.python));
    // A wheel for several Pythons is told from one that was built for the wrong one.
    const bool is_error = worst.is_certain && served == 0;
    const Text lack = !worst.is_certain ? "may lack" : series.size() > 1 ? "lack" : "lacks";
    out.push_back({.cause = python_lacks_symbols(listed(series, 9), lack, listed(worst.lines, 3)),
                   .member = object.file->member,
                   .severity = is_error ? Severity::error : Severity::warning,
                   .evidence = worst.lines,
                   .details = {{"symbols", worst.symbols}, {"pythons", series}},
                   .loader_says = {context_.system_rules.undefined_message(context_.platform, *object.file,
                                                                           worst.symbols[0]),
                                   worst.symbols.size() == 1}});
  }

 private:
  Lack lack_on(const python::PythonInstallation& python, const analysis::Load& load,
               std::span<const std::string_view> symbols) {
    Lack lack{python};
    for (const std::string_view name : symbols) {
      const python::CPythonSymbol& symbol = known_.try_emplace(name, name).first->second;
      const std::optional<python::PatchRange> patches = symbol.patches_in(python);
      if (patches && has_all_that_count(*patches, python)) continue;
      if (may_come_from_elsewhere(name, symbol, load)) continue;
      const bool is_gone = patches && (!python.release.empty() || patches->last != UINT32_MAX);
      lack.is_certain = lack.is_certain || is_gone || (!patches && symbol.was_ever_exported());
      lack.symbols.emplace_back(name);
      lack.lines.push_back(fmt::format("{} ({})", name, symbol.history_for(python)));
    }
    sort_unique(lack.symbols);
    sort_unique(lack.lines);
    return lack;
  }

  bool has_all_that_count(python::PatchRange patches, const python::PythonInstallation& python) const {
    if (!python.release.empty()) return patches.has(python.release[2]);
    if (patches.last != UINT32_MAX) return false;
    const Package* wheel = context_.tree.wheel();
    return patches.first == 0 || wheel == nullptr || !wheel->metadata ||
           !packaging::admits_python(wheel->metadata->get("Requires-Python"),
                                     {3, python.version[1], patches.first - 1});
  }

  // Bindings give their own functions such names too, and some supply what an older CPython lacks.
  bool may_come_from_elsewhere(std::string_view name, const python::CPythonSymbol& symbol,
                               const analysis::Load& load) const {
    const auto defines_it = [&](const File* file) {
      return file->is_native() && file->native()->defines(name);
    };
    const auto brings_it = [&](const analysis::LoadedObject& object) {
      return object.comes_with_input && defines_it(object.file);
    };
    if (std::ranges::any_of(load.opened(), brings_it)) return true;
    const auto is_unseen = [](const analysis::MissingLibrary& each) {
      return !python::is_libpython(each.name);
    };
    // `symbol-forbidden` tells of PyFPE_jbuf and its like.
    return name.starts_with("PyFPE_") ||
           (!symbol.was_ever_exported() &&
            (name.starts_with("HPy") || std::ranges::any_of(load.missing_libraries, is_unseen) ||
             std::ranges::any_of(context_.tree.binaries, defines_it)));
  }

  const PlatformContext& context_;
  std::vector<python::PythonInstallation> pythons_;
  std::unordered_map<std::string_view, python::CPythonSymbol> known_;
};

// Reference counting calls these in a module that was compiled without the GIL.
bool shows_free_threading(std::string_view symbol) {
  return symbol == "_Py_DecRefShared" || symbol == "_Py_MergeZeroLocalRefcount" ||
         symbol == "PyUnstable_Module_SetGIL";
}

}  // namespace

void check_python_symbols(const PlatformContext& context, Findings& out) {
  const Package* wheel = context.tree.wheel();
  // `abi3-violation` has a stricter list.
  if (wheel != nullptr && std::ranges::any_of(wheel->name.python_tags(), &PythonTag::is_stable_abi)) return;
  SymbolCheck check(context);
  std::unordered_set<const File*> seen;
  for (const analysis::Load& load : context.graph.loads) {
    if (load.role != analysis::Role::extension ||
        (wheel == nullptr && !context.tree.is_in_site_folder(load.entry().path)))
      continue;
    for (const analysis::LoadedObject& object : load.added())
      if (object.file->origin == File::Origin::input && seen.insert(object.file).second)
        check.check(load, object, out);
  }
}

void check_free_threading(const PlatformContext& context, Findings& out) {
  const auto has_no_abi = [](const auto& package) {
    return package != nullptr && contains(package->name.abis, "none");
  };
  if (std::ranges::none_of(context.tree.packages, has_no_abi)) return;
  const std::vector<python::PythonInstallation> pythons = pythons_of(context);
  const auto python = std::ranges::find(pythons, true, &python::PythonInstallation::free_threaded);
  if (python == pythons.end()) return;
  const auto stem_of = [](const File& file) { return std::string(python::without_suffixes(file.path)); };
  std::unordered_set<std::string> with_own_build;
  for (const File* file : context.tree.binaries)
    if (python::ModuleName(file->path).abi.starts_with("cpython-") &&
        python::imports_suffix(*python, *file) == Answer::yes)
      with_own_build.insert(stem_of(*file));
  for (const analysis::Load& load : context.graph.loads) {
    const File& module = load.entry();
    if (load.role != analysis::Role::extension || !has_no_abi(module.package)) continue;
    const std::string abi = python::ModuleName(module.path).abi;
    const python::PythonInstallation with_gil{.version = python->version};
    const std::vector<std::string_view> symbols = context.system_rules.left_to_python(load, load.added()[0]);
    if (symbols.empty() || std::ranges::any_of(symbols, shows_free_threading) || abi.starts_with("abi3t") ||
        (!abi.empty() && python::imports_suffix(with_gil, module) != Answer::yes) ||
        with_own_build.contains(stem_of(module)))
      continue;
    out.push_back(
        {.cause = built_with_gil(python::series_of(*python),
                                 abi.starts_with("cpython-")
                                     ? "the import fails there with: ModuleNotFoundError"
                                     : "objects are laid out differently there, so the import crashes"),
         .member = module.member,
         .severity =
             context.against == PlatformContext::Against::target && !context.platform.python.version.empty()
                 ? Severity::error
                 : Severity::warning,
         .details = {{"pythons", Strings{python::series_of(*python)}}}});
  }
}

}  // namespace wheelaudit::rules
