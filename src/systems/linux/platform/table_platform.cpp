// A tag or a distribution has no files. Its libraries are promises, whose symbols and versions come from the
// tables of policies/.

#include "systems/linux/platform/gcc_symbols.hpp"
#include "systems/linux/platform/glibc_symbols.hpp"
#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

class PromisedExports final : public formats::Exports {
 public:
  PromisedExports(const PromisedLibrary& library, std::string name, const LinuxPlatform& platform)
      : library_(library), name_(std::move(name)), platform_(platform) {}

  Answer defines(const formats::SymbolRequest& request) const override {
    if (library_.is_libc)
      return answer_of(platform_.traits.libc == Libc::musl ? musl_defines(request.name)
                                                           : glibc_defines(request));
    // The version need is checked by itself, and the linker found the symbol under that version.
    if (!request.version.empty() && request.libc == Libc::glibc) return Answer::yes;
    if (library_.is_of_gcc) {
      const std::optional<GccSymbol> symbol = find_gcc_symbol(request.name, *platform_.traits.architecture);
      return answer_of(symbol && symbol->library == name_ && defines_version(symbol->version) != Answer::no);
    }
    return answer_of(glob_match_any(library_.export_patterns, std::string(request.name)));
  }

  Answer defines_version(std::string_view version) const override {
    return platform_.kind == analysis::Platform::Kind::bare_tag ? Answer::yes : limits().allows(version);
  }

  Version highest(std::string_view family) const override { return limits().highest_in(family); }

 private:
  const VersionLimits& limits() const { return platform_.policy->limits; }

  // A musllinux tag names no patch release, so any of its series counts here. A rule warns of the late ones.
  bool musl_defines(std::string_view symbol) const {
    const LoaderTraits& traits = platform_.traits;
    const Version added = libc_release_with(symbol, traits.libc, *traits.architecture);
    return !added.empty() && (Version{added[0], added[1]} <= traits.version ||
                              platform_.kind == analysis::Platform::Kind::bare_tag);
  }

  bool glibc_defines(const formats::SymbolRequest& request) const {
    const Version& release = platform_.traits.version;
    const GlibcSymbol symbol(request.name, request.version, *platform_.traits.architecture);
    // The linker found it in a glibc that the table does not know: a private symbol, a backport or a new one.
    if (!request.version.empty() && symbol.first_release().empty()) return true;
    if (platform_.kind == analysis::Platform::Kind::bare_tag) return symbol.was_ever_in(name_);
    // A tag promises the later releases too. They keep every version, but may hide one.
    if (platform_.kind == analysis::Platform::Kind::tag && request.version.empty()) {
      const Version from = symbol.always_found_from(name_);
      return !from.empty() && from <= release;
    }

    return symbol.is_found_in(name_, release);
  }

  const PromisedLibrary& library_;
  std::string name_;
  const LinuxPlatform& platform_;
};

File promised_file(const std::string& name, formats::ElfFacts facts) {
  return {.member = name,
          .path = name,
          .binary = formats::make_elf_binary(std::move(facts)),
          .origin = File::Origin::promise};
}

File python_linking(Strings libraries) {
  formats::ElfFacts facts;
  facts.needed = std::move(libraries);
  return promised_file("python", std::move(facts));
}

// Makes its files as they are asked for, so each audit has its own.
class TablePlatform final : public LinuxPlatform {
 public:
  explicit TablePlatform(const analysis::FileSource* disk) : disk_(disk) {}

  std::vector<analysis::Place> default_places(const std::string& library) const override {
    return {{join_path(analysis::promised_folder, library), analysis::Via::system}};
  }

  analysis::Found open(const std::string& path) const override {
    const std::string_view folder = parent_of(path);
    const std::string_view library = base_name(path);
    if (folder == analysis::promised_folder || path == traits.interpreter) {
      const bool other_loader = traits.libc == Libc::glibc && is_loader_name(library, Libc::glibc) &&
                                library != base_name(traits.interpreter);
      if (const PromisedLibrary* promised = policy->library(library); promised != nullptr && !other_loader)
        return {analysis::Found::Status::file, &file_for(*promised, std::string(library))};
    }
    const auto is_on_path = [&](const std::string& given) {
      const std::string place = expand_tokens(given, "", traits).value_or("");
      return folder == place || folder == twin_folder(place) ||
             std::ranges::any_of(traits.subfolders, [&](const std::string& subfolder) {
               return folder == join_path(place, subfolder);
             });
    };
    if (disk_ != nullptr && std::ranges::any_of(library_path, is_on_path)) return disk_->open(path);
    return {kind == Kind::tag ? analysis::Found::Status::absent : analysis::Found::Status::unknown};
  }

 private:
  const File& file_for(const PromisedLibrary& promised, const std::string& library) const {
    const auto [entry, added] = files_.try_emplace(library);
    if (!added) return entry->second;
    formats::ElfFacts elf;
    elf.architecture = traits.architecture;
    elf.soname = library;
    elf.needed = promised.needs;
    elf.exports = std::make_shared<PromisedExports>(promised, library, *this);
    return entry->second = promised_file(library, std::move(elf));
  }

  const analysis::FileSource* disk_;
  mutable std::map<std::string, File> files_;
};

}  // namespace

std::unique_ptr<LinuxPlatform> make_table_platform(analysis::Platform::Kind kind, std::string name,
                                                   const Policy& policy, const analysis::FileSource* disk,
                                                   const Strings& library_path) {
  auto platform = std::make_unique<TablePlatform>(disk);
  platform->kind = kind;
  platform->name = std::move(name);
  platform->policy = policy;
  platform->library_path = library_path;
  platform->traits = LoaderTraits::of_release(policy.tag.libc, policy.tag.libc_version,
                                              *find_architecture(policy.tag.architecture),
                                              kind != analysis::Platform::Kind::distribution);
  return platform;
}

std::unique_ptr<LinuxPlatform> make_any_linux_platform(Libc libc, const Architecture& architecture) {
  std::vector<Policy> tables = Policy::tables(libc, architecture.name);
  if (tables.empty()) tables = Policy::tables(Libc::glibc, architecture.name);
  return make_table_platform(analysis::Platform::Kind::bare_tag, fmt::format("linux_{}", architecture.name),
                             tables.back());
}

const File& promised_python(const LoaderTraits& traits) {
  static const File usual =
      python_linking({"libpthread.so.0", "libdl.so.2", "libutil.so.1", "libm.so.6", "libc.so.6"});
  static const File with_librt = python_linking(
      {"libpthread.so.0", "libdl.so.2", "libutil.so.1", "librt.so.1", "libm.so.6", "libc.so.6"});
  return traits.libc == Libc::glibc && traits.version < python_links_librt_until ? with_librt : usual;
}

}  // namespace wheelaudit::systems
