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
                         const install::ProcessLibrary& rival) {
  const Libc libc = context.platform.traits.libc;
  const formats::ElfFacts& elf = *formats::elf_of(*user.file);
  const File& own = *load.at(dependency.object).file;
  Shortfall shortfall{libc == Libc::glibc
                          ? version_lacking(elf, dependency.name, *formats::elf_of(own), *rival.file)
                          : nullptr};
  if (!formats::elf_of(*rival.file)->exports) return shortfall;  // it is damaged, which is told elsewhere
  Strings in_doubt;
  for (const formats::Import& import : elf.imports) {
    if (!import.relocated || import.weak) continue;
    const formats::VersionNeed* need = libc == Libc::glibc ? elf.need_of(import) : nullptr;
    if (need != nullptr && need->library != dependency.name) continue;
    const formats::SymbolRequest request(import.name, need != nullptr ? std::string_view(need->version) : "",
                                         libc);
    const Answer in_own = offers(own, request);
    const Answer in_rival = in_own == Answer::no ? in_own : offers(*rival.file, request);
    // A promise says yes to every symbol that has a version.
    const auto has_it = [&](const File* file) {
      const bool can_tell = need == nullptr && file->origin == File::Origin::promise;
      return file != &own &&
             (can_tell ? offers(*file, request) == Answer::yes : formats::exports_symbol(*file, request));
    };
    if (in_rival == in_own || in_rival == Answer::yes || std::ranges::any_of(rival.brought, has_it) ||
        std::ranges::any_of(load.scope, [&](int index) { return has_it(load.at(index).file); }))
      continue;
    if (in_own == Answer::yes && in_rival == Answer::no)
      shortfall.symbols.push_back(import.name);
    else if (need == nullptr && !is_python_symbol(import.name))  // a version vouches for its symbols
      in_doubt.push_back(import.name);
  }
  if (shortfall.version == nullptr && shortfall.symbols.empty() &&
      context.against == rules::PlatformContext::Against::target &&
      !share_a_version(*formats::elf_of(own), *formats::elf_of(*rival.file)))
    return {.symbols = in_doubt, .is_unknown = true};
  return shortfall;
}

// "`import casadi`, which loads casadi's libhighs.so.1".
std::string describe_first(const install::ProcessLibrary& rival, const std::string& name) {
  const analysis::Breakage& breakage = rival.breakage;
  const std::string& project = rival.owner->name.project;
  const std::string holder = !rival.file->is_from_inputs()    ? "the system"
                             : rival.file->package != nullptr ? rival.file->package->name.project
                                                              : "the environment";
  if (breakage.impact == Impact::import && !breakage.chain.empty() &&
      breakage.chain[0].starts_with("import "))
    return fmt::format("`{}`, which loads {}'s {}", breakage.chain[0], holder, name);
  return fmt::format("{} has loaded {} {}", project, holder == project ? "its own" : holder + "'s", name);
}

Finding describe_clash(const LinuxContext& context, const analysis::Load& load,
                       const analysis::LoadedObject& user, const analysis::Dependency& dependency,
                       const install::ProcessLibrary& rival, const Shortfall& shortfall) {
  const Package& owner = *load.entry().package;
  const std::string name(dependency.name);
  const Strings symbols = transformed(shortfall.symbols, demangle);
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
  const analysis::Breakage breakage = user.file->origin == File::Origin::input
                                          ? context.reach.breakage_of(*user.file)
                                          : context.reach.breakage_of(load);
  breakage.apply_to(finding, {name});
  finding.loader_says = {
      shortfall.version != nullptr
          ? fmt::format("{}: version `{}' not found (required by {})", name, lacking, user.file->member)
          : context.system_rules.undefined_message(context.platform, *user.file, shortfall.symbols[0])};
  return finding;
}

class ClashFinder {
 public:
  ClashFinder(const LinuxContext& context, const install::ProcessLibraries& process_libraries, Findings& out)
      : context_(context), out_(out), rivals_(process_libraries.by_contested_name) {}

  void check(const analysis::Load& load) {
    if (rivals_.empty() || load.entry().package == nullptr || load.role == analysis::Role::program ||
        load.role == analysis::Role::copy)
      return;
    for (const analysis::LoadedObject& user : load.added())
      for (const analysis::Dependency& dependency : user.dependencies)
        if (dependency.object >= 0 && formats::is_native_elf(*user.file) &&
            is_library_or_promise(*load.at(dependency.object).file))
          check(load, user, dependency);
  }

 private:
  std::span<const install::ProcessLibrary* const> rivals_named(std::string_view name) const {
    const auto found = rivals_.find(name);
    return found == rivals_.end() ? std::span<const install::ProcessLibrary* const>() : found->second;
  }

  // If the rival's distribution brings a library of the user's own name too, that takes the user's place.
  bool is_displaced_too(const analysis::Load& load, const File& user,
                        const install::ProcessLibrary& rival) const {
    return &user != &load.entry() && std::ranges::any_of(rivals_named(formats::elf_of(user)->soname),
                                                         [&](const install::ProcessLibrary* each) {
                                                           return each->owner == rival.owner &&
                                                                  contains(each->brought, rival.file);
                                                         });
  }

  void check(const analysis::Load& load, const analysis::LoadedObject& user,
             const analysis::Dependency& dependency) {
    const Package* owner = load.entry().package;
    size_t& told = told_[{owner, user.file, dependency.name}];
    for (const install::ProcessLibrary* rival : rivals_named(dependency.name)) {
      if (told == limits::clashes_told) return;
      if (rival->owner == owner || is_displaced_too(load, *user.file, *rival) ||
          !seen_.emplace(owner, user.file, rival->file).second)
        continue;
      const Shortfall shortfall = find_shortfall(context_, load, user, dependency, *rival);
      if (shortfall.version == nullptr && shortfall.symbols.empty()) continue;
      out_.push_back(describe_clash(context_, load, user, dependency, *rival, shortfall));
      ++told;
    }
  }

  const LinuxContext& context_;
  Findings& out_;
  const std::map<std::string_view, install::ProcessLibraries::List>& rivals_;
  std::set<std::tuple<const Package*, const File*, const File*>> seen_;
  std::map<std::tuple<const Package*, const File*, std::string_view>, size_t> told_;
};

}  // namespace

void check_linux_clashes(const LinuxContext& context, Findings& out) {
  const bool is_environment = context.tree.kind == InputKind::environment;
  const install::ProcessLibraries own =
      is_environment && !context.stacks.empty() ? process_libraries_of(context) : install::ProcessLibraries();
  for (const install::Stack* stack : context.stacks) {
    ClashFinder finder(context, is_environment ? own : stack->process_libraries, out);
    for (const analysis::Load& load : context.graph.loads) finder.check(load);
  }
}

}  // namespace wheelaudit::systems
