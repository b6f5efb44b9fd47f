#include "systems/linux/loader/process_libraries.hpp"
#include "systems/linux/rules/shared_rules.hpp"
#include "wheelaudit/python/interpreter_names.hpp"

namespace wheelaudit::systems {

namespace {

// What a binary takes from its own copy of a library, and would not find with a rival in its place.
struct Shortfall {
  const formats::VersionNeed* version = nullptr;
  Strings symbols;          // as the loader spells them
  bool is_unknown = false;  // one of the two is the system's, and the target does not list its symbols
};

Answer offers(const File& library, const formats::SymbolRequest& request) {
  const formats::Exports* exports = formats::elf_of(library)->exports.get();
  return exports != nullptr ? exports->defines(request) : Answer::no;
}

const formats::VersionNeed* version_lacking(const formats::ElfFacts& user, std::string_view name,
                                            const formats::ElfFacts& own, const File& rival) {
  const formats::ElfFacts& other = *formats::elf_of(rival);
  // A library with no version definitions at all passes.
  if (!own.exports || !other.exports ||
      (rival.origin != File::Origin::promise && other.version_definitions.empty()))
    return nullptr;
  const auto found = std::ranges::find_if(user.version_needs, [&](const formats::VersionNeed& need) {
    return need.library == name && !need.weak && own.exports->defines_version(need.version) == Answer::yes &&
           other.exports->defines_version(need.version) == Answer::no;
  });
  return found == user.version_needs.end() ? nullptr : &*found;
}

// Two releases of one library, whose symbols without a version are then the oldest, which both have.
bool share_a_version(const formats::ElfFacts& own, const formats::ElfFacts& rival) {
  return std::ranges::any_of(own.version_definitions, [&](const std::string& version) {
    return version != own.soname && contains(rival.version_definitions, version);
  });
}

Shortfall find_shortfall(const LinuxContext& context, const analysis::Load& load,
                         const analysis::LoadedObject& user, const analysis::Dependency& dependency,
                         const ProcessLibrary& rival) {
  const Libc libc = context.platform.traits.libc;
  const formats::ElfFacts& elf = *formats::elf_of(*user.file);
  const File& own = *load.at(dependency.object).file;
  Shortfall shortfall{libc == Libc::glibc
                          ? version_lacking(elf, dependency.name, *formats::elf_of(own), rival.file())
                          : nullptr};
  if (!formats::elf_of(rival.file())->exports) return shortfall;  // it is damaged, which is told elsewhere
  const std::vector<const File*> brought = rival.brought();
  Strings in_doubt;
  for (const formats::Import& import : elf.imports) {
    if (!import.relocated || import.weak) continue;
    const formats::VersionNeed* need = libc == Libc::glibc ? elf.need_of(import) : nullptr;
    if (need != nullptr && need->library != dependency.name) continue;
    const formats::SymbolRequest request(import.name, need != nullptr ? std::string_view(need->version) : "",
                                         libc);
    const Answer in_own = offers(own, request);
    const Answer in_rival = in_own == Answer::no ? in_own : offers(rival.file(), request);
    // A promise says yes to every symbol that has a version.
    const auto has_it = [&](const File* file) {
      const bool can_tell = need == nullptr && file->origin == File::Origin::promise;
      return file != &own &&
             (can_tell ? offers(*file, request) == Answer::yes : formats::exports_symbol(*file, request));
    };
    if (in_rival == in_own || in_rival == Answer::yes || std::ranges::any_of(brought, has_it) ||
        std::ranges::any_of(load.scope, [&](int index) { return has_it(load.at(index).file); }))
      continue;
    if (in_own == Answer::yes && in_rival == Answer::no)
      shortfall.symbols.push_back(import.name);
    else if (need == nullptr && !is_python_symbol(import.name))  // a version vouches for its symbols
      in_doubt.push_back(import.name);
  }
  if (shortfall.version == nullptr && shortfall.symbols.empty() &&
      context.against == rules::PlatformContext::Against::target &&
      !share_a_version(*formats::elf_of(own), *formats::elf_of(rival.file())))
    return {.symbols = in_doubt, .is_unknown = true};
  return shortfall;
}

// A binary that is given a rival in place of its own copy of a library.
struct Clash {
  const analysis::Load& load;
  const analysis::LoadedObject& user;
  std::string_view name;
  const File& own;
  const File& rival;
  const File& first;  // whose opening brings the rival
  Shortfall shortfall;
};

// "`import casadi`, which loads casadi's libhighs.so.1".
std::string describe_first(const LinuxContext& context, const Clash& clash) {
  const analysis::Breakage& breakage = context.reach.worst_breakage_of(clash.first);
  const std::string& project = clash.first.package->name.project;
  const std::string holder = !clash.rival.is_from_inputs()    ? "the system"
                             : clash.rival.package != nullptr ? clash.rival.package->name.project
                                                              : "the environment";
  // The shortest import that loads it is its own distribution's.
  if (breakage.impact == Impact::import && !breakage.chain.empty() &&
      breakage.chain[0].starts_with("import "))
    return fmt::format("`{}`, which loads {}'s {}", breakage.chain[0], holder, clash.name);
  return fmt::format("{} has loaded {} {}", project, holder == project ? "its own" : holder + "'s",
                     clash.name);
}

Finding describe_clash(const LinuxContext& context, const Clash& clash, const analysis::Breakage& breakage) {
  const auto& [load, user, library, own, rival, first, shortfall] = clash;
  const std::string& owner = load.entry().package->name.project;
  const std::string& other = first.package->name.project;
  const std::string name(library);
  const Strings symbols = transformed(shortfall.symbols, demangle);
  const std::string lacking =
      shortfall.version != nullptr ? shortfall.version->version : some_symbols(symbols);
  const std::string copy = rival.is_from_inputs() ? rival.member : "the system's copy";
  const std::string_view lacks = shortfall.is_unknown ? "may lack" : "lacks";
  const std::string headline = fmt::format(
      "{} {} after {}", owner, shortfall.is_unknown ? "may fail" : "fails", describe_first(context, clash));
  const Cause cause{
      .name = "clash",
      .subjects = {name, other},
      .message = fmt::format("{}: that copy {} {}", headline, lacks, lacking),
      .help = "give the bundled copy a name of its own, as `wheelaudit repair` does",
      .remedy =
          shortfall.is_unknown
              ? fmt::format("the target does not list the symbols of its {}; to be sure, check on the "
                            "machine with --target host",
                            name)
              : fmt::format("keep {} and {} in separate processes, or use releases whose {} is the same",
                            owner, other, name),
      .headline = headline};
  Finding finding{.cause = cause,
                  .member = (user.file->package == load.entry().package ? *user.file : load.entry()).member,
                  .evidence = {fmt::format("{} {} {}", copy, lacks, lacking)},
                  .details = {{"library", name},
                              {"other", other},
                              {"used", rival.member},
                              {"unused", own.member},
                              {"symbols", symbols}},
                  .flags = {.unknown = shortfall.is_unknown}};
  if (shortfall.version != nullptr) finding.details["needed"] = shortfall.version->version;
  breakage.apply_to(finding, {name});
  finding.loader_says = {
      shortfall.version != nullptr
          ? fmt::format("{}: version `{}' not found (required by {})", name, lacking, user.file->member)
          : context.system_rules.undefined_message(context.platform, *user.file, shortfall.symbols[0])};
  return finding;
}

// The first that the loader comes to.
std::optional<Clash> clash_in(const LinuxLoad& load, const analysis::Load& alone) {
  Shortfall shortfall{load.missing_versions.empty() ? nullptr : load.missing_versions[0].need};
  int requester = load.missing_versions.empty() ? -1 : load.missing_versions[0].requester;
  for (const MissingSymbol& missing : load.missing_symbols) {
    if (requester < 0 && !missing.lazy) requester = missing.requester;
    if (missing.requester == requester && !missing.lazy) shortfall.symbols.push_back(missing.import->name);
  }
  if (requester < 0) return std::nullopt;
  std::optional<Clash> found;
  for (const analysis::DisplacedLibrary& library : analysis::find_displaced_libraries(load, alone)) {
    const bool has_it =
        shortfall.version != nullptr
            ? shortfall.version->library == library.name
            : formats::exports_symbol(*library.own, formats::SymbolRequest(shortfall.symbols[0]));
    const File& first = load.opener_of(*library.rival);
    if ((!found || has_it) && first.package != nullptr && load.entry().package != nullptr)
      found.emplace(load, load.at(requester), library.name, *library.own, *library.rival->file, first,
                    shortfall);
  }
  return found;
}

class ClashFinder {
 public:
  ClashFinder(const LinuxContext& context, Findings& out)
      : context_(context), out_(out), rivals_(find_rivals(context.graph)) {}

  // Some import is sure to make these loads in the bad order.
  void add_certain() {
    for (const auto& [alone, spoilt] : context_.reach.clashes()) {
      const std::optional<Clash> clash = clash_in(static_cast<const LinuxLoad&>(*spoilt->load), *alone);
      if (!clash || !spoilt->breakage) continue;
      seen_.emplace(alone->entry().package, clash->user.file, &clash->rival);
      out_.push_back(describe_clash(context_, *clash, *spoilt->breakage));
    }
  }

  // It is left to the user's own imports which comes first.
  void add_possible(const analysis::Load& load) {
    if (rivals_.empty() || load.entry().package == nullptr || load.role == analysis::Role::program ||
        load.role == analysis::Role::copy)
      return;
    for (const analysis::LoadedObject& user : load.added())
      for (const analysis::Dependency& dependency : user.dependencies)
        if (dependency.object >= 0 && formats::is_native_elf(*user.file) &&
            is_library_or_promise(*load.at(dependency.object).file))
          add_possible(load, user, dependency);
  }

 private:
  std::span<const ProcessLibrary> rivals_named(std::string_view name) const {
    const auto found = rivals_.find(name);
    return found == rivals_.end() ? std::span<const ProcessLibrary>() : found->second;
  }

  // If the rival's distribution brings a library of the user's own name too, that takes the user's place.
  bool is_displaced_too(const analysis::Load& load, const File& user, const ProcessLibrary& rival) const {
    return &user != &load.entry() &&
           std::ranges::any_of(rivals_named(formats::elf_of(user)->soname), [&](const ProcessLibrary& each) {
             return each.owner() == rival.owner() && contains(each.brought(), &rival.file());
           });
  }

  void add_possible(const analysis::Load& load, const analysis::LoadedObject& user,
                    const analysis::Dependency& dependency) {
    const Package* owner = load.entry().package;
    size_t& told = told_[{owner, user.file, dependency.name}];
    for (const ProcessLibrary& rival : rivals_named(dependency.name)) {
      if (told == limits::clashes_told) return;
      if (rival.owner() == owner || is_displaced_too(load, *user.file, rival) ||
          !seen_.emplace(owner, user.file, &rival.file()).second)
        continue;
      const Clash clash{load,
                        user,
                        dependency.name,
                        *load.at(dependency.object).file,
                        rival.file(),
                        rival.load->entry(),
                        find_shortfall(context_, load, user, dependency, rival)};
      if (clash.shortfall.version == nullptr && clash.shortfall.symbols.empty()) continue;
      const analysis::Reachability::Order& order = context_.reach.order_of(clash.first, load.entry());
      if (order.is_reversed && !order.as_given) continue;
      Finding& finding = out_.emplace_back(describe_clash(context_, clash, context_.reach.breakage_of(load)));
      finding.severity = Severity::warning;
      finding.stops =
          order.as_given && finding.flags.unknown ? order.as_given->stops : std::set<std::string>();
      ++told;
    }
  }

  const LinuxContext& context_;
  Findings& out_;
  Rivals rivals_;
  std::set<std::tuple<const Package*, const File*, const File*>> seen_;
  std::map<std::tuple<const Package*, const File*, std::string_view>, size_t> told_;
};

}  // namespace

void check_linux_clashes(const LinuxContext& context, Findings& out) {
  if (!context.tree.is_complete()) return;
  ClashFinder finder(context, out);
  finder.add_certain();
  for (const analysis::Load& load : context.graph.loads) finder.add_possible(load);
  check_overridden_runtime(context, out);
}

}  // namespace wheelaudit::systems
