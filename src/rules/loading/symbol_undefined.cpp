#include <set>

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/glibc_symbols.hpp"
#include "wheelaudit/python/guesses.hpp"
#include "wheelaudit/rules/helpers.hpp"

namespace wheelaudit {

namespace {

struct Explanation {
  auto operator<=>(const Explanation&) const = default;

  Severity severity;
  std::string headline;
  std::string help;
};

class UndefinedSymbols {
 public:
  explicit UndefinedSymbols(const Judgement& judgement)
      : judgement_(judgement), traits_(judgement.platform.traits) {
    for (const Load& load : judgement.resolution.loads) {
      for (const MissingLibrary& library : load.missing_libraries)
        if (library.stand_in == nullptr) unknown_library_.emplace(load.entry().package, library.name);
      for (const Object& object : load.added())
        if (object.file->is_native() && elf_of(*object.file)->exports &&
            elf_of(*object.file)->exports->defines(SymbolRequest("")) == Answer::unknown)
          unknown_library_.emplace(load.entry().package, object.file->name());
    }
  }

  void report(Findings& out) const {
    struct Group {
      std::set<std::string> symbols;
      std::string loader_says;
    };
    std::map<std::pair<std::string, Explanation>, Group> groups;
    std::set<const Import*> seen;
    for (const Load& load : judgement_.resolution.loads) {
      for (const MissingSymbol& missing : load.missing_symbols) {
        const Object& object = load.at(missing.requester);
        if (load.role == Role::copy || object.file->origin == File::Origin::sibling ||
            !seen.insert(missing.import).second)
          continue;
        Group& group = groups[{load.blame(object).member, explain(load, missing)}];
        if (group.symbols.empty()) group.loader_says = loader_message(*object.file, missing);
        group.symbols.insert(demangle(missing.import->name));
      }
    }
    for (const auto& [key, group] : groups) {
      const auto& [member, why] = key;
      const Strings symbols(group.symbols.begin(), group.symbols.end());
      Finding finding{.severity = why.severity,
                      .member = member,
                      .message = fmt::format("{}: {}", why.headline, listed(symbols, 3)),
                      .help = why.help,
                      .headline = why.headline,
                      .evidence = {some_symbols(symbols)},
                      .details = {{"symbols", symbols}}};
      quote_loader(finding, group.loader_says);
      out.push_back(std::move(finding));
    }
  }

 private:
  Explanation explain(const Load& load, const MissingSymbol& missing) const {
    const File& file = *load.at(missing.requester).file;
    const std::string& name = missing.import->name;
    if (missing.cause == MissingSymbol::Cause::no_version_table)
      return {Severity::error,
              "needs versioned symbols from a library that has no versions, which aborts glibc before 2.41",
              "ship the library that it was linked against"};
    if (auto why = explain_wrong_glibc_library(file, *missing.import)) return *why;
    if (missing.cause == MissingSymbol::Cause::not_in_named_library)
      return {Severity::error,
              "needs symbols that the library named for them lacks, which glibc before 2.30 refuses",
              "ship the library that it was linked against"};
    const File* definer = member_defining(name, file);
    const Version release = libc_release_with(name, traits_.libc, *traits_.architecture);
    if (missing.import->need < 0 && release > traits_.version && definer == nullptr)
      return {Severity::error,
              fmt::format("uses symbols from {} {}, but {} has {}", name_of(traits_.libc), release.text(),
                          judgement_.platform.name, traits_.version.text()),
              "build on the oldest system that it should run on, and link with -Wl,--no-undefined"};
    if (definer != nullptr)
      return {Severity::warning,
              fmt::format("uses symbols of {}, and loads only if that is in the global scope first",
                          definer->member),
              fmt::format("link against {}, unless it is the host of this plug-in", definer->name())};
    const std::string doubt = other_source(load, missing);
    if (auto why = traits_.libc == Libc::glibc ? explain_by_glibc_history(load, *missing.import)
                                               : explain_by_musl_rules(load, name)) {
      if (!doubt.empty()) why = {Severity::warning, fmt::format("{}; {}", why->headline, doubt), why->help};
      return *why;
    }
    if (!doubt.empty())
      return {Severity::warning, "uses symbols that nothing it links defines; " + doubt,
              "link the library that defines them"};
    return {Severity::error,
            missing.lazy ? "calls functions that nothing defines, and stops when it reaches one"
                         : "uses symbols that nothing defines",
            "link the library that defines them; -Wl,--no-undefined finds this at build time"};
  }

  std::optional<Explanation> explain_wrong_glibc_library(const File& file, const Import& import) const {
    if (import.need < 0 || traits_.libc != Libc::glibc) return std::nullopt;
    const VersionNeed& need = *elf_of(file)->need_of(import);
    const std::string home =
        GlibcSymbol(import.name, need.version, *traits_.architecture).library_in(traits_.version);
    if (!is_glibc_library(need.library) || home.empty() || home == need.library) return std::nullopt;
    return Explanation{Severity::error,
                       fmt::format("asks {} for symbols that glibc {} has in {}", need.library,
                                   traits_.version.text(), home),
                       "build on the oldest system that it should run on: an old version that is pinned on a "
                       "newer glibc names the library that has the symbol there"};
  }

  std::optional<Explanation> explain_by_glibc_history(const Load& load, const Import& import) const {
    if (import.need >= 0) return std::nullopt;
    const GlibcSymbol symbol(import.name, "", *traits_.architecture);
    if (const Version hidden = symbol.withdrawn_in();
        !hidden.empty() && (hidden <= traits_.version || judgement_.platform.kind == Platform::Kind::tag))
      return Explanation{
          Severity::error,
          fmt::format("uses symbols without a version, which glibc {} and later hide", hidden.text()),
          "link the library that defines them, such as libm, so that the linker records their version"};
    const std::string home = symbol.library_in(traits_.version);
    const auto is_home = [&](const Object& object) { return base_name(object.path) == home; };
    if (home.empty() || std::ranges::any_of(load.objects, is_home)) return std::nullopt;
    return Explanation{Severity::error,
                       fmt::format("uses symbols that glibc {} has in {}, which it does not link",
                                   traits_.version.text(), home),
                       fmt::format("link with -l{}; -Wl,--no-undefined finds this at build time",
                                   before(home.substr(3), "."))};
  }

  static std::optional<Explanation> explain_by_musl_rules(const Load& load, const std::string& name) {
    for (const Object& object : load.added())
      if (object.travels && object.file->is_native() && elf_of(*object.file)->exports &&
          elf_of(*object.file)->exports->defines(SymbolRequest(name)) == Answer::yes)
        return Explanation{Severity::error,
                           fmt::format("uses symbols that {} defines only as IFUNC or under a hidden "
                                       "version, which musl does not bind",
                                       object.file->member),
                           "build that library against musl"};
    return std::nullopt;
  }

  std::string other_source(const Load& load, const MissingSymbol& missing) const {
    const Package* package = load.entry().package;
    if (const auto unknown = unknown_library_.find(package);
        unknown != unknown_library_.end() && judgement_.tree.kind != InputKind::elf)
      return fmt::format("they may come from {}, whose exports are unknown", unknown->second);
    if (missing.doubtful) return "they may come from a library of the interpreter";
    if (load.role == Role::program) return "";
    const File* script = script_loading_globally(judgement_.tree, package);
    return script != nullptr ? fmt::format("{} may load them into the global scope", script->member) : "";
  }

  const File* member_defining(const std::string& name, const File& user) const {
    std::vector<const Tree*> trees = judgement_.scene.siblings();
    trees.insert(trees.begin(), &judgement_.tree);
    const SymbolRequest request(name, "", traits_.libc);
    for (const Tree* tree : trees)
      for (const File* file : tree->binaries)
        if (file != &user && file->is_native() && elf_of(*file)->architecture == traits_.architecture &&
            elf_of(*file)->exports && !contains(elf_of(user)->needed, file->name()) &&
            elf_of(*file)->exports->defines(request) == Answer::yes)
          return file;
    return nullptr;
  }

  std::string loader_message(const File& file, const MissingSymbol& missing) const {
    const std::string& name = missing.import->name;
    if (traits_.libc == Libc::musl)
      return fmt::format("Error relocating {}: {}: symbol not found", file.member, name);
    if (missing.import->need < 0) return fmt::format("{}: undefined symbol: {}", file.member, name);
    const VersionNeed& need = *elf_of(file)->need_of(*missing.import);
    if (missing.cause == MissingSymbol::Cause::no_version_table)
      return "Inconsistency detected by ld.so: dl-lookup.c: check_match: Assertion failed";
    if (missing.cause == MissingSymbol::Cause::undefined)
      return fmt::format("{}: undefined symbol: {}, version {}", file.member, name, need.version);
    return fmt::format("{}: symbol {}, version {} not defined in file {} with link time reference",
                       file.member, name, need.version, need.library);
  }

  const Judgement& judgement_;
  const LoaderTraits& traits_;
  std::map<const Package*, std::string> unknown_library_;
};

// A musllinux tag covers a whole series, and some symbols came in its course.
void check_late_musl_symbols(const Judgement& judgement, Findings& out) {
  const LoaderTraits& traits = judgement.platform.traits;
  const Version& release = judgement.needs.libc_release;
  if (judgement.platform.kind != Platform::Kind::tag || traits.libc != Libc::musl ||
      judgement.needs.libc != Libc::musl || release <= traits.version || release[1] != traits.version[1])
    return;
  for_each_loaded(judgement.resolution, [&](const Load&, const Object& object) {
    Strings symbols;
    for (const Import& import : elf_of(*object.file)->imports)
      if (!import.weak && libc_release_with(import.name, Libc::musl, *traits.architecture) == release)
        symbols.push_back(import.name);
    if (symbols.empty()) return;
    const std::string headline = fmt::format("uses symbols from musl {}, which earlier {} releases lack",
                                             release.text(), traits.version.text());
    out.push_back({.severity = Severity::warning,
                   .member = object.file->member,
                   .message = fmt::format("{}: {}", headline, listed(symbols)),
                   .headline = headline,
                   .evidence = {listed(symbols)},
                   .details = {{"symbols", symbols}}});
  });
}

void check_undefined_symbols(const Judgement& judgement, Findings& out) {
  if (std::ranges::any_of(judgement.resolution.loads,
                          [](const Load& load) { return !load.missing_symbols.empty(); }))
    UndefinedSymbols(judgement).report(out);
  check_late_musl_symbols(judgement, out);
}

}  // namespace

extern const Rule symbol_undefined{
    .id = "symbol-undefined",
    .summary = "nothing that will be loaded defines a needed symbol",
    .severity = "error; warning if another member, or a library whose exports are unknown, may supply it",
    .explanation =
        "Python imports with RTLD_NOW, so every symbol that a relocation uses must be defined by the "
        "interpreter or by a library in the same load. An unversioned reference to a new libc function fails "
        "on old systems, though no version need shows it. glibc is several libraries, and a symbol counts "
        "only in the one that has it in that release: `shm_open` needs librt before 2.34. Python's own "
        "symbols are looked up only in an environment, whose interpreter can be read.",
    .check_platform = check_undefined_symbols};

}  // namespace wheelaudit
