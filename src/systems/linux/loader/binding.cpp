
#include "systems/linux/loader/binding.hpp"

#include "systems/linux/loader/search.hpp"
#include "systems/linux/loader/tls_reserve.hpp"
#include "systems/linux/loader/unseen.hpp"
#include "systems/linux/platform/glibc_symbols.hpp"
#include "wheelaudit/python/interpreter_names.hpp"

namespace wheelaudit::systems {

namespace {

// Marks a version need whose fault is already recorded, so that its symbols add nothing.
constexpr int no_provider = -1;

Answer ask(const File& file, const formats::SymbolRequest& request) {
  const formats::ElfFacts* elf = formats::elf_of(file);
  return elf != nullptr && elf->exports ? elf->exports->defines(request) : Answer::unknown;
}

const formats::VersionNeed* need_of(const formats::ElfFacts& elf, const formats::Import& import, Libc libc) {
  return libc == Libc::musl ? nullptr : elf.need_of(import);
}

// A weak need passes the version check, and its symbols are then looked up. A promise lists no symbols,
// so for one, what that lookup would do is worked out here.
bool weak_need_binds(const analysis::LoadedObject& object, const formats::VersionNeed& need,
                     const File& provider, const LoaderTraits& traits) {
  const formats::ElfFacts& elf = *formats::elf_of(*object.file);
  return provider.origin == File::Origin::promise &&
         std::ranges::any_of(elf.imports, [&](const formats::Import& import) {
           return need_of(elf, import, traits.libc) == &need && import.relocated &&
                  (!import.weak || traits.stops_at_version_file);
         });
}

bool is_promised_glibc(const File& file) {
  return file.origin == File::Origin::promise && is_glibc_library(file.name());
}

bool is_python_itself(const LinuxLoad& load, int index) {
  return index == 0 || load.at(index).file->name().starts_with("libpython");
}

}  // namespace

std::vector<int> Binder::check_versions(LinuxLoad& load, int requester, const LoadedNames& names) const {
  const analysis::LoadedObject& object = load.at(requester);
  store_.count_symbol_lookups(formats::elf_of(*object.file)->version_needs.size());
  std::vector<int> providers;
  for (const formats::VersionNeed& need : formats::elf_of(*object.file)->version_needs) {
    int provider = value_or(names, need.library, no_provider);
    const formats::ElfFacts* library =
        provider == no_provider ? nullptr : formats::elf_of(*load.at(provider).file);
    if (provider == no_provider) {
      const auto dependency =
          std::ranges::find(object.dependencies, need.library, &analysis::Dependency::name);
      if (dependency == object.dependencies.end() || dependency->object >= 0)
        load.missing_versions.push_back({requester, &need, no_provider});
    } else if (library != nullptr && library->exports &&
               (!need.weak || weak_need_binds(object, need, *load.at(provider).file, platform_.traits))) {
      // A library with no version definitions at all passes, with a warning.
      const bool unversioned =
          load.at(provider).file->origin != File::Origin::promise && library->version_definitions.empty();
      if (!unversioned && library->exports->defines_version(need.version) == Answer::no) {
        load.missing_versions.push_back(
            {requester, &need, provider, find_copy_with_version(platform_, need.library, need.version)});
        provider = no_provider;
      }
    }
    providers.push_back(provider);
  }
  return providers;
}

const Binder::Memo& Binder::memo_for(const LinuxLoad& load, const analysis::LoadedObject& object,
                                     const std::vector<int>& providers, bool with_python_symbols) {
  std::vector<const File*> dependencies{load.objects[0].file};
  for (const analysis::Dependency& dependency : object.dependencies)
    if (dependency.object >= 0) dependencies.push_back(load.at(dependency.object).file);
  Memo& memo = memos_[object.file];
  if (memo.dependencies == dependencies && memo.with_python_symbols == with_python_symbols) return memo;
  memo = {std::move(dependencies), with_python_symbols, {}};
  const formats::ElfFacts& elf = *formats::elf_of(*object.file);
  const Libc libc = platform_.traits.libc;
  store_.count_symbol_lookups(elf.imports.size());
  for (const formats::Import& import : elf.imports) {
    const formats::VersionNeed* need = need_of(elf, import, libc);
    const bool from_python =
        !with_python_symbols &&
        (is_python_symbol(import.name) || python::is_private_to_interpreter(import.name, object.file->path));
    if (!import.relocated || (need == nullptr && (from_python || (import.weak && !import.static_tls))))
      continue;
    const formats::SymbolRequest request(import.name, need != nullptr ? std::string_view(need->version) : "",
                                         libc);
    const auto defines = [&](const File* file) {
      return ask(*file, request) == Answer::yes && formats::elf_of(*file)->has_version_table;
    };
    bool settled = false;
    if (need != nullptr) {
      const int provider = providers[static_cast<size_t>(import.need)];
      settled = provider == no_provider || (!import.static_tls && defines(load.at(provider).file));
    } else if (!import.static_tls) {
      const auto definer = std::ranges::find(memo.dependencies, Answer::yes,
                                             [&](const File* file) { return ask(*file, request); });
      store_.count_symbol_lookups(static_cast<size_t>(definer - memo.dependencies.begin()));
      settled = definer != memo.dependencies.end();
    }
    if (!settled) memo.unsettled.push_back(&import);
  }
  return memo;
}

void Binder::look_up(LinuxLoad& load, int requester, const formats::Import& import,
                     const std::vector<int>& providers) const {
  const LoaderTraits& traits = platform_.traits;
  const formats::ElfFacts& elf = *formats::elf_of(*load.at(requester).file);
  const formats::VersionNeed* need = need_of(elf, import, traits.libc);
  const int provider = need != nullptr ? providers[static_cast<size_t>(import.need)] : no_provider;
  const formats::SymbolRequest request(import.name, need != nullptr ? std::string_view(need->version) : "",
                                       traits.libc);
  MissingSymbol missing{.requester = requester,
                        .import = &import,
                        .lazy = load.role == analysis::Role::program && traits.libc == Libc::glibc &&
                                !import.immediate && !elf.binds_now};
  const bool asks_glibc = provider != no_provider && is_promised_glibc(*load.at(provider).file);
  for (const int index : load.scope) {
    const File& file = *load.at(index).file;
    // Outside glibc, a promise vouches only for the versions that are asked of it.
    if (need != nullptr && file.origin == File::Origin::promise && index != provider &&
        !(asks_glibc && is_promised_glibc(file)))
      continue;
    store_.count_symbol_lookups(1);
    Answer answer = ask(file, request);
    if (answer == Answer::unknown && index != provider && !may_supply(file.name(), load, import, traits))
      answer = Answer::no;
    const bool preloaded = std::cmp_less(index, load.first_opened);
    if (answer == Answer::unknown && !preloaded) return;
    if (answer == Answer::unknown && index == provider) return;
    if (answer == Answer::unknown) missing.doubtful = missing.doubtful || !is_python_itself(load, index);
    if (answer == Answer::yes) {
      if (import.static_tls && std::cmp_greater_equal(index, load.first) &&
          formats::elf_of(file)->tls_size > 0)
        add_unique(load.static_tls_owners, index);
      if (index != provider || formats::elf_of(file)->has_version_table || !traits.demands_version_table)
        return;
      missing.cause = MissingSymbol::Cause::no_version_table;
      break;
    }
    if (answer == Answer::no && index == provider && traits.stops_at_version_file) {
      missing.cause = MissingSymbol::Cause::not_in_named_library;
      break;
    }
  }
  // The linker found a symbol with a version in the library that the version names.
  const auto is_excused_by = [&](std::string_view library) {
    store_.count_symbol_lookups(1);
    return need == nullptr && may_supply(library, load, import, traits);
  };
  if (missing.cause != MissingSymbol::Cause::undefined ||
      (!import.weak && std::ranges::none_of(absent_libraries_, is_excused_by))) {
    store_.count_lookups(1);
    load.missing_symbols.push_back(missing);
  }
}

void Binder::bind(LinuxLoad& load, const LoadedNames& names, bool python_is_exact) {
  load.has_bound_python = python_is_exact;
  absent_libraries_.clear();
  for (const int index : load.scope)
    for (const analysis::Dependency& dependency : load.at(index).dependencies)
      if (dependency.object < 0 && std::cmp_greater_equal(index, load.first_opened))
        absent_libraries_.insert(dependency.name);
  for (auto index = static_cast<int>(load.first); std::cmp_less(index, load.objects.size()); ++index) {
    const analysis::LoadedObject& object = load.at(index);
    if (!formats::is_native_elf(*object.file)) continue;
    const std::vector<int> providers =
        platform_.traits.libc == Libc::glibc ? check_versions(load, index, names) : std::vector<int>();
    if (formats::elf_of(*object.file)->uses_own_static_tls && formats::elf_of(*object.file)->tls_size > 0)
      add_unique(load.static_tls_owners, index);
    const bool with_python_symbols =
        load.role == analysis::Role::program || (python_is_exact && object.comes_with_input);
    for (const formats::Import* import : memo_for(load, object, providers, with_python_symbols).unsettled)
      look_up(load, index, *import, providers);
  }
  if (load.role == analysis::Role::program)
    load.static_tls_owners.clear();
  else
    place_static_tls(load, platform_.traits);
}

}  // namespace wheelaudit::systems
