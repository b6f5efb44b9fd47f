#include "systems/linux/loader/tls_reserve.hpp"
#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

namespace {

constexpr auto tls_help = "compile without -ftls-model=initial-exec";
constexpr auto tls_failure = "cannot allocate memory in static TLS block";
constexpr CauseType<Subject, Count, Count> tls_of_import{
    "import", "`import {}` takes {} bytes of static TLS, and a process has about {}", tls_help};
constexpr CauseType<Text, Count, Count> tls_of_projects{
    "projects", "in one process, {} take {} bytes of static TLS, and a process has about {}", tls_help};
constexpr CauseType<Count, Count, Text> large_share_of_tls{
    "large-share", "it takes {} of the {} bytes of static TLS that a process shares", tls_help,
    "after other imports, the loader may say: {2}"};

Finding describe_sum(std::uint64_t total, const install::ProcessLibrary& blamed, Cause cause) {
  Finding finding{.cause = std::move(cause),
                  .member = blamed.file->member,
                  .severity = Severity::warning,
                  .evidence = {fmt::format("takes {} bytes", blamed.static_tls)},
                  .details = {{"total", static_cast<std::int64_t>(total)}},
                  .loader_says = {fmt::format("{}: {}", blamed.file->name(), tls_failure), false}};
  blamed.breakage.apply_to(finding);

  return finding;
}

// What descriptors take depends on how much is left, and it hurts only the files that come after them.
std::uint64_t static_tls_in_order(install::ProcessLibraries::List takers,
                                  const std::vector<const File*>& order) {
  const auto place_of = [&](const install::ProcessLibrary* taker) {
    return std::ranges::find(order, taker->file) - order.begin();
  };
  std::ranges::stable_sort(takers, {}, place_of);
  TlsReserve reserve(
      std::ranges::max(takers, {}, &install::ProcessLibrary::optional_tls_share)->optional_tls_share);
  std::uint64_t at_last_need = 0;
  for (const install::ProcessLibrary* taker : takers) {
    if (taker->optional_tls_share != 0) {
      reserve.offer(taker->static_tls);
    } else {
      reserve.take(taker->static_tls);
      at_last_need = reserve.used();
    }
  }
  return at_last_need;
}

// The modules of one package are opened one by one, and each may fit by itself.
void add_up_each_import(const analysis::Reachability& reach,
                        const install::ProcessLibraries& process_libraries, std::set<std::string>& told,
                        Findings& out) {
  std::map<std::string, install::ProcessLibraries::List> by_import;
  for (const auto& process_library : process_libraries.all)
    if (process_library->static_tls > 0 && process_library->breakage.reach == Reach::import)
      for (const std::string& module : process_library->breakage.breaks)
        by_import[module].push_back(process_library.get());
  for (const auto& [module, takers] : by_import) {
    std::uint64_t total = static_tls_of(takers);
    if (total > static_tls_reserve &&
        std::ranges::any_of(takers, &install::ProcessLibrary::optional_tls_share))
      total = std::min(total, static_tls_in_order(takers, reach.order_of_loading(module)));
    if (takers.size() < 2 || total <= static_tls_reserve) continue;
    for (const install::ProcessLibrary* taker : takers) {
      if (taker->file->origin != File::Origin::input || taker->optional_tls_share != 0) continue;
      Finding& finding =
          out.emplace_back(describe_sum(total, *taker, tls_of_import(module, total, static_tls_reserve)));
      if (total > static_tls_most) finding.severity = Severity::error;
      finding.breaks = {module};

      told.insert(finding.member);
    }
  }
}

void report_shared(const install::ProcessLibraries::SharedTls& tls, const Tree& tree,
                   std::set<std::string>& told, Findings& out) {
  if (tls.projects.size() < 2 || tls.total <= static_tls_reserve) return;
  const auto blame = [&](const install::ProcessLibraries::List& takers) {
    for (const install::ProcessLibrary* taker : takers)
      if (taker->optional_tls_share == 0 && told.insert(taker->file->member).second)
        out.push_back(describe_sum(tls.total, *taker,
                                   tls_of_projects(listed(tls.projects, 8), tls.total, static_tls_reserve)));
  };
  if (tree.kind == InputKind::environment)
    blame(tls.takers);
  else if (const auto own = tls.takers_by_owner.find(tree.wheel()); own != tls.takers_by_owner.end())
    blame(own->second);
}

void check_static_tls(const LinuxContext& context, Findings& out) {
  report_refusals(context, RefusalRule::static_tls, out);
  if (std::ranges::all_of(context.graph.linux_loads,
                          [](const LinuxLoad& load) { return load.static_tls_owners.empty(); }))
    return;
  std::set<std::string> told;
  const install::ProcessLibraries own = process_libraries_of(context);
  add_up_each_import(context.reach, own, told, out);
  for (const install::Stack* stack : context.stacks)
    report_shared((context.tree.kind == InputKind::environment ? own : stack->process_libraries).shared_tls,
                  context.tree, told, out);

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
    .remedy =
        "put the library in LD_PRELOAD, or on glibc 2.32 and later, enlarge the reserve with "
        "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=BYTES",
    .check_platform = on_linux<check_static_tls>};

}  // namespace wheelaudit::systems
