#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text, Text, Count, Text> beyond_stable_abi{
    .name = "symbols",
    .message = "tagged for the stable ABI of Python {}, but uses functions outside it{}: {}",
    .help = "compile with -DPy_LIMITED_API=0x03{3:02X}0000{4}",
    .headline = "tagged for the stable ABI of Python {}, but uses functions outside it{}"};

// The oldest Python that the tags promise the stable ABI for.
Version stable_abi_baseline(const Package& wheel) {
  Version oldest;
  for (const PythonTag& tag : wheel.name.python_tags())
    if (tag.is_stable_abi() && (oldest.empty() || tag.version < oldest))
      oldest = std::max(tag.version, Version{3, 2});
  return oldest;
}

// Empty if the stable ABI does not have the symbol on the file's system.
Version joined_stable_abi(const SortedTable& stable_abi, std::string_view symbol, const File& file) {
  const Row row = stable_abi.find(symbol);
  const std::string_view system = file.binary->format == Binary::Format::pe ? "windows" : "unix";
  return row.empty() || (!row[2].empty() && row[2] != system) ? Version() : Version::parse(row[1]);
}

bool defines_symbol(const analysis::LoadedObject& object, std::string_view symbol) {
  return object.file->is_native() && object.file->native()->defines(symbol);
}

void check_stable_abi(const InputContext& input, const Needs& needs, Findings& out) {
  const Version baseline =
      input.tree.wheel() != nullptr ? stable_abi_baseline(*input.tree.wheel()) : Version();
  if (baseline.empty()) return;
  const SortedTable stable_abi("stable-abi.tsv");
  analysis::for_each_own_binary(*needs.graph, [&](const analysis::Load& load,
                                                  const analysis::LoadedObject& object) {
    const python::ModuleName module(load.entry().path);
    if (load.role == analysis::Role::program || (module.is_tagged() && !module.abi.starts_with("abi3")))
      return;
    Strings symbols;
    Strings lines;
    Version needed;
    for (const auto& slice : object.file->binary->slices) {
      for (const std::string_view name : slice->python_imports()) {
        const Version added = joined_stable_abi(stable_abi, name, *object.file);
        const auto defines = [&](const analysis::LoadedObject& other) {
          return other.comes_with_input && defines_symbol(other, name);
        };
        if ((!added.empty() && added <= baseline) || std::ranges::any_of(load.added(), defines)) continue;
        symbols.emplace_back(name);
        lines.push_back(fmt::format("{} ({})", name,
                                    added.empty() ? "not in the stable ABI" : "added in " + added.text()));
        needed = std::max(needed, added);
      }
    }
    if (symbols.empty()) return;
    sort_unique(symbols);
    sort_unique(lines);
    // A binding's own runtime may define Py* names that the stable ABI lacks.
    const auto unseen =
        std::ranges::find_if(load.missing_libraries, [](const analysis::MissingLibrary& library) {
          return library.stand_in == nullptr && !python::is_libpython(library.name) &&
                 analysis::find_site_library(library.name) == nullptr;
        });
    const bool doubtful = needed.empty() && unseen != load.missing_libraries.end();
    out.push_back({.cause = beyond_stable_abi(
                       baseline.text(), doubtful ? fmt::format(", unless {} defines them", unseen->name) : "",
                       listed(lines), baseline[1],
                       needed.empty() ? "" : fmt::format(", or raise the tag to cp3{}", needed[1])),
                   .member = object.file->member,
                   .severity = load.role == analysis::Role::extension && !doubtful ? Severity::error
                                                                                   : Severity::warning,
                   .impact = doubtful ? std::optional(Impact::promise) : std::nullopt,
                   .evidence = lines,
                   .details = {{"symbols", symbols}, {"baseline", baseline.text()}}});
  });
}

// Most such symbols are in every CPython, only without the promise. A target's own Python settles it, or else
// the table of the real ones. For a Python that is in neither, a symbol is there once it joins the stable
// ABI.
bool has_the_symbols(const PlatformContext& context, const Finding& finding) {
  const auto load = std::ranges::find_if(
      context.graph.loads, [](const analysis::Load& each) { return each.role != analysis::Role::program; });
  const auto python_defines = [&](const std::string& symbol) {
    return std::ranges::any_of(
        std::span(load->get().objects).first(load->get().first_opened),
        [&](const analysis::LoadedObject& object) { return defines_symbol(object, symbol); });
  };
  const auto& symbols = std::get<Strings>(finding.details.at("symbols"));
  if (context.against == PlatformContext::Against::target && load != context.graph.loads.end() &&
      python_defines("Py_Initialize"))
    return std::ranges::all_of(symbols, python_defines);
  const SortedTable stable_abi("stable-abi.tsv");
  return std::ranges::all_of(pythons_of(context), [&](const python::PythonInstallation& python) {
    return std::ranges::all_of(symbols, [&](const std::string& name) {
      if (const python::CPythonSymbol symbol(name);
          symbol.was_ever_exported() && python::CPythonSymbol::is_known(python))
        return symbol.patches_in(python).has_value();
      const Row row = stable_abi.find(name);
      return row.empty() || Version::parse(row[1]) <= python.version;
    });
  });
}

}  // namespace

extern const Rule abi3_violation{
    .id = "abi3-violation",
    .summary = "an abi3 wheel imports a symbol outside its Python's stable ABI",
    .severity = "error; warning if no import loads the file, or an absent library may define the symbol",
    .explanation =
        "A `cp39-abi3` wheel installs on Python 3.9 and every later one, so it may import only what the "
        "stable ABI had in 3.9. Only imports count. They are read on every system.",
    .example =
        {"A `cp39-abi3` module calls `PyType_GetName`, which came with Python 3.11.",
         "Compile with `-DPy_LIMITED_API=0x03090000` and do without it, or tag the wheel `cp311-abi3`."},
    .remedy = "use a newer Python, or a build for this one",
    .spares = has_the_symbols,
    .check_needs = check_stable_abi};

}  // namespace wheelaudit::rules
