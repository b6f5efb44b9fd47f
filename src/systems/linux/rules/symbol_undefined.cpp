
#include "systems/linux/rules/blame.hpp"
#include "systems/linux/rules/shared_rules.hpp"
#include "systems/linux/rules/symbol_home.hpp"
#include "systems/linux/rules/undefined_cause.hpp"
#include "wheelaudit/rules/culprit.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Text> late_in_musl_series{
    .name = "late-in-series",
    .message = "uses symbols from musl {}, which earlier {} releases lack: {}",
    .headline = "uses symbols from musl {}, which earlier {} releases lack"};

struct Explanation {
  std::string headline;
  std::string help;
  std::string remedy;
};

std::string describe_doubt(const UndefinedCause& cause) {
  using enum UndefinedCause::Doubt;
  switch (cause.doubt) {
    case none:
      break;
    case unknown_exports:
      return fmt::format("; they may come from {}, whose exports are unknown", cause.doubt_source);
    case interpreter_library:
      return "; they may come from a library of the interpreter";
    case global_scope:
      return fmt::format("; {} may load them into the global scope", cause.doubt_source);
  }
  return "";
}

Explanation explain(const UndefinedCause& cause, const LinuxPlatform& platform) {
  using enum UndefinedCause::Kind;
  constexpr auto link_it = "link the library that defines them; -Wl,--no-undefined finds this at build time";
  constexpr auto ship_it = "ship the library that it was linked against";
  const std::string release = platform.traits.version.text();
  const std::string doubt = describe_doubt(cause);
  switch (cause.kind) {
    case unexplained:
      break;
    case unexplained_until_called:
      return {"calls functions that nothing defines, and stops when it reaches one", link_it};
    case no_version_table:
      return {"needs versioned symbols from a library that has no versions, which aborts glibc before 2.41",
              ship_it};
    case not_in_named_library:
      return {"asks one library for symbols that another one has, which glibc before 2.30 refuses", ship_it};
    case in_other_glibc_library:
      return {fmt::format("asks {} for symbols that glibc {} has in {}", cause.name, release, cause.home),
              "build on the oldest system that it should run on; pinning an old version on a newer glibc "
              "records the wrong library"};
    case in_unlinked_glibc_library:
      return {fmt::format("uses symbols that glibc {} has in {}, which it does not link{}", release,
                          cause.home, doubt),
              fmt::format("link with -l{}; -Wl,--no-undefined finds this at build time",
                          before(std::string_view(cause.home).substr(3), "."))};
    case from_newer_libc:
      return {fmt::format("uses symbols from {} {}, but {} has {}", name_of(platform.traits.libc),
                          cause.release.text(), platform.name, release),
              "build on the oldest system that it should run on, and link with -Wl,--no-undefined"};
    case from_newer_gcc:
      return {fmt::format("uses symbols that came with {}, which the {} of {} lacks{}", cause.name,
                          cause.home, platform.name, doubt),
              "the linker found them in another library, so they carry no version: build on the oldest "
              "system that it should run on, and link with -Wl,--no-undefined"};
    case not_in_this_python:
      return {"uses symbols of another CPython than the environment's",
              "install or build it again, for this Python", "install the project again, with this Python"};
    case hidden_by_glibc:
      return {fmt::format("uses symbols without a version, which glibc {} and later hide{}",
                          cause.release.text(), doubt),
              "link the library that defines them, such as libm, so that the linker records their version"};
    case in_unlinked_member:
      return {
          fmt::format("uses symbols of {}, and loads only if that is in the global scope first", cause.name),
          fmt::format("link against {}, unless it is the host of this plug-in", base_name(cause.name))};
    case in_member_never_global:
      return {fmt::format("uses symbols of {}, which it does not link and nothing puts in the global scope",
                          cause.name),
              fmt::format("link against {}, or open that with RTLD_GLOBAL first", base_name(cause.name))};
    case unbindable_on_musl:
      return {fmt::format("uses symbols that {} defines only as IFUNC or under a hidden version, which musl "
                          "does not bind{}",
                          cause.name, doubt),
              "build that library against musl"};
  }
  if (cause.doubt == UndefinedCause::Doubt::none) return {"uses symbols that nothing defines", link_it};
  return {"uses symbols that none of its libraries defines" + doubt, "link the library that defines them"};
}

std::string loader_message(const File& file, const MissingSymbol& missing, const UndefinedCause& cause,
                           const LinuxPlatform& platform) {
  const Libc libc = platform.traits.libc;
  const std::string& name = missing.import->name;
  if (libc == Libc::musl || missing.import->need < 0) return undefined_symbol_message(file, name, libc);
  const formats::VersionNeed& need = *formats::elf_of(file)->need_of(*missing.import);
  if (missing.cause == MissingSymbol::Cause::no_version_table)
    return "Inconsistency detected by ld.so: dl-lookup.c: check_match: Assertion failed";
  // Most machines that a tag covers have a glibc with the newer words.
  if (missing.cause == MissingSymbol::Cause::undefined ||
      (platform.kind == analysis::Platform::Kind::tag && cause == UndefinedCause()))
    return fmt::format("{}: undefined symbol: {}, version {}", file.member, name, need.version);
  return fmt::format("{}: symbol {}, version {} not defined in file {} with link time reference", file.member,
                     name, need.version, need.library);
}

// Null if the file links the libraries of no other project, or of several.
const File* library_of_only_other_project(const LinuxLoad& load, const analysis::LoadedObject& object) {
  const File* found = nullptr;
  for (const analysis::Dependency& dependency : object.dependencies) {
    const File* library = dependency.object >= 0 ? load.at(dependency.object).file : nullptr;
    if (library == nullptr || library->package == nullptr || library->package == object.file->package)
      continue;
    if (found != nullptr && found->package != library->package) return nullptr;
    found = library;
  }
  return found;
}

// `home` is the library that should have had the symbols.
Explanation explain_by_home(const File& home, const File& user) {
  if (home.package == nullptr || home.package == user.package)
    return {fmt::format("uses symbols that its {} lacks", home.name()),
            fmt::format("{} is linked, but is too old or of another build: bundle the release whose headers "
                        "were used",
                        home.name())};
  return {fmt::format("uses symbols that {} lacks", project_of(home)),
          fmt::format("require the release of {} that it was built with, or build it again with {}",
                      home.package->name.project, home.package->name.version),
          fmt::format("install a release of {} that has them", home.package->name.project)};
}

// The symbols tell one such fault from another, and a better explanation does not.
Cause cause_of(const Explanation& explanation, const Strings& symbols) {
  return {.name = "undefined",
          .message = fmt::format("{}: {}", explanation.headline, listed(symbols, 3)),
          .help = explanation.help,
          .remedy = explanation.remedy,
          .headline = explanation.headline};
}

void report_undefined_symbols(const LinuxContext& context, Findings& out) {
  struct Group {
    std::set<std::string> symbols;
    std::string loader_says;
    analysis::Breakage breakage;
    Strings onward;
    const LinuxLoad* last_load = nullptr;
    const File* user = nullptr;
    const File* home = nullptr;
  };
  const UndefinedCauses causes(context);
  std::map<std::pair<std::string, UndefinedCause>, Group> groups;
  std::map<const formats::Import*, Group*> seen;
  std::map<const File*, Strings> too_new;
  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const MissingSymbol& missing : load.missing_symbols) {
      const analysis::LoadedObject& object = load.at(missing.requester);
      if (load.role == analysis::Role::copy || object.file->origin == File::Origin::sibling) continue;
      Group*& group = seen[missing.import];
      if (group == nullptr) {
        const UndefinedCause cause = causes.of(load, missing);
        group = &groups[{load.blame(object).member, cause}];
        if (cause.kind == UndefinedCause::Kind::from_newer_libc)
          too_new[object.file].push_back(missing.import->name);
        if (group->symbols.empty()) {
          group->loader_says = loader_message(*object.file, missing, cause, context.platform);
          group->user = object.file;
          if (cause == UndefinedCause()) group->home = likely_home_of(load, missing);
          if (cause == UndefinedCause() && group->home == nullptr)
            group->home = library_of_only_other_project(load, object);
        }
        group->symbols.insert(demangle(missing.import->name));
      }
      if (std::exchange(group->last_load, &load) != &load &&
          group->breakage.merge(context.reach.breakage_of(load)))
        group->onward = load.way_to(object);
    }
  }
  const Blame blame(context, too_new);
  for (const auto& [key, group] : groups) {
    const auto& [member, cause] = key;
    const bool is_certain =
        cause.doubt == UndefinedCause::Doubt::none && cause.kind != UndefinedCause::Kind::in_unlinked_member;
    const Strings symbols(group.symbols.begin(), group.symbols.end());
    // The loader names whichever symbol it comes to first.
    Finding finding{.cause = cause_of(group.home != nullptr ? explain_by_home(*group.home, *group.user)
                                                            : explain(cause, context.platform),
                                      symbols),
                    .member = member,
                    .severity = is_certain ? Severity::error : Severity::warning,
                    .evidence = {some_symbols(symbols)},
                    .details = {{"symbols", symbols}},
                    .loader_says = {group.loader_says, symbols.size() == 1}};
    if (cause.kind == UndefinedCause::Kind::from_newer_libc) blame.add_to(finding, *group.user, symbols);
    if (group.home != nullptr)
      rules::name_provider(context, context.platform, *group.home, *group.user, finding);
    group.breakage.apply_to(finding, group.onward);
    out.push_back(std::move(finding));
  }
  // A member's findings are listed alphabetically.
  std::ranges::stable_sort(out, {},
                           [](const Finding& each) { return std::string_view(each.cause.headline); });
}

// A musllinux tag covers a whole series, and some symbols came in its course.
void check_late_musl_symbols(const LinuxContext& context, Findings& out) {
  const LoaderTraits& traits = context.platform.traits;
  const Version& release = context.needs.libc_release;
  if (context.platform.kind != analysis::Platform::Kind::tag || traits.libc != Libc::musl ||
      context.needs.libc != Libc::musl || release <= traits.version || release[1] != traits.version[1])
    return;
  for_each_loaded(context.graph, [&](const LinuxLoad&, const analysis::LoadedObject& object) {
    Strings symbols;
    for (const formats::Import& import : formats::elf_of(*object.file)->imports)
      if (!import.weak && libc_release_with(import.name, Libc::musl, *traits.architecture) == release)
        symbols.push_back(import.name);
    if (symbols.empty()) return;
    out.push_back({.cause = late_in_musl_series(release.text(), traits.version.text(), listed(symbols)),
                   .member = object.file->member,
                   .severity = Severity::warning,
                   .evidence = {listed(symbols)},
                   .details = {{"symbols", symbols}}});
  });
}

}  // namespace

void check_linux_symbols(const LinuxContext& context, Findings& out) {
  if (std::ranges::any_of(context.graph.linux_loads,
                          [](const LinuxLoad& load) { return !load.missing_symbols.empty(); }))
    report_undefined_symbols(context, out);
  check_late_musl_symbols(context, out);
}

}  // namespace wheelaudit::systems
