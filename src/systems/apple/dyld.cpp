// dyld, the loader of macOS and iOS (dyld/Loader.cpp and JustInTimeLoader.cpp in Apple's source).
//
// A file names each library by a path. That may start with @loader_path, the file's own folder; with
// @executable_path, the program's; or with @rpath, for which dyld tries the run paths of the file, and then
// those of each file that it is being loaded for. A loaded file whose install name is that path serves
// without a search. For a file from an SDK before macOS 14, the bare name is at last tried in /usr/local/lib
// and /usr/lib. An import names its library, and only that and what it re-exports are asked for the symbol.
#include "systems/apple/system.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::systems {

namespace {

// A run path or the fallback leads to a system's folder whatever the name, so here a list has to tell.
bool is_surely_there(const std::string& path) {
  static const SortedTable in_usr_lib("macos-libraries.tsv");
  if (parent_of(path) == "/usr/lib") return !in_usr_lib.find(base_name(path)).empty();
  return parent_of(path) == "/usr/lib/swift"
             ? base_name(path).starts_with("libswift")
             : path.starts_with("/System/Library/") && mentions(path, ".framework/");
}

class Dyld final : public PlainLoader {
 public:
  Dyld(const analysis::Installation& installation, const ApplePlatform& platform)
      : PlainLoader(installation, platform,
                    {.ignores_case = platform.system == formats::AppleSystem::macos, .loads_optional = true}),
        apple_(platform) {}

 private:
  std::string_view name_of_loaded(const File& /*file*/, const Slice& slice) const override {
    return slice.soname;
  }

  void search(const PlainLoad& load, const analysis::LoadedObject& requester,
              LibrarySearch& search) const override {
    const std::string& name = search.name;
    if (is_apple_system_path(name) || (apple_.system != formats::AppleSystem::macos && name == ios_python)) {
      search.ask_system(apple_.may_have(name));
      return;
    }
    const bool is_found = name.starts_with("@rpath/")
                              ? follow_rpaths(load, requester, search)
                              : try_path(load, requester, name, analysis::Via::install_name, search);
    if (!is_found && apple_.system == formats::AppleSystem::macos) fall_back(requester, search);
  }

  bool follow_rpaths(const PlainLoad& load, const analysis::LoadedObject& requester,
                     LibrarySearch& search) const {
    const std::string_view rest = std::string_view(search.name).substr(search.name.find('/') + 1);
    for (const analysis::LoadedObject* owner = &requester;; owner = &load.at(owner->parent)) {
      for (const std::string& rpath : facts_of<formats::MachOFacts>(*owner->file)->rpaths)
        if (try_path(load, *owner, join_path(rpath, rest), analysis::Via::lc_rpath, search)) return true;
      if (owner->parent < 0) return false;
    }
  }

  // `owner` is the file that has the path.
  static bool try_path(const PlainLoad& load, const analysis::LoadedObject& owner, const std::string& path,
                       analysis::Via via, LibrarySearch& search) {
    if (const auto beside_owner = expand_token(path, "@loader_path", *owner.file))
      return search.look_at(*beside_owner, via);
    const std::string folder(path.starts_with('/') || mentions(path, "/") ? parent_of(path) : ".");
    if (const auto beside_program = expand_token(path, "@executable_path", load.entry()))
      return load.role == analysis::Role::program
                 ? search.look_at(*beside_program, via)
                 : search.pass_over(folder, via, analysis::Attempt::Outcome::varies_by_machine);
    if (!path.starts_with('/'))
      return search.pass_over(folder, via, analysis::Attempt::Outcome::needs_working_directory);
    return is_surely_there(normal_path(path)) ? search.take_promise(via) : search.pass_over(folder, via);
  }

  void fall_back(const analysis::LoadedObject& requester, LibrarySearch& search) const {
    constexpr Version first_sdk_without_fallback{14, 0};
    const std::string& name = search.name;
    const bool is_there = is_surely_there(join_path("/usr/lib", base_name(name)));
    if (apple_.sdk_of(*facts_of<formats::MachOFacts>(*requester.file)) >= first_sdk_without_fallback) {
      if (is_there)
        search.pass_over("/usr/lib", analysis::Via::fallback, analysis::Attempt::Outcome::ignored);
    } else if (is_there) {
      search.take_promise(analysis::Via::fallback);
    } else {
      search.pass_over("/usr/lib", analysis::Via::fallback);
    }
  }

  void bind(PlainLoad& load, int index) override {
    const analysis::LoadedObject& object = load.at(index);
    const formats::MachOFacts& facts = *facts_of<formats::MachOFacts>(*object.file);
    for (int number = 1; number <= std::ssize(facts.dylibs); ++number) {
      const analysis::LoadedObject* library = load.library_of(object, facts.dylibs[number - 1].name);
      if (library == nullptr || !library->comes_with_input) continue;
      Strings absent = not_exported_by(*library->file, facts, number);
      if (!absent.empty()) drop_reexported(load, *library, absent);
      if (!absent.empty()) load.absent_symbols.push_back({index, library->file, std::move(absent)});
    }
  }

  // Many modules load the same libraries, so each pair is compared once.
  const Strings& not_exported_by(const File& library, const formats::MachOFacts& user, int number) {
    const auto [absent, is_new] = not_exported_.try_emplace({&library, &user, number});
    const std::optional<formats::ExportTrie>& exports = facts_of<formats::MachOFacts>(library)->exports;
    if (is_new && exports)
      for (const auto& import :
           std::ranges::equal_range(user.imports, number, {}, &formats::MachOFacts::Import::library))
        if (!import.is_weak && !exports->has(import.name)) absent->second.push_back(import.name);
    return absent->second;
  }

  // What one of the system's has is not known, but it has no C++ of other projects.
  void drop_reexported(const PlainLoad& load, const analysis::LoadedObject& library, Strings& symbols) const {
    std::vector<const analysis::LoadedObject*> reached{&library};
    for (size_t next = 0; next < reached.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
      const formats::MachOFacts* facts =
          reached[next] != nullptr ? facts_of<formats::MachOFacts>(*reached[next]->file) : nullptr;
      if (facts == nullptr && reached[next] != nullptr) {
        std::erase_if(symbols, [](const std::string& name) {
          return !name.starts_with("__Z") || is_of_cpp_runtime(name.substr(1));
        });
        continue;
      }
      if (facts == nullptr || !facts->exports) return symbols.clear();
      std::erase_if(symbols, [&](const std::string& name) { return facts->exports->has(name); });
      for (const formats::MachOFacts::Dylib& dylib : facts->dylibs)
        if (dylib.is_reexported) add_unique(reached, load.library_of(*reached[next], dylib.name));
    }
  }

  const ApplePlatform& apple_;
  std::map<std::tuple<const File*, const formats::MachOFacts*, int>, Strings> not_exported_;
};

}  // namespace

std::unique_ptr<PlainLoader> make_dyld(const analysis::Installation& installation,
                                       const ApplePlatform& platform) {
  return std::make_unique<Dyld>(installation, platform);
}

}  // namespace wheelaudit::systems
