#include "systems/linux/rules/undefined_cause.hpp"

#include "systems/linux/loader/unseen.hpp"
#include "systems/linux/platform/gcc_symbols.hpp"
#include "systems/linux/platform/glibc_symbols.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::systems {

namespace {

UndefinedCause by_musl_rules(const LinuxLoad& load, const std::string& name) {
  for (const analysis::LoadedObject& object : load.added())
    if (object.comes_with_input && formats::exports_symbol(*object.file, formats::SymbolRequest(name)))
      return {UndefinedCause::Kind::unbindable_on_musl, object.file->member};
  return {};
}

}  // namespace

UndefinedCauses::UndefinedCauses(const LinuxContext& context)
    : context_(context), traits_(context.platform.traits) {
  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const analysis::MissingLibrary& library : load.missing_libraries)
      if (library.stand_in == nullptr)
        (context.reach.providers().is_lacking(load, library) ? lacking_libraries_
                                                             : unknown_libraries_)[load.entry().package]
            .insert(library.name);
    for (const analysis::LoadedObject& object : load.added())
      if (formats::is_native_elf(*object.file) && formats::elf_of(*object.file)->exports &&
          formats::elf_of(*object.file)->exports->defines(formats::SymbolRequest("")) == Answer::unknown)
        unknown_libraries_[load.entry().package].insert(object.file->name());
  }
  find_definers();
}

void UndefinedCauses::find_definers() {
  constexpr size_t few = 256;  // with more, it is quicker to go through what each file defines
  for (const LinuxLoad& load : context_.graph.linux_loads)
    for (const MissingSymbol& missing : load.missing_symbols) definers_[missing.import->name];
  const auto ask = [&](const File* file, std::string_view name, std::vector<const File*>& definers) {
    if ((definers.empty() || definers.back() != file) &&
        formats::exports_symbol(*file, formats::SymbolRequest(name, "", traits_.libc)))
      definers.push_back(file);
  };
  std::vector<const Tree*> trees{&context_.tree};
  for (const auto& sibling : context_.installation.siblings()) trees.push_back(sibling.get());
  for (const Tree* tree : trees) {
    for (const File* file : tree->binaries) {
      if (!formats::is_native_elf(*file) || formats::elf_of(*file)->architecture != traits_.architecture ||
          !formats::elf_of(*file)->exports)
        continue;
      if (definers_.size() <= few)
        for (auto& [name, definers] : definers_) ask(file, name, definers);
      else
        formats::elf_of(*file)->exports->for_each_name([&](std::string_view name) {
          if (const auto lacked = definers_.find(name); lacked != definers_.end())
            ask(file, name, lacked->second);
        });
    }
  }
}

// What one import lacks is not in the process for another. But a plug-in's host may be any of them.
std::string UndefinedCauses::unknown_library_around(const LinuxLoad& load,
                                                    const formats::Import& import) const {
  const auto first_of = [&](const LibrariesByPackage& libraries) {
    if (const auto own = libraries.find(load.entry().package); own != libraries.end() && import.need < 0)
      for (const std::string_view library : own->second)
        if (may_supply(library, load, import, traits_)) return std::string(library);
    return std::string();
  };
  std::string unknown = first_of(unknown_libraries_);
  const bool has_any_host = !context_.reach.providers().context_of(load).is_opened_by_python;
  return unknown.empty() && has_any_host ? first_of(lacking_libraries_) : unknown;
}

UndefinedCause UndefinedCauses::of(const LinuxLoad& load, const MissingSymbol& missing) const {
  using enum UndefinedCause::Kind;
  const File& file = *load.at(missing.requester).file;
  const formats::Import& import = *missing.import;
  if (missing.cause == MissingSymbol::Cause::no_version_table) return {no_version_table};
  if (auto cause = wrong_glibc_library(file, import)) return *cause;
  if (missing.cause == MissingSymbol::Cause::not_in_named_library) {
    // A later glibc goes on to the other libraries, which helps only if one of them has it.
    const formats::SymbolRequest request(import.name, formats::elf_of(file)->need_of(import)->version);
    const auto has_it = [&](const analysis::LoadedObject& each) {
      return formats::exports_symbol(*each.file, request);
    };
    return {std::ranges::any_of(load.objects, has_it) ? not_in_named_library : unexplained};
  }
  if (load.has_bound_python && python::CPythonSymbol(import.name).was_ever_exported())
    return {not_in_this_python};
  std::optional<GccSymbol> of_gcc = find_gcc_symbol(import.name, *traits_.architecture);
  if (of_gcc && (import.need >= 0 || !has_library(load, of_gcc->library))) of_gcc.reset();
  if (const File* definer = member_defining(import.name, file)) {
    // Only Python's doings are followed, and those of another distribution only in a complete installation.
    const analysis::LoadContext& context = context_.reach.providers().context_of(load);
    const bool is_sure = context.is_opened_by_python && !context.follows_binary_that_opens &&
                         context.may_get_symbols_from.empty() && definer->origin == File::Origin::input &&
                         !missing.doubtful && unknown_library_around(load, import).empty();
    // Any C++ may hold a copy of the runtime's, which is then not the one that was meant.
    if (!is_sure || !of_gcc) return {is_sure ? in_member_never_global : in_unlinked_member, definer->member};
  }
  if (const Version release = libc_release_with(import.name, traits_.libc, *traits_.architecture);
      import.need < 0 && release > traits_.version)
    return {.kind = from_newer_libc, .release = release};
  UndefinedCause cause =
      traits_.libc == Libc::glibc ? by_glibc_history(load, import) : by_musl_rules(load, import.name);
  if (of_gcc) cause = {from_newer_gcc, std::string(of_gcc->version), std::string(of_gcc->library)};
  add_doubt(load, missing, cause);
  if (cause.kind == unexplained && cause.doubt == UndefinedCause::Doubt::none && missing.lazy)
    return {unexplained_until_called};
  return cause;
}

std::optional<UndefinedCause> UndefinedCauses::wrong_glibc_library(const File& file,
                                                                   const formats::Import& import) const {
  if (import.need < 0 || traits_.libc != Libc::glibc) return std::nullopt;
  const formats::VersionNeed& need = *formats::elf_of(file)->need_of(import);
  const std::string home =
      GlibcSymbol(import.name, need.version, *traits_.architecture).library_in(traits_.version);
  if (!is_glibc_library(need.library) || home.empty() || home == need.library) return std::nullopt;
  return UndefinedCause{UndefinedCause::Kind::in_other_glibc_library, need.library, home};
}

UndefinedCause UndefinedCauses::by_glibc_history(const LinuxLoad& load, const formats::Import& import) const {
  if (import.need >= 0) return {};
  const GlibcSymbol symbol(import.name, "", *traits_.architecture);
  if (const Version hidden = symbol.withdrawn_in();
      !hidden.empty() &&
      (hidden <= traits_.version || context_.platform.kind == analysis::Platform::Kind::tag))
    return {.kind = UndefinedCause::Kind::hidden_by_glibc, .release = hidden};
  const std::string home = symbol.library_in(traits_.version);
  if (home.empty() || has_library(load, home)) return {};
  return {.kind = UndefinedCause::Kind::in_unlinked_glibc_library, .home = home};
}

void UndefinedCauses::add_doubt(const LinuxLoad& load, const MissingSymbol& missing,
                                UndefinedCause& cause) const {
  using enum UndefinedCause::Doubt;
  if (std::string unknown = unknown_library_around(load, *missing.import);
      !unknown.empty() && context_.tree.kind != InputKind::elf) {
    cause.doubt = unknown_exports;
    cause.doubt_source = std::move(unknown);
  } else if (missing.doubtful) {
    cause.doubt = interpreter_library;
  } else if (const std::string& line = context_.reach.providers().context_of(load).may_get_symbols_from;
             !line.empty()) {
    cause.doubt = global_scope;
    cause.doubt_source = line;
  }
}

const File* UndefinedCauses::member_defining(const std::string& name, const File& user) const {
  for (const File* file : definers_.at(name))
    if (file != &user && !contains(formats::elf_of(user)->needed, file->name())) return file;
  return nullptr;
}

}  // namespace wheelaudit::systems
