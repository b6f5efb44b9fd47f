#include "rules/loading/absence.hpp"

#include <tuple>

#include "wheelaudit/rules/culprit.hpp"

namespace wheelaudit::rules {

namespace {

using Evidence = analysis::Provider::Evidence;

struct Absence {
  const analysis::LoadedObject& requester() const { return load->at(library->requester); }

  Strings broken() const {
    Strings names = provider->kind() == analysis::Provider::Kind::external ? Strings() : breakage.breaks;
    std::ranges::sort(names);
    return names;
  }

  // Equal for the absences of one package that have one reason, and that break the same.
  auto cause() const {
    const bool plainly_missing = provider->kind() == analysis::Provider::Kind::missing &&
                                 provider->evidence != Evidence::comes_with_promised_library;
    return std::tuple(
        load->blame(requester()).package, provider->severity(),
        plainly_missing ? Evidence::not_installed : provider->evidence,
        plainly_missing ? "" : provider->source,
        provider->kind() == analysis::Provider::Kind::unreachable ? library->stand_in->member : "",
        breakage.impact, broken());
  }

  const analysis::Load* load;  // of those that lack the library, the one that breaks the most
  const analysis::MissingLibrary* library;
  const analysis::Provider* provider;
  analysis::Breakage breakage;
};

// Ends the sentence "needs libfoo.so.1, ...", or with `several`, "needs libfoo.so.1 and libbar.so.2, ...".
std::string reason_for(const PlatformContext& context, const Absence& absence, bool several) {
  using enum analysis::Provider::Evidence;
  const std::string& source = absence.provider->source;
  const std::string& platform = context.platform.name;
  const std::string_view which = several ? "each of which" : "which";
  const std::string_view variable = context.needs.conventions.library_path_variable;
  const auto no_path = [&](const std::string& excuse) {
    return fmt::format("but no search path leads to {}{}", absence.library->stand_in->member, excuse);
  };
  switch (absence.provider->evidence) {
    case told_elsewhere:
      break;
    case not_bundled:
    case not_installed:
    case site_lacks_it:
      if (context.platform.kind != analysis::Platform::Kind::tag)
        return fmt::format("{} be found on {}", several ? "none of which will" : "which will not", platform);
      return fmt::format("which {} not in the wheel, and which a {} system need not have",
                         several ? "are" : "is", platform);
    case extra_not_installed:
    case platform_unknown:
      return fmt::format("and whether {} has it is unknown", platform);
    case comes_with_promised_library:
      return fmt::format("{} the tag does not guarantee, though it usually comes with {}", which, source);
    case no_search_path:
      return no_path("");
    case only_for_a_plug_in:
      return no_path("; it loads only if that is loaded first");
    case script_sets_library_path:
      return no_path(fmt::format("; {} may set {} for it", source, variable));
    case launcher_may_set_library_path:
      return no_path(fmt::format("; its launcher, {}, may set {} for it", source, variable));
    case may_be_on_library_path:
      return no_path(fmt::format("; it starts only with that folder on {}", variable));
    case folder_may_be_added:
      return no_path(fmt::format("; {} may add its folder", source));
    case may_be_loaded_first:
      return no_path(fmt::format("; {} may load it first", source));
    case excluded:
      return "which --exclude says that users supply";
    case in_other_package:
      return fmt::format("which {} supplies if it is loaded first", source);
    case script_may_load_it:
      return "which Python code may load first, from " + source;
    case may_be_in_added_folder:
      return fmt::format("which is not bundled, but may be in the folder that {} adds", source);
    case required:
      return "which should come from the requirement " + source;
    case named_like_requirement:
      return fmt::format("which the requirement {} may supply, to judge by its name", source);
    case required_version_unsuitable: {
      const std::string& project = absence.provider->requirement->project;
      return fmt::format("but {} {} breaks the requirement {}", project,
                         *context.installation.unsuitable_version(project), source);
    }
    case lacking_in_requirement:
      return fmt::format("{} should come from {}, but that has no such file", which, source);
    case path_into_requirement:
      return "which it looks for in another package, " + source;
    case path_into_other_package:
      return fmt::format("which it looks for in {}, a folder that none of its requirements seems to install",
                         source);
    case path_into_shared_folder:
      return "which it looks for in the environment's lib folder, where a requirement may put it";
    case comes_with_driver:
      return "which comes with the GPU driver";
    case left_to_site:
      return fmt::format("which must come from {}, though no requirement says so", source);
    case in_redistributable:
      return "which a machine has only with " + source;
    case other_build_serves:
      return fmt::format("which is absent, but {} is loaded in its place", source);
  }
  return "";
}

std::string help_for(const PlatformContext& context, const Absence& absence, bool several) {
  using enum analysis::Provider::Evidence;
  const analysis::MissingLibrary& library = *absence.library;
  const analysis::Provider& provider = *absence.provider;
  if (provider.kind() == analysis::Provider::Kind::unreachable)
    return context.system_rules.how_to_reach(library, *absence.requester().file);
  if (provider.kind() == analysis::Provider::Kind::missing &&
      provider.evidence != comes_with_promised_library && !library.nearby.empty())
    return fmt::format("it is in {0}, but the path names {1}; add {0}",
                       context.installation.display(library.nearby),
                       context.installation.display(twin_folder(library.nearby)));
  if (const std::string advice = context.system_rules.advice_on(library);
      !advice.empty() && (provider.evidence == not_bundled || provider.evidence == in_redistributable))
    return advice;
  switch (provider.evidence) {
    case not_bundled:
      return fmt::format("{}; if users must supply it, pass --exclude {}",
                         context.system_rules.how_to_bundle(context.platform),
                         several && !mentions(library.name, "/") ? "with its name" : base_name(library.name));
    case not_installed:
      return "install it, or put its folder on the library path";
    case extra_not_installed:
      return "install " + provider.source;
    case site_lacks_it:
      return fmt::format("load the module that provides {}, or put its folder on the library path",
                         provider.source);
    case platform_unknown:
      return context.platform.kind == analysis::Platform::Kind::distribution
                 ? "to be sure, run `wheelaudit host` on the machine and pass that profile as --target"
                 : "to be sure, capture the unknown folders with `wheelaudit host --library-path`";
    case comes_with_promised_library:
      return fmt::format("{}, for systems without {}", context.system_rules.how_to_bundle(context.platform),
                         provider.source);
    case required:
    case named_like_requirement:
      if (context.tree.is_complete()) return "";
      return fmt::format("to check it too, pass the {} wheel with --with", provider.requirement->project);
    case required_version_unsuitable:
      return "supply a version that meets the requirement";
    case lacking_in_requirement:
      return "install the release of that project which it was built with";
    case left_to_site:
      return fmt::format("declare the wheel that supplies it, or accept this with --exclude{}",
                         context.needs.lowest_tag.empty() ? "" : "; --target checks a real machine");
    default:
      return "";
  }
}

Strings describe_trail(const PlatformContext& context, const analysis::MissingLibrary& library) {
  Strings lines;
  for (const analysis::Attempt& attempt : library.trail) {
    if (lines.size() == limits::places_shown) {
      lines.push_back(
          counted(static_cast<size_t>(std::to_address(library.trail.end()) - &attempt), "more place"));
      break;
    }
    const std::string place =
        attempt.place == analysis::promised_folder
            ? "the libraries of " + context.platform.name
            : fmt::format("{} ({})",
                          attempt.place.starts_with('/') ? context.installation.display(attempt.place)
                                                         : attempt.place,
                          name_of(attempt.via));
    const std::string outcome = context.system_rules.describe_outcome(context.platform, attempt);
    add_unique(lines, outcome.empty() ? place : fmt::format("{}: {}", place, outcome));
  }
  return lines;
}

Strings chain_to(const Absence& absence) {
  constexpr size_t longest = 32;
  const analysis::Load& load = *absence.load;
  Strings chain;
  for (const analysis::LoadedObject* object = &absence.requester();; object = &load.at(object->parent)) {
    chain.push_back(object->file->member);
    if (object->file == &load.entry() || object->parent < 0) return chain;
    if (chain.size() == longest) break;
  }
  append(chain, {"...", load.entry().member});
  return chain;
}

// A target that does not list its libraries leaves these open.
bool is_open_question(const PlatformContext& context, const analysis::Provider& provider) {
  using enum analysis::Provider::Evidence;
  return context.against == PlatformContext::Against::target &&
         contains(std::array{platform_unknown, left_to_site, comes_with_driver}, provider.evidence);
}

// The replay takes an unknown library to be there, so the first of several builds seems to serve. But the
// target may lack what each of them needs.
analysis::Breakage breakage_in(const PlatformContext& context, const analysis::Load& load,
                               const analysis::Provider& provider) {
  // Many sound wheels have this warning, and it is not worth reading all their Python for.
  if (provider.evidence == Evidence::in_redistributable) return context.reach.breakage_without_python(load);
  if (!is_open_question(context, provider)) return context.reach.breakage_of(load);
  const analysis::Loads others = context.reach.providers().alternatives_to(load);
  const auto is_whole = [](const analysis::Load* other) { return other->missing_libraries.empty(); };
  return !others.empty() && std::ranges::none_of(others, is_whole)
             ? context.reach.breakage_without_python(load)
             : context.reach.breakage_of(load);
}

std::string remedy_for(const PlatformContext& context, const Absence& absence,
                       std::span<const std::string> alike, const std::string& help, Details& details) {
  using enum analysis::Provider::Evidence;
  const analysis::Provider& provider = *absence.provider;
  const analysis::MissingLibrary& library = *absence.library;
  if (provider.kind() == analysis::Provider::Kind::unreachable ||
      (provider.kind() == analysis::Provider::Kind::missing && !library.nearby.empty())) {
    const std::string folder =
        library.stand_in != nullptr ? std::string(parent_of(library.stand_in->path)) : library.nearby;
    return fmt::format(
        "put {} on the library path, or {}",
        context.tree.is_on_disk() ? folder : "the installed folder " + context.installation.display(folder),
        use_another_build);
  }
  const bool is_open = is_open_question(context, provider);
  if (context.against != PlatformContext::Against::target ||
      (!is_open && !contains(std::array{not_bundled, not_installed, site_lacks_it}, provider.evidence)))
    return "";
  const std::string remedy =
      how_to_get(context.platform, library.name, {alike.begin(), alike.end()}, details);
  return is_open && context.platform.kind == analysis::Platform::Kind::machine ? remedy + "; " + help
                                                                               : remedy;
}

// `alike` are the libraries that are absent for the same reason. Each missing one has its own search to show,
// but dozens of them, as in a Qt wheel, are one paragraph.
Finding describe_absence(const PlatformContext& context, const Absence& absence, const Strings& alike) {
  constexpr size_t most_apart = 4;
  const analysis::MissingLibrary& library = *absence.library;
  const analysis::Provider& provider = *absence.provider;
  const bool external = provider.kind() == analysis::Provider::Kind::external;
  const bool several = !external && alike.size() > most_apart;
  const Strings needed_by = chain_to(absence);
  Details details{{"library", library.name}, {"needed_by", needed_by}};
  const std::string help = help_for(context, absence, several);
  const std::string remedy =
      remedy_for(context, absence,
                 several ? std::span(alike).first(std::min<size_t>(alike.size(), limits::broken_names))
                         : std::span(&library.name, 1),
                 help, details);
  Finding finding{
      .cause = {.name = "needed",
                .subjects = {library.name},
                .message = fmt::format("needs {}, {}", library.name, reason_for(context, absence, false)),
                .help = help,
                .remedy = remedy,
                .headline = external || several ? fmt::format("needs {}, {}", listed(alike, 6),
                                                              reason_for(context, absence, several))
                                                : ""},
      .member = absence.load->blame(absence.requester()).member,
      .severity = provider.severity(),
      .details = std::move(details),
      .flags = {.unknown = is_open_question(context, provider) && is_breakage(absence.breakage.impact)}};
  if (finding.details.contains("system_library")) finding.culprit = Culprit();
  if (provider.evidence == Evidence::lacking_in_requirement && provider.requirement != nullptr)
    if (const Package* required = context.installation.distribution(provider.requirement->project))
      lay_to(context, context.reach.providers().terms().markers, *required, absence.requester().file->package,
             finding);
  Strings onward = absence.load->way_to(absence.requester());
  onward.push_back(library.name);
  if (provider.severity() != Severity::note) absence.breakage.apply_to(finding, onward);
  if (several)
    finding.evidence = {library.name};
  else if (needed_by.size() > 1 && finding.chain.empty())
    finding.evidence = {"needed by " + join(needed_by, " <- ")};

  if (external) return finding;

  const Strings tried = describe_trail(context, library);
  if (!several)
    for (const std::string& line : tried) finding.evidence.push_back("tried " + line);
  finding.details["tried"] = tried;
  if (library.stand_in != nullptr) finding.details["found"] = library.stand_in->member;
  // The loader stops at the first that it misses. A machine may have more than its tag promises.
  const auto first =
      std::ranges::find_if(absence.load->missing_libraries, [&](const analysis::MissingLibrary& each) {
        return context.reach.providers().of(*absence.load, each).severity() != Severity::note;
      });
  finding.loader_says = {
      context.system_rules.not_found_message(context.platform, library, *absence.requester().file),
      &library == std::to_address(first) &&
          (context.platform.kind != analysis::Platform::Kind::tag || library.stand_in != nullptr)};
  return finding;
}

}  // namespace

void report_absences(const PlatformContext& context, analysis::Provider::Kind kind, Findings& out) {
  std::vector<Absence> absences;
  std::map<std::tuple<const File*, std::string_view, analysis::Provider::Evidence>, size_t> places;
  for (const analysis::Load& load : context.graph.loads) {
    std::optional<analysis::Breakage> breakage;
    for (const analysis::MissingLibrary& library : load.missing_libraries) {
      const analysis::Provider& provider = context.reach.providers().of(load, library);
      if (provider.kind() != kind) continue;
      if (!breakage && (provider.severity() != Severity::note || is_open_question(context, provider)))
        breakage = breakage_in(context, load, provider);
      const auto [place, is_new] = places.try_emplace(
          {load.at(library.requester).file, library.name, provider.evidence}, absences.size());
      if (is_new) absences.push_back({&load, &library, &provider});
      Absence& absence = absences[place->second];
      if (breakage && absence.breakage.merge(*breakage))
        absence = {&load, &library, &provider, std::move(absence.breakage)};
    }
  }

  std::map<decltype(absences[0].cause()), Strings> by_cause;
  std::vector<const Strings*> alike;
  for (const Absence& absence : absences) {
    Strings& libraries = by_cause[absence.cause()];
    libraries.push_back(absence.library->name);
    alike.push_back(&libraries);
  }
  for (auto& [cause, libraries] : by_cause) sort_unique(libraries);
  for (size_t i = 0; i < absences.size(); ++i)
    out.push_back(describe_absence(context, absences[i], *alike[i]));
}

}  // namespace wheelaudit::rules
