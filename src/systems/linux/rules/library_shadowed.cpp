
#include "systems/linux/rules/context.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Text, Text, Subject> site_too_old{
    "site-version", "the site's {} is version {}, older than the requirement {}",
    "install {3}, or load a newer module"};

// What the winning copy lacks and the losing one has.
std::string lacking_in(const LinuxLoad& load, int winner, const File& loser) {
  const formats::Exports* exports = formats::elf_of(loser)->exports.get();
  if (exports == nullptr) return "";
  for (const MissingVersion& version : load.missing_versions)
    if (version.provider == winner && exports->defines_version(version.need->version) == Answer::yes)
      return version.need->version;
  for (const MissingSymbol& symbol : load.missing_symbols)
    if (exports->defines(formats::SymbolRequest(symbol.import->name)) == Answer::yes)
      return demangle(symbol.import->name);
  return "";
}

void check_rivals(const LinuxContext& context, const LinuxLoad& load, const analysis::LoadedObject& object,
                  const analysis::Dependency& dependency, Findings& out) {
  const analysis::LoadedObject& winner = load.at(dependency.object);

  for (const analysis::Candidate& loser : dependency.lost) {
    const bool same_file = winner.file->path == loser.file->path;
    if (same_file || winner.file->is_from_inputs() == loser.file->is_from_inputs()) continue;
    const std::string lacking = lacking_in(load, dependency.object, *loser.file);
    const std::string used = winner.file->origin == File::Origin::promise
                                 ? "the system's copy"
                                 : context.installation.display(std::string(winner.path));
    const std::string unused = context.installation.display(loser.place.path);
    Cause cause{"shadowed",
                {std::string(dependency.name)},
                fmt::format("{} ({}) is used in place of {} ({}){}", used, name_of(dependency.via), unused,
                            name_of(loser.place.via), lacking.empty() ? "" : ", and lacks " + lacking)};
    if (dependency.via == analysis::Via::loaded) {
      cause.help = "give the bundled copy a name of its own, as `wheelaudit repair` does";
      cause.remedy = rules::use_another_build;
    } else if (winner.file->is_from_inputs()) {
      cause.help = "DT_RPATH comes before the library path; use LD_PRELOAD if the site's copy must win";
    } else {
      cause.help = "take that folder off the library path, or link with DT_RPATH in place of DT_RUNPATH";
      cause.remedy = "take that folder off the library path, or unload its module";
    }
    const bool may_be_mended = !context.reach.providers().context_of(load).may_get_symbols_from.empty();
    out.push_back(
        {.cause = cause,
         .member = load.blame(object).member,
         .severity = lacking.empty() || may_be_mended ? Severity::warning : Severity::error,
         .impact = Impact::use,
         .details = {{"library", std::string(dependency.name)}, {"used", used}, {"unused", unused}}});
    if (!winner.file->is_from_inputs()) out.back().culprit = Culprit();
    if (!lacking.empty()) context.reach.breakage_of(load).apply_to(out.back(), load.way_to(object));
  }
}

// A site's file name carries its full version: libcudnn.so.8.6.0.
void check_site_version(const File& requester, const std::string& name, const File& library, Findings& out) {
  const analysis::SiteLibrary* site =
      library.origin == File::Origin::machine ? analysis::find_site_library(name) : nullptr;
  const Requirement* requirement = site != nullptr && site->kind == analysis::SiteLibrary::Kind::cuda
                                       ? analysis::requirement_for(name, requester.package)
                                       : nullptr;
  const size_t suffix = library.name().find(".so.");
  if (requirement == nullptr || !glob_match(site->projects[0], requirement->project) ||
      suffix == std::string_view::npos)
    return;
  const std::string_view version = library.name().substr(suffix + 4);
  const size_t parts = split(version, '.').size();
  for (const std::string& clause : split_any(requirement->specifier, ",")) {
    if (parts < 2 || (!clause.starts_with(">=") && !clause.starts_with("==") && !clause.starts_with("~=")))
      continue;
    Strings wanted = split_any(clause.substr(2), ".*");
    wanted.resize(std::min(wanted.size(), parts));
    if (Version::parse(version).empty() || Version::parse(version) >= Version::parse(join(wanted, ".")))
      continue;
    out.push_back(
        {.cause = site_too_old(library.path, version, requirement->text, requirement->project, name),
         .member = requester.member,
         .severity = Severity::warning,
         .impact = Impact::use,
         .details = {{"library", name}, {"used", library.path}},
         .culprit = Culprit()});
  }
}

void check_shadowing(const LinuxContext& context, Findings& out) {
  std::set<std::pair<const File*, const File*>> seen;
  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const analysis::LoadedObject& object : load.added()) {
      for (const analysis::Dependency& dependency : object.dependencies) {
        if (dependency.object < 0) continue;
        const File& library = *load.at(dependency.object).file;
        if (!dependency.lost.empty()) check_rivals(context, load, object, dependency, out);
        if (library.origin == File::Origin::machine && seen.emplace(object.file, &library).second)
          check_site_version(*object.file, std::string(dependency.name), library, out);
      }
    }
  }
  for (const analysis::DlopenCandidate& opening : context.openings)
    if (opening.found)
      check_site_version(*opening.file, std::string(base_name(opening.found->place.path)),
                         *opening.found->file, out);
}

}  // namespace

extern const rules::Rule library_shadowed{
    .id = "library-shadowed",
    .summary = "the loader takes another copy of a library than the one that was meant",
    .severity = "warning; error if that copy lacks something needed",
    .explanation =
        "LD_LIBRARY_PATH comes after DT_RPATH and before DT_RUNPATH, and a library that is already loaded "
        "beats them all. So a site's copy can displace a wheel's, or the reverse. "
        "The rule also reports a CUDA library of the machine that is older than the wheel requires.",
    .example = {"`module load cuda` puts an older `libnvJitLink.so.12` on the library path, and it wins over "
                "the wheel's.",
                "Unload that module, or take its folder off LD_LIBRARY_PATH."},
    .check_platform = on_linux<check_shadowing>};

}  // namespace wheelaudit::systems
