// auditwheel tries each policy: the libraries that it does not promise, its banned symbols, and the symbol
// versions of the wheel and of what would be bundled. The overall tag is the oldest that passes them all.

#include "repair/auditwheel/linked_libraries.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/driver/siblings/siblings.hpp"
#include "wheelaudit/repair/auditwheel/answers.hpp"
#include "wheelaudit/systems/linux/imports.hpp"

namespace wheelaudit::repair {

namespace {

using ByLibrary = std::map<std::string, std::set<std::string>>;

// Keys are names from the input too.
Json object_of(const ByLibrary& lists) {
  JsonByName object;
  for (const auto& [library, items] : lists) object[valid_utf8(library)] = items;
  return object;
}

bool is_of_the_wheel(const analysis::LoadedObject* library) {
  return library != nullptr && library->file->origin == File::Origin::input;
}

struct PolicyTrial {
  LinkedLibraries::Found outside;
  ByLibrary banned;
  ByLibrary versions;
  size_t symbol_rank = 0;
};

class WheelSurvey {
 public:
  WheelSurvey(const Tree& wheel, const LinkedLibraries& linked, bool checks_isa)
      : linked_(linked), checks_isa_(checks_isa) {
    const systems::LinuxNeeds& needs = linked.needs();
    for (const File* file : wheel.binaries)
      if (formats::is_native_elf(*file) && needs.platform->slice_of(*file) != nullptr) files_.push_back(file);
    for (const File* file : files_)
      for (const auto& [name, library] : linked.of(*file, [](const std::string&) { return false; }))
        if (!is_of_the_wheel(library)) from_outside_.insert(name);
    policies_ = systems::Policy::tables(needs.libc, needs.architecture->name);
    // auditwheel knows one musl at a time.
    if (needs.libc == Libc::musl) policies_.erase(policies_.begin(), policies_.end() - 1);
    for (size_t rank = 0; rank < policies_.size(); ++rank) trials_.push_back(try_policy(rank));
  }

  // A policy's rank is its place, oldest first. One past the last stands for `linux`.
  void describe(Json& answer) const {
    const PolicyTrial& by_symbols = *std::ranges::min_element(trials_, {}, &PolicyTrial::symbol_rank);
    const bool uses_fpe =
        any_file([](const formats::ElfFacts& elf) { return !systems::floating_point_imports(elf).empty(); });
    const bool uses_ucs2 = any_file([](const formats::ElfFacts& elf) {
      return std::ranges::any_of(
          elf.imports, [](const formats::Import& each) { return each.name.starts_with("PyUnicodeUCS2_"); });
    });
    const bool needs_isa = checks_isa_ && declares_isa_level();
    const auto clear = std::ranges::find_if(trials_, [](const PolicyTrial& context) {
      return context.outside.empty() && context.banned.empty();
    });
    const size_t overall =
        uses_fpe || uses_ucs2 || needs_isa
            ? trials_.size()
            : std::max(by_symbols.symbol_rank, static_cast<size_t>(clear - trials_.begin()));
    answer["pure"] = false;
    answer["overall_tag"] = tag_at(overall);
    answer["sym_tag"] = tag_at(by_symbols.symbol_rank);
    answer["pyfpe"] = uses_fpe;
    answer["ucs2"] = uses_ucs2;
    answer["unsupported_isa"] = needs_isa;
    answer["versioned_symbols"] = object_of(by_symbols.versions);
    JsonByName outside;
    for (const auto& [name, library] : trials_.front().outside)
      outside[valid_utf8(name)] = text_or_null(linked_path(library));
    answer["external_libs"] = outside;
    answer["policy_upgrades"] = upgrades_before(overall);
  }

 private:
  std::string tag_at(size_t rank) const {
    return rank < policies_.size() ? policies_[rank].tag.text
                                   : fmt::format("linux_{}", linked_.needs().architecture->name);
  }

  bool any_file(bool (*holds)(const formats::ElfFacts&)) const {
    return std::ranges::any_of(files_, [&](const File* file) { return holds(*formats::elf_of(*file)); });
  }

  bool declares_isa_level() const {
    const auto declares = [](const formats::ElfFacts& elf) { return elf.isa_level > 1; };
    return any_file(declares) || std::ranges::any_of(trials_.back().outside, [&](const auto& library) {
             return library.second != nullptr && declares(*formats::elf_of(*library.second->file));
           });
  }

  static void add_versions(const File& file, ByLibrary& versions) {
    for (const formats::VersionNeed& need : formats::elf_of(file)->version_needs)
      if (!systems::is_loader_name(need.library, Libc::glibc)) versions[need.library].insert(need.version);
  }

  static void add_banned(const File& file, const systems::Policy& policy, PolicyTrial& context) {
    for (const std::string& library : formats::elf_of(file)->needed) {
      const Row banned = policy.banned_symbols(library);
      if (banned.empty()) continue;
      for (const formats::Import& import : formats::elf_of(file)->imports)
        if (!import.weak && contains(banned, import.name)) context.banned[library].insert(import.name);
    }
  }

  // What the wheel's own copy of a library defines asks nothing of a system, though auditwheel counts it.
  bool allows(const systems::Policy& policy, const ByLibrary& versions) const {
    if (policy.tag.libc == Libc::musl) return true;
    for (const auto& [library, needed] : versions)
      for (const std::string& version : needed)
        if (from_outside_.contains(library) &&
            (version == "GLIBC_PRIVATE" || policy.limits.allows(version) == Answer::no))
          return false;
    return true;
  }

  PolicyTrial try_policy(size_t rank) const {
    const systems::Policy& policy = policies_[rank];
    PolicyTrial context{.symbol_rank = rank};
    for (const File* file : files_) {
      add_versions(*file, context.versions);
      add_banned(*file, policy, context);
      for (const auto& [name, library] :
           linked_.of(*file, [&](const std::string& each) { return policy.library(each) != nullptr; }))
        if (!is_of_the_wheel(library)) context.outside.emplace(name, library);
    }
    for (const auto& [name, library] : context.outside)
      if (library != nullptr) add_versions(*library->file, context.versions);
    while (context.symbol_rank < policies_.size() &&
           !allows(policies_[context.symbol_rank], context.versions))
      ++context.symbol_rank;
    return context;
  }

  Json upgrades_before(size_t overall) const {
    Json upgrades = Json::object();
    for (size_t rank = overall; rank-- > 0;) {
      const PolicyTrial& context = trials_[rank];
      for (const auto& [name, library] : context.outside)
        upgrades[tag_at(rank)]["libs_to_eliminate"].push_back(name);
      if (!context.banned.empty()) upgrades[tag_at(rank)]["blacklisted_symbols"] = object_of(context.banned);
    }
    return upgrades;
  }

  const LinkedLibraries& linked_;
  bool checks_isa_;
  std::vector<const File*> files_;
  std::set<std::string> from_outside_;
  std::vector<systems::Policy> policies_;
  std::vector<PolicyTrial> trials_;
};

}  // namespace

Json show_as_auditwheel(const Tree& wheel, const ShowOptions& options) {
  Json answer{{"version", 1}, {"wheel", wheel.wheel()->file_name}};
  if (const std::string damage = driver::damage_of(wheel); !damage.empty()) {
    answer["error"] = damage;
    return answer;
  }
  const LinkedLibraries linked(wheel, options.search);
  if (linked.needs().architecture != nullptr)
    WheelSurvey(wheel, linked, options.checks_isa).describe(answer);
  else if (options.allows_pure && wheel.wheel()->name.platforms == Strings{"any"})
    answer["pure"] = true;
  else
    answer["error"] = "the wheel has no Linux binaries, so it is not a platform wheel for Linux";
  return answer;
}

}  // namespace wheelaudit::repair
