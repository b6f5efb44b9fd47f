#include "systems/linux/loader/tls_reserve.hpp"
#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

namespace {

using analysis::static_tls_reserve;

constexpr auto tls_help = "compile without -ftls-model=initial-exec";
constexpr auto tls_failure = "cannot allocate memory in static TLS block";
constexpr CauseType<Subject, Count, Count> tls_of_import{
    "import", "`import {}` takes {} bytes of static TLS, and a process has about {}", tls_help};
constexpr CauseType<Text, Count, Count> tls_of_projects{
    "projects", "in one process, {} take {} bytes of static TLS, and a process has about {}", tls_help};
constexpr CauseType<Count, Count, Text> large_share_of_tls{
    "large-share", "it takes {} of the {} bytes of static TLS that a process shares", tls_help,
    "after other imports, the loader may say: {2}"};

Finding describe_sum(std::uint64_t total, const analysis::TlsClaim& blamed,
                     const analysis::Breakage& breakage, Cause cause) {
  Finding finding{.cause = std::move(cause),
                  .member = blamed.file->member,
                  .severity = Severity::warning,
                  .evidence = {fmt::format("takes {} bytes", blamed.size)},
                  .details = {{"total", static_cast<std::int64_t>(total)}},
                  .loader_says = {fmt::format("{}: {}", blamed.file->name(), tls_failure), false}};
  breakage.apply_to(finding);
  return finding;
}

// Each file of an import may fit by itself. All that have taken a share by then are to blame.
void report_overdrawn_imports(const LinuxContext& context, std::set<std::string>& told, Findings& out) {
  std::map<std::string, std::pair<const analysis::LoadContext*, analysis::Breakage>> by_import;
  for (const analysis::Load& load : context.graph.loads) {
    const analysis::LoadContext& process = context.reach.providers().context_of(load);
    const analysis::Breakage* breakage =
        process.static_tls > 0 ? context.reach.breakage_as_asked(load) : nullptr;
    if (breakage == nullptr) continue;
    for (const std::string& module : breakage->stops.empty()
                                         ? Strings{breakage->breaks[0]}
                                         : Strings(breakage->stops.begin(), breakage->stops.end()))
      if (auto& worst = by_import[module];
          worst.first == nullptr || worst.first->static_tls < process.static_tls)
        worst = {&process,
                 {.reach = breakage->reach,
                  .impact = breakage->impact,
                  .breaks = {module},
                  .chain = breakage->chain}};
  }
  for (auto& [module, worst] : by_import) {
    const auto& [process, breakage] = worst;
    for (const analysis::TlsClaim& claim : process->tls_claims) {
      if (claim.is_optional() ||
          (claim.file->origin != File::Origin::input && &claim != &process->tls_claims.back()))
        continue;
      Finding& finding =
          out.emplace_back(describe_sum(process->static_tls, claim, breakage,
                                        tls_of_import(module, process->static_tls, static_tls_reserve)));
      if (process->static_tls > analysis::static_tls_most) finding.severity = Severity::error;
      if (breakage.reach == Reach::import) finding.stops = {module};
      told.insert(finding.member);
    }
  }
}

using ClaimsByName = std::map<std::string_view, std::vector<analysis::TlsClaim>>;

ClaimsByName by_name_in_process(std::span<const analysis::TlsClaim> claims) {
  std::set<std::string_view> needed;
  for (const analysis::TlsClaim& claim : claims) needed.insert(claim.needed_as);
  ClaimsByName by_name;
  for (const analysis::TlsClaim& claim : claims) {
    const formats::ElfFacts& elf = *formats::elf_of(*claim.file);
    // An extension module is opened by its path, whatever it calls itself.
    const bool goes_by_soname = !elf.soname.empty() && elf.module_entry_points.empty() &&
                                (claim.needed_as.empty() || needed.contains(elf.soname));
    by_name[goes_by_soname            ? elf.soname
            : claim.needed_as.empty() ? claim.file->path
                                      : claim.needed_as]
        .push_back(claim);
  }
  return by_name;
}

// The reserve is drawn on once for each name, by whichever copy comes first. So the largest counts. Those
// that can do without are taken to come before the rest.
std::uint64_t sum_of(const ClaimsByName& by_name) {
  std::uint64_t needed = 0;
  std::uint64_t optional = 0;
  for (const auto& [name, claims] : by_name) {
    const analysis::TlsClaim largest = std::ranges::max(claims, {}, &analysis::TlsClaim::size);
    if (std::ranges::all_of(claims, &analysis::TlsClaim::is_optional))
      optional = std::min(optional + largest.size, largest.share);
    else
      needed += largest.size;
  }
  return needed == 0 ? 0 : needed + optional;
}

// What users may import into one process.
void report_shared(const LinuxContext& context, std::set<std::string>& told, Findings& out) {
  std::vector<analysis::TlsClaim> all;
  std::map<const File*, const analysis::Load*> loads;
  for (const analysis::Load& load : context.graph.loads) {
    if (load.role == analysis::Role::program || load.role == analysis::Role::copy ||
        load.entry().package == nullptr)
      continue;
    for (const analysis::TlsClaim& claim : load.static_tls)
      if (loads.emplace(claim.file, &load).second) all.push_back(claim);
  }
  ClaimsByName by_name = by_name_in_process(all);
  // To tell what would break, Python must be read. So that waits until something is known to be in the way.
  if (sum_of(by_name) <= static_tls_reserve) return;
  const auto blamed_for = [&](const analysis::TlsClaim& claim) -> const File& {
    return claim.file->origin == File::Origin::input ? *claim.file : loads.at(claim.file)->entry();
  };
  Strings projects;
  for (auto& [name, claims] : by_name) {
    std::erase_if(claims, [&](const analysis::TlsClaim& claim) {
      return !is_breakage(context.reach.worst_breakage_of(blamed_for(claim)).impact);
    });
    for (const analysis::TlsClaim& claim : claims)
      projects.push_back(loads.at(claim.file)->entry().package->name.project);
  }
  std::erase_if(by_name, [](const auto& named) { return named.second.empty(); });
  sort_unique(projects);
  const std::uint64_t total = sum_of(by_name);
  if (projects.size() < 2 || total <= static_tls_reserve) return;
  for (const auto& [name, claims] : by_name) {
    for (const analysis::TlsClaim& claim : claims) {
      if (claim.is_optional() || !told.insert(claim.file->member).second) continue;
      Finding& finding =
          out.emplace_back(describe_sum(total, claim, context.reach.breakage_of(blamed_for(claim)),
                                        tls_of_projects(listed(projects, 8), total, static_tls_reserve)));
      finding.stops = {};
      if (const Package* owner = blamed_for(claim).package) finding.distribution = owner->name.project;
    }
  }
}

void check_static_tls(const LinuxContext& context, Findings& out) {
  report_refusals(context, RefusalRule::static_tls, out);
  if (std::ranges::all_of(context.graph.linux_loads,
                          [](const LinuxLoad& load) { return load.static_tls_owners.empty(); }))
    return;
  std::set<std::string> told;
  report_overdrawn_imports(context, told, out);
  if (context.tree.is_complete()) report_shared(context, told, out);

  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const int owner : load.static_tls_owners) {
      const analysis::LoadedObject& object = load.at(owner);
      const std::uint64_t size = formats::elf_of(*object.file)->tls_size;
      if (object.file->origin != File::Origin::input || size < static_tls_reserve / 2 ||
          !load.refusals_of(object).empty() || told.contains(object.file->member))
        continue;
      out.push_back({large_share_of_tls(size, static_tls_reserve, tls_failure), object.file->member,
                     Severity::warning});
    }
  }
}

}  // namespace

extern const rules::Rule static_tls{
    .id = "static-tls",
    .summary = "a library draws on the loader's static TLS reserve",
    .severity = "error if what an import loads cannot fit, else warning",
    .explanation =
        "Thread-local data in the initial-exec model must fit a reserve of about 1664 bytes, which "
        "everything that a glibc process opens has to share. So it is added up over all that an import "
        "loads, and over a stack or an environment. Data that is reached by TLS descriptors, the default on "
        "aarch64, takes up to 512 bytes of it if it is loaded first, and on an old glibc all of it. musl has "
        "no reserve. A library that nothing imports may be meant for LD_PRELOAD, where there is no limit.",
    .example = {"A module has 8 KB of thread-local data, and was compiled with `-ftls-model=initial-exec`.",
                "Compile it without that option."},
    .remedy =
        "put the library in LD_PRELOAD, or on glibc 2.32 and later, enlarge the reserve with "
        "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=BYTES",
    .help_for_copy = rules::bundle_another_build,
    .check_platform = on_linux<check_static_tls>};

}  // namespace wheelaudit::systems
