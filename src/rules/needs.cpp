#include "wheelaudit/rules/needs.hpp"

#include <set>

#include "wheelaudit/platform/glibc_symbols.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/absence.hpp"

namespace wheelaudit {

namespace {

template <class Key>
Key most_common(const std::map<Key, size_t>& counts) {
  return std::ranges::max_element(counts, {}, &std::pair<const Key, size_t>::second)->first;
}

// The tag's architecture and libc if any binary has them, and otherwise those of most binaries.
void choose_system(const Tree& tree, Needs& needs) {
  const std::vector<PlatformTag> tags =
      tree.wheel() != nullptr ? tree.wheel()->name.platform_tags() : std::vector<PlatformTag>();
  const auto is_unix = [](const PlatformTag& tag) {
    return tag.is_linux() || tag.system == PlatformTag::System::any;
  };
  if (!tags.empty() && std::ranges::none_of(tags, is_unix)) return;
  constexpr size_t named_by_tag = 1U << 30;
  std::map<const Architecture*, size_t> by_architecture;
  for (const File* file : tree.binaries)
    if (file->is_native()) ++by_architecture[elf_of(*file)->architecture];
  if (by_architecture.empty()) return;
  for (const PlatformTag& tag : tags)
    if (const auto found = by_architecture.find(find_architecture(tag.architecture));
        found != by_architecture.end())
      found->second |= named_by_tag;
  needs.architecture = most_common(by_architecture);

  std::map<Libc, size_t> by_libc;
  for (const File* file : tree.binaries)
    if (file->is_native() && elf_of(*file)->architecture == needs.architecture &&
        elf_of(*file)->libc() != Libc::none)
      ++by_libc[elf_of(*file)->libc()];
  const bool neutral = by_libc.empty();
  for (const PlatformTag& tag : tags)
    if (tag.libc != Libc::none && (neutral || by_libc.contains(tag.libc))) by_libc[tag.libc] = named_by_tag;
  // A module that links no libc still says in its suffix which Python built it.
  const bool for_musl_python = std::ranges::any_of(
      tree.binaries, [](const File* file) { return mentions(ModuleName(file->path).abi, "-linux-musl"); });
  needs.libc = !by_libc.empty() ? most_common(by_libc) : for_musl_python ? Libc::musl : Libc::glibc;
}

bool is_from_inputs(const File& file) {
  return file.origin == File::Origin::input || file.origin == File::Origin::sibling;
}

// The oldest glibc from which on one of the load's libraries serves the import. Empty if there is none.
Version oldest_glibc_for(const Load& load, const Import& import, const VersionNeed* need,
                         const Architecture& architecture) {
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
  if (load.role != Role::program && !oldest.empty() && oldest <= python_links_librt_until)
    consider(symbol.always_found_from("librt.so.1"), {});
  return oldest;
}

void add_libc_symbols(const Load& load, const ElfFacts& elf, Needs& needs) {
  for (const Import& import : elf.imports) {
    if (import.weak || !import.relocated || is_python_symbol(import.name)) continue;
    const VersionNeed* need = elf.need_of(import);
    if (need != nullptr && needs.libc == Libc::glibc && !is_glibc_library(need->library)) continue;
    if (import.name.starts_with("_Z") && !import.name.starts_with("_ZGV"))
      continue;  // C++, but for libmvec's
    const Version release = needs.libc == Libc::glibc
                                ? oldest_glibc_for(load, import, need, *needs.architecture)
                                : libc_release_with(import.name, needs.libc, *needs.architecture);
    if (release <= needs.libc_release) continue;
    const SymbolRequest request(import.name);
    const bool bundled = std::ranges::any_of(load.added(), [&](const Object& object) {
      return is_from_inputs(*object.file) && object.file->is_native() && elf_of(*object.file)->exports &&
             elf_of(*object.file)->exports->defines(request) == Answer::yes;
    });
    if (!bundled) needs.libc_release = release;
  }
}

void collect_system_needs(Needs& needs) {
  std::set<const VersionNeed*> seen_needs;
  std::set<const File*> seen_files;
  for (const Load& load : needs.resolution.loads) {
    for (const Object& object : load.added()) {
      if (object.file->origin != File::Origin::input || !object.file->is_native()) continue;
      if (seen_files.insert(object.file).second) add_libc_symbols(load, *elf_of(*object.file), needs);
      for (const VersionNeed& need : elf_of(*object.file)->version_needs) {
        const auto dependency = std::ranges::find(object.dependencies, need.library, &Dependency::name);
        const bool bundled = dependency != object.dependencies.end() && dependency->object >= 0 &&
                             load.at(dependency->object).travels;
        if (bundled || !seen_needs.insert(&need).second) continue;
        needs.versions.push_back({object.file, &need});
        if (const SymbolVersion version(need.version); !version.number.empty())
          needs.highest[version.family] = std::max(needs.highest[version.family], version.number);
      }
    }
  }
}

bool meets_versions(const Needs& needs, const Policy& policy) {
  if (needs.libc == Libc::musl)
    return Version{needs.libc_release[0], needs.libc_release[1]} <= policy.tag.libc_version;
  return std::ranges::none_of(needs.versions, [&](const SystemNeed& each) {
    return needs.any_linux->policy->library(each.need->library) != nullptr &&
           policy.limits.allows(each.need->version) == Answer::no;
  });
}

bool meets_everything(const Needs& needs, const Policy& policy) {
  if (!meets_versions(needs, policy) ||
      Version{needs.libc_release[0], needs.libc_release[1]} > policy.tag.libc_version)
    return false;
  if (std::ranges::any_of(needs.versions,
                          [](const SystemNeed& each) { return each.need->version == "GLIBC_PRIVATE"; }))
    return false;
  std::set<const File*> seen;
  for (const Load& load : needs.resolution.loads) {
    for (const Object& object : load.added()) {
      if (!seen.insert(object.file).second || !object.file->is_native()) continue;
      if (object.file->origin == File::Origin::promise && policy.library(object.file->name()) == nullptr)
        return false;
      if (object.file->origin != File::Origin::input) continue;
      if (std::ranges::count(object.refusals, Refusal::Cause::isa_level, &Refusal::cause) > 0 ||
          !banned_imports(load, object, policy).empty() ||
          !floating_point_imports(*elf_of(*object.file)).empty())
        return false;
    }
  }
  return true;
}

std::string oldest_tag(const Needs& needs, bool (*meets)(const Needs&, const Policy&)) {
  std::vector<Policy> policies = Policy::tables(needs.libc, needs.architecture->name);
  const auto glibc = needs.highest.find("GLIBC");
  const Version needed =
      std::max(needs.libc_release, glibc != needs.highest.end() ? glibc->second : Version());
  if (needs.libc == Libc::glibc) {
    // Past the newest table. GLIBC_ABI_* names are promised from 2.43.
    for (const Version& version : {needed, std::max(needed, Version{2, 43})})
      if (auto beyond = Policy::of(PlatformTag::of(Libc::glibc, version, needs.architecture->name));
          beyond && version > policies.back().tag.libc_version)
        policies.push_back(std::move(*beyond));
  }
  for (const Policy& policy : policies)
    if (meets(needs, policy)) return policy.tag.text;
  return needs.any_linux->name;
}

}  // namespace

Needs find_needs(const Scene& scene) {
  Needs needs;
  choose_system(scene.tree(), needs);
  if (needs.architecture == nullptr) return needs;
  needs.any_linux = make_any_linux_platform(needs.libc, *needs.architecture);
  needs.resolution = resolve(scene, *needs.any_linux, Binding::libraries_only);
  collect_system_needs(needs);
  needs.symbol_tag = oldest_tag(needs, meets_versions);
  return needs;
}

std::string find_lowest_tag(const Subject& subject) {
  const Needs& needs = subject.needs;
  if (needs.architecture == nullptr) return "";
  for (const Load& load : needs.resolution.loads)
    for (const MissingLibrary& library : load.missing_libraries)
      if (const Absence absence =
              classify_absence(subject, Platform::Kind::tag, needs.resolution, load, library);
          absence.kind == Absence::Kind::missing && absence.severity == Severity::error)
        return needs.any_linux->name;
  return oldest_tag(needs, meets_everything);
}

Strings symbols_behind(const File& file, const VersionNeed& need) {
  const ElfFacts& elf = *elf_of(file);
  Strings symbols;
  for (const Import& import : elf.imports)
    if (import.need == &need - elf.version_needs.data()) symbols.push_back(demangle(import.name));
  sort_unique(symbols);
  return symbols;
}

Strings floating_point_imports(const ElfFacts& elf) {
  Strings symbols;
  for (const Import& import : elf.imports)
    if (import.name.starts_with("PyFPE_")) symbols.push_back(import.name);
  return symbols;
}

std::vector<std::pair<std::string, std::string>> banned_imports(const Load& load, const Object& object,
                                                                const Policy& policy) {
  std::vector<std::pair<std::string, std::string>> banned;
  const ElfFacts& elf = *elf_of(*object.file);
  for (const Dependency& dependency : object.dependencies) {
    if (dependency.object < 0 || load.at(dependency.object).travels) continue;
    const Row symbols = policy.banned_symbols(dependency.name);
    if (symbols.empty()) continue;
    for (const Import& import : elf.imports) {
      const bool from_elsewhere = import.need >= 0 && elf.need_of(import)->library != dependency.name;
      if (!import.weak && !from_elsewhere && contains(symbols, import.name))
        banned.emplace_back(import.name, dependency.name);
    }
  }
  return banned;
}

}  // namespace wheelaudit
