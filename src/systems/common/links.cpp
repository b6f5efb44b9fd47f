// What is wrong between a binary and a library that it names.

#include "systems/common/checks.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"
#include "wheelaudit/rules/shared.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text> false_library{
    "no-library", "{}", "pack the library itself, and not a symbolic link or a pointer of Git LFS"};
constexpr CauseType<Subject, Text> links_other_python{
    "python-library", "it links {}, but the wheel installs on Python {}",
    "link the library of the Python that the tag names, or tag the wheel for the one that built it"};

Finding describe_absent_symbols(const rules::PlatformContext& context, const analysis::Load& load,
                                const PlainLoad::AbsentSymbols& absent) {
  const analysis::LoadedObject& requester = load.at(absent.requester);
  const Strings symbols = transformed(absent.names, readable_symbol);
  const bool lacks_python = absent.library == nullptr && is_python_symbol(absent.names[0]);
  const std::string headline = absent.library != nullptr
                                   ? fmt::format("needs symbols that {} lacks", where_is(*absent.library))
                               : lacks_python ? "uses Python's symbols, but does not link libpython"
                                              : "needs symbols that none of its libraries defines";
  Cause cause{.name = "undefined",
              .message = fmt::format("{}: {}", headline, some_symbols(symbols)),
              .help = "link the library that defines them",
              .headline = headline};
  if (absent.library != nullptr)
    cause = {"not-in-library",
             {absent.library->member},
             cause.message,
             "ship or require the release of the library that it was linked against",
             "",
             "",
             headline};
  return {.cause = cause,
          .member = load.blame(requester).member,
          .evidence = {some_symbols(symbols)},
          .details = {{"symbols", symbols}},
          .loader_says = {
              context.system_rules.undefined_message(context.platform, *requester.file, absent.names[0]),
              symbols.size() == 1}};
}

// The modules of which the wheel has several builds, as for several Pythons.
std::set<std::string> modules_built_again(const rules::PlatformContext& context) {
  std::map<std::string, const File*> first_builds;
  std::set<std::string> modules;
  for (const analysis::Load& load : context.graph.loads) {
    if (load.role != analysis::Role::extension) continue;
    const auto& [module, first] =
        *first_builds.emplace(python::ModuleName(load.entry().path).name, &load.entry()).first;
    if (first != &load.entry()) modules.insert(module);
  }
  return modules;
}

}  // namespace

void check_false_libraries(const rules::PlatformContext& context, Findings& out) {
  std::map<std::string, std::optional<analysis::Breakage>> breakages;
  for (const analysis::Load& load : context.graph.loads)
    for (const File* file : as_plain(load).unusable_libraries)
      if (!file->damaged && (!file->binary || file->binary->format == Binary::Format::static_archive))
        analysis::merge_into(breakages[file->member], context.reach.breakage_of(load));
  for (const File& file : context.tree.files)
    if (!file.binary && !file.damaged && is_library_name(file.name()) &&
        (context.reach.evidence().opening_of(file) ||
         (context.platform.loads_on_install(file) && !python::ModuleName(file.path).is_tagged())))
      analysis::merge_into(breakages[file.member], context.reach.breakage_of(file));
  for (const auto& [member, breakage] : breakages) {
    out.push_back({false_library(breakage->impact == Impact::install
                                     ? "it is not a library, but installing loads every file with such a name"
                                     : "it is needed as a library, but is not one"),
                   member});
    breakage->apply_to(out.back(), contains(breakage->chain, member) ? Strings() : Strings{member});
  }
}

void check_bound_symbols(const rules::PlatformContext& context, Findings& out) {
  std::set<std::tuple<const File*, const File*, std::string_view>> seen;
  for (const analysis::Load& load : context.graph.loads)
    for (const PlainLoad::AbsentSymbols& absent : as_plain(load).absent_symbols)
      if (seen.emplace(load.at(absent.requester).file, absent.library, absent.names[0]).second)
        out.push_back(describe_absent_symbols(context, load, absent));
}

void check_absent_libpython(const rules::PlatformContext& context, Findings& out) {
  for (const analysis::Load& load : context.graph.loads) {
    for (const analysis::MissingLibrary& library : load.missing_libraries) {
      const std::string name(base_name(library.name));
      if (!python::is_libpython(name) || library.stand_in != nullptr ||
          glob_match_any(context.settings.exclude, name))
        continue;
      out.push_back(
          {.cause = rules::links_libpython(
               library.name, tag_platform_of(context).tag.system == PlatformTag::System::windows
                                 ? "build with a Python from python.org, whose library is pythonXY.dll"
                                 : rules::do_not_link_libpython),
           .member = load.blame(load.at(library.requester)).member,
           .details = {{"library", name}}});
    }
  }
}

void check_python_library(const rules::PlatformContext& context, SuitsPython suits, Findings& out) {
  const std::vector<python::PythonInstallation> pythons = rules::pythons_of(context);
  const std::set<std::string> built_again = modules_built_again(context);
  analysis::for_each_own_binary(
      context.graph, [&](const analysis::Load& load, const analysis::LoadedObject& object) {
        for (const analysis::Dependency& dependency : object.dependencies) {
          if (dependency.object < 0 || load.at(dependency.object).comes_with_input) continue;
          Strings others;
          bool serves_any = false;
          for (const python::PythonInstallation& python : pythons) {
            const Answer answer = suits(dependency.name, python);
            if (answer == Answer::unknown) break;
            if (python::imports_suffix(python, load.entry()) == Answer::no) continue;
            if (answer == Answer::no) others.push_back(python::series_of(python));
            serves_any = serves_any || answer == Answer::yes;
          }
          if (others.empty()) continue;
          // Code may pick among several builds, or keep a library for the Python that it finds elsewhere.
          const bool is_imported = load.role == analysis::Role::extension &&
                                   !built_again.contains(python::ModuleName(load.entry().path).name);
          if (!is_imported && serves_any) continue;
          // The ABI tag `none` takes in free-threaded Python, seldom on purpose.
          const bool is_only_free_threaded =
              serves_any &&
              std::ranges::all_of(others, [](const std::string& series) { return series.ends_with('t'); });
          const bool is_sure = (is_imported && !is_only_free_threaded) ||
                               (load.role == analysis::Role::extension && !serves_any &&
                                python::ModuleName(load.entry().path).is_tagged());
          out.push_back({.cause = links_other_python(dependency.name, listed(others)),
                         .member = object.file->member,
                         .severity = is_sure ? Severity::error : Severity::warning,
                         .details = {{"library", std::string(dependency.name)}, {"pythons", others}}});
        }
      });
}

}  // namespace wheelaudit::systems
