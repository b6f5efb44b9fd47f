#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/systems/linux/rules/shared_rules.hpp"

namespace wheelaudit {

namespace {

// What a binary takes from its own copy of a library, and would not find with a rival in its place.
struct Shortfall {
  const VersionNeed* version = nullptr;
  Strings symbols;          // as the loader spells them
  bool is_unknown = false;  // one of the two is the system's, and the target does not list its symbols
};

Answer offers(const File& library, const SymbolRequest& request) {
  const Exports* exports = elf_of(library)->exports.get();
  return exports != nullptr ? exports->defines(request) : Answer::no;
}

const VersionNeed* version_lacking(const ElfFacts& user, std::string_view name, const ElfFacts& own,
                                   const File& rival) {
  const ElfFacts& other = *elf_of(rival);
  // A library with no version definitions at all passes.
  if (!own.exports || !other.exports ||
      (rival.origin != File::Origin::promise && other.version_definitions.empty()))
    return nullptr;
  const auto found = std::ranges::find_if(user.version_needs, [&](const VersionNeed& need) {
    return need.library == name && !need.weak && own.exports->defines_version(need.version) == Answer::yes &&
           other.exports->defines_version(need.version) == Answer::no;
  });
  return found == user.version_needs.end() ? nullptr : &*found;
}

// Two releases of one library, whose symbols without a version are then the oldest, which both have.
bool share_a_version(const ElfFacts& own, const ElfFacts& rival) {
  return std::ranges::any_of(own.version_definitions, [&](const std::string& version) {
    return version != own.soname && contains(rival.version_definitions, version);
  });
}

Shortfall find_shortfall(const LinuxTrial& trial, const Load& load, const LoadedObject& user,
                         const Dependency& dependency, const Resident& rival) {
  const Libc libc = trial.platform.traits.libc;
  const ElfFacts& elf = *elf_of(*user.file);
  const File& own = *load.at(dependency.object).file;
  Shortfall shortfall{libc == Libc::glibc ? version_lacking(elf, dependency.name, *elf_of(own), *rival.file)
                                          : nullptr};
  if (!elf_of(*rival.file)->exports) return shortfall;  // it is damaged, which is told elsewhere
  Strings in_doubt;
  for (const Import& import : elf.imports) {
    if (!import.relocated || import.weak) continue;
    const VersionNeed* need = libc == Libc::glibc ? elf.need_of(import) : nullptr;
    if (need != nullptr && need->library != dependency.name) continue;
    const SymbolRequest request(import.name, need != nullptr ? std::string_view(need->version) : "", libc);
    const Answer in_own = offers(own, request);
    const Answer in_rival = in_own == Answer::no ? in_own : offers(*rival.file, request);
    // A promise says yes to every symbol that has a version.
    const auto has_it = [&](const File* file) {
      const bool can_tell = need == nullptr && file->origin == File::Origin::promise;
      return file != &own &&
             (can_tell ? offers(*file, request) == Answer::yes : exports_symbol(*file, request));
    };
    if (in_rival == in_own || in_rival == Answer::yes || std::ranges::any_of(rival.brought, has_it) ||
        std::ranges::any_of(load.scope, [&](int index) { return has_it(load.at(index).file); }))
      continue;
    if (in_own == Answer::yes && in_rival == Answer::no)
      shortfall.symbols.push_back(import.name);
    else if (need == nullptr && !is_python_symbol(import.name))  // a version vouches for its symbols
      in_doubt.push_back(import.name);
  }
  if (shortfall.version == nullptr && shortfall.symbols.empty() && trial.against == Trial::Against::target &&
      !share_a_version(*elf_of(own), *elf_of(*rival.file)))
    return {.symbols = in_doubt, .is_unknown = true};
  return shortfall;
}

// "`import casadi`, which loads casadi's libhighs.so.1".
std::string describe_first(const Resident& rival, const std::string& name) {
  const Stake& stake = rival.stake;
  const std::string& project = rival.owner->name.project;
  const std::string holder = !rival.file->is_from_inputs()    ? "the system"
                             : rival.file->package != nullptr ? rival.file->package->name.project
                                                              : "the environment";
  if (stake.impact == Impact::import && !stake.chain.empty() && stake.chain[0].starts_with("import "))
    return fmt::format("`{}`, which loads {}'s {}", stake.chain[0], holder, name);
  return fmt::format("{} has loaded {} {}", project, holder == project ? "its own" : holder + "'s", name);
}

Finding describe_clash(const LinuxTrial& trial, const Load& load, const LoadedObject& user,
                       const Dependency& dependency, const Resident& rival, const Shortfall& shortfall) {
  const Package& owner = *load.entry().package;
  const std::string name(dependency.name);
  Strings symbols;
  for (const std::string& symbol : shortfall.symbols) symbols.push_back(demangle(symbol));
  const std::string lacking =
      shortfall.version != nullptr ? shortfall.version->version : some_symbols(symbols);
  const std::string copy = rival.file->is_from_inputs() ? rival.file->member : "the system's copy";
  const std::string_view lacks = shortfall.is_unknown ? "may lack" : "lacks";
  const std::string headline =
      fmt::format("{} {} after {}", owner.name.project, shortfall.is_unknown ? "may fail" : "fails",
                  describe_first(rival, name));
  const std::string& other = rival.owner->name.project;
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
                            owner.name.project, other, name),
      .headline = headline};
  Finding finding{.cause = cause,
                  .member = load.blame(user).member,
                  .severity = Severity::warning,
                  .evidence = {fmt::format("{} {} {}", copy, lacks, lacking)},
                  .details = {{"library", name},
                              {"other", other},
                              {"used", rival.file->member},
                              {"unused", load.at(dependency.object).file->member},
                              {"symbols", symbols}},
                  .flags = {.unknown = shortfall.is_unknown}};
  if (shortfall.version != nullptr) finding.details["needed"] = shortfall.version->version;
  const Stake stake = user.file->origin == File::Origin::input ? trial.reach.stake_of(*user.file)
                                                               : trial.reach.stake_of(load);
  stake.apply_to(finding, {name});
  finding.loader_says = {
      shortfall.version != nullptr
          ? fmt::format("{}: version `{}' not found (required by {})", name, lacking, user.file->member)
          : trial.system_rules.undefined_message(trial.platform, *user.file, shortfall.symbols[0])};
  return finding;
}

class ClashFinder {
 public:
  ClashFinder(const LinuxTrial& trial, const Residents& residents, Findings& out)
      : trial_(trial), out_(out), rivals_(residents.by_contested_name) {}

  void check(const Load& load) {
    if (rivals_.empty() || load.entry().package == nullptr || load.role == Role::program ||
        load.role == Role::copy)
      return;
    for (const LoadedObject& user : load.added())
      for (const Dependency& dependency : user.dependencies)
        if (dependency.object >= 0 && is_native_elf(*user.file) &&
            is_library_or_promise(*load.at(dependency.object).file))
          check(load, user, dependency);
  }

 private:
  std::span<const Resident* const> rivals_named(std::string_view name) const {
    const auto found = rivals_.find(name);
    return found == rivals_.end() ? std::span<const Resident* const>() : found->second;
  }

  // If the rival's distribution brings a library of the user's own name too, that takes the user's place.
  bool is_displaced_too(const Load& load, const File& user, const Resident& rival) const {
    return &user != &load.entry() &&
           std::ranges::any_of(rivals_named(elf_of(user)->soname), [&](const Resident* each) {
             return each->owner == rival.owner && contains(each->brought, rival.file);
           });
  }

  void check(const Load& load, const LoadedObject& user, const Dependency& dependency) {
    const Package* owner = load.entry().package;
    size_t& told = told_[{owner, user.file, dependency.name}];
    for (const Resident* rival : rivals_named(dependency.name)) {
      if (told == limits::clashes_told) return;
      if (rival->owner == owner || is_displaced_too(load, *user.file, *rival) ||
          !seen_.emplace(owner, user.file, rival->file).second)
        continue;
      const Shortfall shortfall = find_shortfall(trial_, load, user, dependency, *rival);
      if (shortfall.version == nullptr && shortfall.symbols.empty()) continue;
      out_.push_back(describe_clash(trial_, load, user, dependency, *rival, shortfall));
      ++told;
    }
  }

  const LinuxTrial& trial_;
  Findings& out_;
  const std::map<std::string_view, Residents::List>& rivals_;
  std::set<std::tuple<const Package*, const File*, const File*>> seen_;
  std::map<std::tuple<const Package*, const File*, std::string_view>, size_t> told_;
};

}  // namespace

void check_linux_clashes(const LinuxTrial& trial, Findings& out) {
  const bool is_environment = trial.tree.kind == InputKind::environment;
  const Residents own = is_environment && !trial.stacks.empty() ? residents_of(trial) : Residents();
  for (const Stack* stack : trial.stacks) {
    ClashFinder finder(trial, is_environment ? own : stack->residents, out);
    for (const Load& load : trial.graph.loads) finder.check(load);
  }
}

}  // namespace wheelaudit
