#include "wheelaudit/systems/linux/needs.hpp"

#include "systems/linux/loader/mapping.hpp"
#include "systems/linux/loader/unseen.hpp"
#include "systems/linux/platform/gcc_symbols.hpp"
#include "systems/linux/platform/glibc_symbols.hpp"
#include "systems/linux/tags.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/systems/linux/imports.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"

namespace wheelaudit::systems {

namespace {

template <class Key>
Key most_common(const std::map<Key, size_t>& counts) {
  return std::ranges::max_element(counts, {}, &std::pair<const Key, size_t>::second)->first;
}

// The tag's architecture and libc if any binary has them, and otherwise those of most binaries.
void choose_cpu_and_libc(const Tree& tree, LinuxNeeds& needs) {
  const std::vector<PlatformTag> tags =
      tree.tagged_like() != nullptr ? tree.tagged_like()->name.platform_tags() : std::vector<PlatformTag>();
  const auto is_unix = [](const PlatformTag& tag) {
    return tag.is_linux() || tag.system == PlatformTag::System::any;
  };
  if (!tags.empty() && std::ranges::none_of(tags, is_unix)) return;
  constexpr size_t named_by_tag = 1U << 30;  // outweighs any count of files
  std::map<const Architecture*, size_t> by_architecture;
  for (const File* file : tree.binaries)
    if (formats::is_native_elf(*file) &&
        suits_architecture(*formats::elf_of(*file), *formats::elf_of(*file)->architecture))
      ++by_architecture[formats::elf_of(*file)->architecture];
  if (by_architecture.empty()) return;
  for (const PlatformTag& tag : tags)
    if (size_t* count = find_in(by_architecture, find_architecture(tag.architecture))) *count |= named_by_tag;
  needs.architecture = most_common(by_architecture);

  std::map<Libc, size_t> by_libc;
  for (const File* file : tree.binaries)
    if (formats::is_native_elf(*file) && formats::elf_of(*file)->architecture == needs.architecture &&
        formats::elf_of(*file)->libc() != Libc::none)
      ++by_libc[formats::elf_of(*file)->libc()];
  const bool neutral = by_libc.empty();
  for (const PlatformTag& tag : tags)
    if (tag.libc != Libc::none && (neutral || by_libc.contains(tag.libc))) by_libc[tag.libc] = named_by_tag;
  // A module that links no libc still says in its suffix which Python built it.
  const bool for_musl_python = std::ranges::any_of(tree.binaries, [](const File* file) {
    return mentions(python::ModuleName(file->path).abi, "-linux-musl");
  });
  needs.libc = !by_libc.empty() ? most_common(by_libc) : for_musl_python ? Libc::musl : Libc::glibc;
}

// An input's content stands in for a tag that it lacks, or that names no libc.
std::vector<PlatformTag> tags_standing_for(const Tree& tree, const LinuxNeeds& needs) {
  std::vector<PlatformTag> tags;
  if (tree.tagged_like() != nullptr) tags = strictest_tags(tree.tagged_like()->name);
  if (tree.is_on_disk() && needs.architecture != nullptr)
    tags.push_back(PlatformTag::of(Libc::none, {}, needs.architecture->name));
  const bool names_libc = std::ranges::any_of(tree.binaries, [](const File* file) {
    return formats::is_native_elf(*file) && formats::elf_of(*file)->libc() != Libc::none;
  });
  for (PlatformTag& tag : tags)
    if (tag.libc == Libc::none && names_libc) tag.libc = needs.libc;
  return tags;
}

// The oldest glibc from which on one of the load's libraries serves the import. Empty if there is none.
Version oldest_glibc_for(const LinuxLoad& load, const formats::Import& import,
                         const formats::VersionNeed* need, const Architecture& architecture) {
  constexpr Version looks_past_the_named_library{2, 30};
  const GlibcSymbol symbol(import.name, need != nullptr ? need->version : "", architecture);
  const Version first = symbol.first_release();
  if (first.empty() || symbol.always_found_from(need != nullptr ? need->library : "libc.so.6") == first)
    return first;

  Version oldest;
  const auto consider = [&](const Version& release, const Version& not_before) {
    if (!release.empty() && (oldest.empty() || std::max(release, not_before) < oldest))
      oldest = std::max(release, not_before);
  };
  Version not_before;
  for (const int index : load.scope) {
    const std::string_view library = load.at(index).file->name();
    if (is_glibc_library(library)) consider(symbol.always_found_from(library), not_before);
    if (need != nullptr && library == need->library) not_before = looks_past_the_named_library;
  }
  if (load.role != analysis::Role::program && !oldest.empty() && oldest <= python_links_librt_until)
    consider(symbol.always_found_from("librt.so.1"), {});
  return oldest;
}

bool is_bundled_symbol(const LinuxLoad& load, const formats::Import& import) {
  const formats::SymbolRequest request(import.name);
  return std::ranges::any_of(load.added(), [&](const analysis::LoadedObject& object) {
    return object.file->is_from_inputs() && formats::exports_symbol(*object.file, request);
  });
}

void add_libc_symbols(const LinuxLoad& load, const formats::ElfFacts& elf, LinuxNeeds& needs) {
  for (const formats::Import& import : elf.imports) {
    if (import.weak || !import.relocated || is_python_symbol(import.name)) continue;
    const formats::VersionNeed* need = elf.need_of(import);
    if (need != nullptr && needs.libc == Libc::glibc && !is_glibc_library(need->library)) continue;
    if (import.name.starts_with("_Z") && !import.name.starts_with("_ZGV"))
      continue;  // C++, but for libmvec's
    const Version release = needs.libc == Libc::glibc
                                ? oldest_glibc_for(load, import, need, *needs.architecture)
                                : libc_release_with(import.name, needs.libc, *needs.architecture);
    if (release > needs.libc_release && !is_bundled_symbol(load, import)) needs.libc_release = release;
  }
}

// A symbol of libstdc++ or libgcc needs its version, though the file does not say so.
void add_unstated_versions(const LinuxLoad& load, const formats::ElfFacts& elf, LinuxNeeds& needs) {
  for (const formats::Import& import : elf.imports) {
    if (import.weak || !import.relocated || import.need >= 0 || !is_of_cpp_runtime(import.name)) continue;
    const std::optional<GccSymbol> symbol = find_gcc_symbol(import.name, *needs.architecture);
    if (!symbol || needs.unstated_versions.contains(symbol->version)) continue;
    const auto may_be_in = [&](const analysis::MissingLibrary& library) {
      return library.stand_in == nullptr && analysis::may_export(library.name, import.name);
    };
    if (has_library(load, symbol->library) && !is_bundled_symbol(load, import) &&
        std::ranges::none_of(load.missing_libraries, may_be_in))
      needs.unstated_versions.insert(symbol->version);
  }
}

void collect_system_needs(LinuxNeeds& needs) {
  std::set<const formats::VersionNeed*> seen_needs;
  std::set<const File*> seen_files;
  for (const LinuxLoad& load : needs.linux_graph().linux_loads) {
    for (const analysis::LoadedObject& object : load.added()) {
      if (object.file->origin != File::Origin::input || !formats::is_native_elf(*object.file)) continue;
      if (seen_files.insert(object.file).second) {
        add_libc_symbols(load, *formats::elf_of(*object.file), needs);
        add_unstated_versions(load, *formats::elf_of(*object.file), needs);
      }
      for (const formats::VersionNeed& need : formats::elf_of(*object.file)->version_needs) {
        const auto dependency =
            std::ranges::find(object.dependencies, need.library, &analysis::Dependency::name);
        const bool bundled = dependency != object.dependencies.end() && dependency->object >= 0 &&
                             load.at(dependency->object).comes_with_input;
        if (bundled || !seen_needs.insert(&need).second) continue;
        needs.versions.push_back({object.file, &need});
        if (const SymbolVersion version(need.version); !version.number.empty())
          needs.highest[version.family] = std::max(needs.highest[version.family], version.number);
      }
    }
  }
}

bool meets_versions(const LinuxNeeds& needs, const Policy& policy) {
  if (needs.libc == Libc::musl)
    return Version{needs.libc_release[0], needs.libc_release[1]} <= policy.tag.libc_version;
  return std::ranges::none_of(needs.versions, [&](const SystemNeed& each) {
    return needs.any_linux().policy->library(each.need->library) != nullptr &&
           policy.limits.allows(each.need->version) == Answer::no;
  });
}

// What the loaders of some releases refuse, and those of the newest take.
bool is_refused_for_age(const LinuxLoad& load, const analysis::LoadedObject& object,
                        const LinuxPlatform& platform) {
  const Use use = load.role != analysis::Role::program ? Use::dlopen
                  : object.parent < 0                  ? Use::run
                                                       : Use::start_up;
  return std::ranges::any_of(refusals_for(*object.file, platform, use), [&](const Refusal& refusal) {
    const auto is_the_same = [&](const Refusal& everywhere) {
      return everywhere.cause == refusal.cause && everywhere.certain;
    };
    return refusal.certain && refusal.cause != Refusal::Cause::isa_level &&
           std::ranges::none_of(load.refusals_of(object), is_the_same);
  });
}

bool meets_everything(const LinuxNeeds& needs, const Policy& policy) {
  if (!meets_versions(needs, policy) ||
      Version{needs.libc_release[0], needs.libc_release[1]} > policy.tag.libc_version)
    return false;
  if (std::ranges::any_of(needs.versions,
                          [](const SystemNeed& each) { return each.need->version == "GLIBC_PRIVATE"; }))
    return false;
  if (std::ranges::any_of(needs.unstated_versions, [&](std::string_view version) {
        return policy.limits.allows(version) == Answer::no;
      }))
    return false;
  const auto platform = make_table_platform(analysis::Platform::Kind::tag, policy.tag.text, policy);
  std::set<const File*> seen;
  for (const LinuxLoad& load : needs.linux_graph().linux_loads) {
    for (const analysis::LoadedObject& object : load.added()) {
      if (!seen.insert(object.file).second || !formats::is_native_elf(*object.file)) continue;
      if (object.file->origin == File::Origin::promise && policy.library(object.file->name()) == nullptr)
        return false;
      if (object.file->origin != File::Origin::input) continue;
      if (contains(load.refusals_of(object), Refusal::Cause::isa_level, &Refusal::cause) ||
          is_refused_for_age(load, object, *platform) || !banned_imports(load, object, policy).empty() ||
          !floating_point_imports(*formats::elf_of(*object.file)).empty())
        return false;
    }
  }
  return true;
}

// Under a tag, only what is left to others may be absent.
bool lacks_a_library(const analysis::Installation& installation, const LinuxNeeds& needs,
                     const Strings& exclude) {
  const packaging::MarkerValues markers = analysis::markers_for(installation.tree(), needs.platform.get());
  python::Evidence evidence(installation.code(markers));
  const analysis::Providers providers(installation, evidence,
                                      {analysis::Platform::Kind::tag, needs.conventions, exclude, markers});
  for (const analysis::Load& load : needs.graph->loads)
    for (const analysis::MissingLibrary& library : load.missing_libraries)
      if (library.stand_in == nullptr && providers.is_lacking(load, library)) return true;
  return false;
}

std::string oldest_tag(const LinuxNeeds& needs, bool (*meets)(const LinuxNeeds&, const Policy&)) {
  std::vector<Policy> policies = Policy::tables(needs.libc, needs.architecture->name);
  const Version needed = std::max(needs.libc_release, value_or(needs.highest, "GLIBC", {}));
  if (needs.libc == Libc::glibc) {
    // Past the newest table. GLIBC_ABI_* names are promised from 2.43.
    for (const Version& version : {needed, std::max(needed, Version{2, 43})})
      if (auto beyond = Policy::of(PlatformTag::of(Libc::glibc, version, needs.architecture->name));
          beyond && version > policies.back().tag.libc_version)
        policies.push_back(std::move(*beyond));
  }
  for (const Policy& policy : policies)
    if (meets(needs, policy)) return policy.tag.text;
  return needs.any_linux().name;
}

}  // namespace

std::map<const File*, std::vector<VersionReport>> LinuxNeeds::describe_versions() const {
  std::map<const File*, std::map<std::string, std::vector<const formats::VersionNeed*>>> by_family;
  for (const auto& [file, need] : versions) {
    const SymbolVersion version(need->version);
    std::vector<const formats::VersionNeed*>& best = by_family[file][version.family];
    if (!best.empty() && SymbolVersion(best[0]->version).number < version.number) best.clear();
    if (best.empty() || best[0]->version == need->version) best.push_back(need);
  }
  std::map<const File*, std::vector<VersionReport>> reports;
  for (const auto& [file, families] : by_family)
    for (const auto& [family, best] : families)
      for (const formats::VersionNeed* need : best)
        reports[file].push_back({need->library, need->version, symbols_behind(*file, *need)});
  return reports;
}

std::unique_ptr<const LinuxNeeds> find_linux_needs(const analysis::Installation& installation,
                                                   const Strings& exclude) {
  const Tree& tree = installation.tree();
  auto needs = std::make_unique<LinuxNeeds>();
  choose_cpu_and_libc(tree, *needs);
  needs->tags = tags_standing_for(tree, *needs);
  if (needs->architecture == nullptr) {
    needs->graph = std::make_unique<LinuxLoadGraph>();
    return needs;
  }
  if (needs->libc == Libc::glibc) {
    static const std::vector<Row> implied = read_table("implied-libraries.tsv");
    needs->conventions = {.reuses_by_soname = true, .implied_libraries = implied};
  }
  needs->platform = make_any_linux_platform(needs->libc, *needs->architecture);
  if (tree.is_stack()) {  // each of its wheels has needs of its own
    needs->graph = std::make_unique<LinuxLoadGraph>();
    return needs;
  }
  needs->graph =
      resolve(installation, needs->any_linux(), analysis::find_entry_points(tree, *needs->platform));
  collect_system_needs(*needs);
  needs->symbol_tag = oldest_tag(*needs, meets_versions);
  needs->lowest_tag = lacks_a_library(installation, *needs, exclude) ? needs->platform->name
                                                                     : oldest_tag(*needs, meets_everything);
  return needs;
}

}  // namespace wheelaudit::systems
