#include <tuple>

#include "systems/linux/rules/blame.hpp"
#include "systems/linux/rules/context.hpp"
#include "wheelaudit/rules/culprit.hpp"
#include "wheelaudit/systems/linux/imports.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Subject> version_of_unloaded{
    "unloaded", "needs {} from {}, but no library is loaded under that name",
    "rename a library in its version needs as well as in DT_NEEDED, and do not put $ORIGIN in either"};

struct Gap {
  const LinuxLoad* load;
  const MissingVersion* missing;

  const File& requester() const { return *load->at(missing->requester).file; }
  const File* provider() const { return missing->provider < 0 ? nullptr : load->at(missing->provider).file; }
  const File& blamed() const { return load->blame(load->at(missing->requester)); }
  const std::string& version() const { return missing->need->version; }
  bool is_on_system() const { return provider() != nullptr && !load->at(missing->provider).comes_with_input; }
};

std::vector<Gap> gaps_of(const LinuxContext& context) {
  std::vector<Gap> gaps;
  std::set<const formats::VersionNeed*> seen;
  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const MissingVersion& missing : load.missing_versions) {
      // A sibling is not checked by this wheel's tag, but on a machine its needs are real.
      const bool of_sibling = load.at(missing.requester).file->origin == File::Origin::sibling;
      if ((!of_sibling || context.against == rules::PlatformContext::Against::target) &&
          seen.insert(missing.need).second)
        gaps.push_back({&load, &missing});
    }
  }
  std::ranges::stable_sort(gaps, [](const Gap& a, const Gap& b) {
    const SymbolVersion left(a.version());
    const SymbolVersion right(b.version());
    return std::tuple(!left.family.starts_with("GLIBC"), left.family, right.number) <
           std::tuple(!right.family.starts_with("GLIBC"), right.family, left.number);
  });
  return gaps;
}

// Where pip accepts the tag and a version is lacking.
Strings distributions_hurt(const LinuxPlatform& platform, const std::vector<Gap>& gaps) {
  Strings titles;
  for (const Distribution& distribution : distributions()) {
    if (distribution.architecture != platform.traits.architecture || !distribution.is_well_known() ||
        distribution.glibc() < platform.traits.version)
      continue;
    if (std::ranges::any_of(gaps, [&](const Gap& gap) {
          return gap.is_on_system() && distribution.limits.allows(gap.version()) == Answer::no;
        }))
      titles.push_back(distribution.title());
  }
  std::ranges::stable_partition(titles, [](const std::string& title) { return title.starts_with("RHEL"); });
  return titles;
}

// Why a version that the system lacks is needed, which decides what cures it.
struct VersionOrigin {
  enum class Kind : std::uint8_t {
    copy_in_wrong_place,
    cxx_feature,
    new_call,
    static_runtime,
    build_machine
  };

  // Whether the source has to change, or the compiler has to supply it.
  bool is_asked_for() const { return kind == Kind::cxx_feature || kind == Kind::new_call; }

  Kind kind = Kind::build_machine;
  Strings features;               // that the source code itself asks for, or the runtime
  std::string_view runtime;       // that was linked in
  bool is_caller_unread = false;  // so it may as well be a library that was linked in
};

// Older headers gave the same call another name, so only the build machine chose this one.
bool had_another_name(const std::string& symbol) {
  constexpr auto truly_new = std::to_array<std::string_view>(
      {"_Fork", "getdents64", "fallocate64", "prlimit64", "preadv64", "pwritev64", "mkostemp64"});
  if (contains(truly_new, symbol)) return false;
  return symbol.starts_with('_') || symbol.ends_with("64") || symbol.ends_with("stat") ||
         symbol == "fstatat" || symbol.starts_with("mknod") || symbol.starts_with("res_") ||
         symbol.starts_with("dn_");
}

// Whether no build on an older system could make the call.
bool is_new_call(const LinuxPlatform& platform, const File& user, const std::string& symbol) {
  // A weak reference, such as Rust's standard library makes, does without the symbol if the linker lacks it.
  const auto is_weak = [&](const formats::Import& import) { return import.weak && import.name == symbol; };
  // The headers of libstdc++ choose these for timed waits, where glibc has them.
  const bool is_chosen_by_headers = contains(formats::elf_of(user)->needed, "libstdc++.so.6") &&
                                    symbol.starts_with("pthread_") && mentions(symbol, "_clock");
  return !had_another_name(symbol) && !is_chosen_by_headers &&
         libc_release_with(symbol, Libc::glibc, *platform.traits.architecture) > platform.traits.version &&
         std::ranges::none_of(formats::elf_of(user)->imports, is_weak);
}

VersionOrigin origin_of(const LinuxPlatform& platform, const Gap& gap, const Strings& symbols,
                        const Blame& blame) {
  using enum VersionOrigin::Kind;
  const bool is_glibc = SymbolVersion(gap.version()).family == "GLIBC";
  if (!gap.missing->better_copy.empty() && !is_glibc) return {copy_in_wrong_place};
  VersionOrigin own{.kind = new_call, .is_caller_unread = blame.has_passed_over(gap.requester())};
  VersionOrigin linked_in{static_runtime};
  for (const std::string& symbol : symbols) {
    for (const char* feature : {"std::filesystem", "std::pmr", "std::to_chars", "std::from_chars"})
      if (mentions(symbol, feature)) return {cxx_feature, {feature}};
    if (!is_glibc || !is_new_call(platform, gap.requester(), symbol)) continue;
    const std::string_view runtime = blame.runtime_calling(gap.requester(), symbol);
    (runtime.empty() ? own : linked_in).features.push_back(symbol);
    if (!runtime.empty()) linked_in.runtime = runtime;
  }
  return !own.features.empty() ? own : !linked_in.features.empty() ? linked_in : VersionOrigin();
}

std::string image_for(const LinuxPlatform& platform) {
  const Version& glibc = platform.traits.version;
  if (glibc < Version{2, 17}) return fmt::format("a system with glibc {}", glibc.text());
  return fmt::format("the {} image", glibc < Version{2, 28}   ? "manylinux2014"
                                     : glibc < Version{2, 34} ? "manylinux_2_28"
                                                              : "manylinux_2_34");
}

std::string system_help(const LinuxContext& context, const Gap& gap, const VersionOrigin& origin) {
  const LinuxPlatform& platform = context.platform;
  if (origin.kind == VersionOrigin::Kind::copy_in_wrong_place)
    return fmt::format("{} has {}; put {} first on the library path", gap.missing->better_copy, gap.version(),
                       parent_of(gap.missing->better_copy));
  const std::string met = PlatformTag::parse(context.needs.symbol_tag).policy_name();
  const std::string retag = context.against == rules::PlatformContext::Against::own_tag && met != "linux"
                                ? ", or retag as " + met
                                : "";
  if (origin.kind == VersionOrigin::Kind::cxx_feature)
    return fmt::format(
        "the code itself uses {}: build in {}, whose compiler links it statically, or do without it{}",
        origin.features[0], image_for(platform), retag);
  if (origin.kind == VersionOrigin::Kind::new_call)
    return fmt::format("{} calls {}, which older systems lack: do without {}{}{}",
                       origin.is_caller_unread ? "something in it" : "the code itself",
                       listed(origin.features), origin.features.size() == 1 ? "it" : "them", retag,
                       origin.is_caller_unread ? "; --blame names the caller" : "");
  if (origin.kind == VersionOrigin::Kind::static_runtime)
    return fmt::format("{} is linked in, and calls {} where the build machine has it: build in {}{}",
                       origin.runtime, listed(origin.features), image_for(platform), retag);
  return fmt::format("the build machine's libc or compiler chose the version: build in {}{}",
                     image_for(platform), retag);
}

// glibc is the one library that no module can replace.
std::string system_remedy(const LinuxContext& context, const Gap& gap, const VersionOrigin& origin) {
  if (origin.kind == VersionOrigin::Kind::copy_in_wrong_place) return system_help(context, gap, origin);
  if (SymbolVersion(gap.version()).family != "GLIBC")
    return fmt::format("put a newer {} on the library path, such as a compiler module's",
                       gap.missing->need->library);
  return fmt::format(
      "use a release of the project that has a wheel for glibc {}, or a container with a newer system",
      context.platform.traits.version.text());
}

std::string system_headline(const LinuxContext& context) {
  const std::string& platform = context.platform.name;
  const std::string met = PlatformTag::parse(context.needs.symbol_tag).policy_name();
  if (context.against == rules::PlatformContext::Against::target)
    return "needs newer libraries than those of " + platform;
  const std::string claim =
      context.against == rules::PlatformContext::Against::own_tag ? "tagged" : "judged as";
  return fmt::format("{} {}, but needs {}", claim, platform,
                     met == "linux" ? "versions that no policy allows" : met);
}

// `broken_tag` is the consequence, if the platform is a tag.
Finding describe_gap(const LinuxContext& context, const Gap& gap, bool is_highest, const Blame& blame,
                     const std::string& broken_tag) {
  const formats::VersionNeed& need = *gap.missing->need;
  const Strings symbols = symbols_behind(gap.requester(), need);
  Finding finding{.member = gap.blamed().member,
                  .details = {{"library", need.library}, {"needed", need.version}, {"symbols", symbols}},
                  .loader_says = {.is_certain = gap.load->missing_versions.size() == 1 &&
                                                gap.load->missing_libraries.empty()}};
  const File* provider = gap.provider();
  if (provider == nullptr) {
    finding.cause = version_of_unloaded(need.version, need.library);
    finding.loader_says.text =
        "Inconsistency detected by ld.so: dl-version.c: Assertion `needed != NULL' failed!";
    return finding;
  }
  const bool by_tag = gap.is_on_system() && provider->origin == File::Origin::promise &&
                      context.platform.kind == analysis::Platform::Kind::tag;
  const SymbolVersion version(need.version);
  const std::string highest =
      version.number.empty() ? "" : formats::elf_of(*provider)->exports->highest(version.family).text();
  const std::string limit = highest.empty() ? "no such version" : highest;
  const std::string holder = gap.is_on_system() ? context.platform.name : where_is(*provider);
  const std::string through = gap.requester().origin == File::Origin::input
                                  ? ""
                                  : fmt::format(" (through {})", where_is(gap.requester()));
  const std::string message = fmt::format("needs {} from {}{}, but {} {} {}", need.version, need.library,
                                          through, holder, by_tag ? "allows" : "has", limit);

  finding.evidence = {fmt::format("{}\t({} {})\tfor {}{}", need.version,
                                  by_tag ? "allowed:" : "available:", highest.empty() ? "none" : highest,
                                  symbols.empty() ? need.library : some_symbols(symbols), through)};
  finding.details["allowed"] = highest;
  blame.add_to(finding, gap.requester(), imports_behind(gap.requester(), need));
  finding.loader_says.text =
      fmt::format("{}: version `{}' not found (required by {})",
                  provider->origin == File::Origin::promise ? need.library : provider->member, need.version,
                  gap.requester().member);
  const Strings subjects{need.version, need.library};
  if (!gap.is_on_system()) {
    const bool is_of_other_project =
        provider->package != nullptr && provider->package != gap.blamed().package;
    finding.cause = {"version",
                     subjects,
                     message,
                     fmt::format("ship or require the {} that it was linked against", need.library),
                     "",
                     is_of_other_project
                         ? fmt::format("install a newer release of {}", provider->package->name.project)
                         : "",
                     "needs a version that is not in " + holder};
    rules::name_provider(context, context.platform, *provider, gap.blamed(), finding);
    return finding;
  }
  const VersionOrigin origin = origin_of(context.platform, gap, symbols, blame);
  finding.cause = {
      "version",
      subjects,
      message,
      system_help(context, gap, origin),
      broken_tag,
      context.against == rules::PlatformContext::Against::target ? system_remedy(context, gap, origin) : "",
      system_headline(context)};
  finding.details["meets"] = context.needs.symbol_tag;
  // Text tells only the highest of a family, unless the code asks for a lower one.
  finding.flags.implied = !is_highest && !origin.is_asked_for();
  return finding;
}

std::string describe_broken_tag(const LinuxContext& context, const Gap& worst, const Strings& hurt) {
  const char* failure = worst.load->role == analysis::Role::extension ? "the import fails"
                        : worst.load->role == analysis::Role::program ? "it fails to start"
                                                                      : "loading fails";
  return fmt::format(
      "{} it on {}, where {} with: version `{}' not found",
      context.against == rules::PlatformContext::Against::own_tag ? "pip will install"
                                                                  : "under that tag, pip would install",
      hurt.empty() ? "older systems that the tag covers" : listed(hurt, 6), failure, worst.version());
}

void check_symbol_versions(const LinuxContext& context, Findings& out) {
  const std::vector<Gap> gaps = gaps_of(context);
  if (gaps.empty()) return;
  const bool by_tag = context.platform.kind == analysis::Platform::Kind::tag;
  const Strings hurt = by_tag ? distributions_hurt(context.platform, gaps) : Strings();
  std::map<const File*, Strings> too_new;
  for (const Gap& gap : gaps)
    append(too_new[&gap.requester()], imports_behind(gap.requester(), *gap.missing->need));
  const Blame blame(context, too_new);
  std::map<std::pair<std::string, std::string>, std::string> highest_told;
  const auto worst = std::ranges::find_if(gaps, &Gap::is_on_system);
  const std::string broken_tag =
      by_tag && worst != gaps.end() ? describe_broken_tag(context, *worst, hurt) : "";
  for (const Gap& gap : gaps) {
    // Gaps come highest first.
    const auto highest =
        highest_told.try_emplace({gap.blamed().member, SymbolVersion(gap.version()).family}, gap.version())
            .first;
    out.push_back(describe_gap(context, gap, highest->second == gap.version(), blame, broken_tag));
    if (by_tag && gap.is_on_system()) out.back().details["distributions"] = hurt;
  }
}

}  // namespace

extern const rules::Rule symbol_version{
    .id = "symbol-version",
    .summary = "a binary needs a version that the tag, the target or a bundled library lacks",
    .severity = "error",
    .explanation =
        "The linker records the newest version of each symbol that the build machine offers, such as "
        "GLIBC_2.29 for `exp`, and the loader refuses a library that lacks it. Building in an older image "
        "cures that. It does not cure a call to something new, such as `getrandom`; the help says which it "
        "is. With -v or --blame, the finding names the function that uses the symbol, and with debug "
        "information its file and "
        "line.",
    .example =
        {"A wheel was built on Ubuntu 22.04 and tagged manylinux2014. It needs `GLIBC_2.29` for `exp`.",
         "Build it in the manylinux2014 image. If you only install it, use a release that `wheelaudit "
         "newest` finds."},
    .remedy = rules::use_another_build,
    .label = [](const FindingReport& finding) { return finding.detail("needed"); },
    .check_platform = on_linux<check_symbol_versions>};

}  // namespace wheelaudit::systems
