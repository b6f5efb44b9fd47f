// The Windows loader, as CPython calls it (Python/dynload_win.c, and Microsoft's "Dynamic-link library search
// order").
//
// A file names a DLL without a path, and has no run path. A loaded DLL of that name serves first. Then come
// the folder of the file that was asked for, which also serves what its DLLs need; the folder of python.exe;
// those that os.add_dll_directory has added; and System32. PATH is searched only for a program, and by Python
// before 3.8. With `winmode=0`, ctypes searches PATH in place of the file's own folder and the added ones.
// Case is ignored. An import names its DLL, which may forward it to another.
#include "systems/windows/system.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/formats/pe/facts.hpp"
#include "wheelaudit/packaging/layout.hpp"

namespace wheelaudit::systems {

namespace {

// Windows adds the suffix to a name that has none.
std::string with_dll_suffix(std::string_view name) {
  return fmt::format("{}{}", name, mentions(base_name(name), ".") ? "" : ".dll");
}

bool is_api_set(std::string_view dll) { return dll.starts_with("api-ms-") || dll.starts_with("ext-ms-"); }

// The Visual C++ runtime that every Python of the wheel's tags has beside it, by the installers of python.org
// as delvewheel lists them.
bool comes_with_python(std::string_view dll, const Package& wheel) {
  if (dll == "vcruntime140.dll") return true;
  if (dll != "vcruntime140_1.dll" && dll != "msvcr90.dll" && dll != "msvcr100.dll") return false;
  const auto has_it = [&](const PythonTag& tag) {
    if (dll == "msvcr90.dll") return tag.implementation != "py" && tag.version < Version{3, 3};
    if (dll == "msvcr100.dll") return tag.version == Version{3, 3} || tag.version == Version{3, 4};
    // A wheel for a range of Pythons is mostly installed on the later ones.
    return tag.implementation != "cp" || tag.is_stable_abi() || tag.version >= Version{3, 9};
  };
  return std::ranges::all_of(wheel.name.python_tags(), has_it);
}

class WindowsLoader final : public PlainLoader {
 public:
  WindowsLoader(const analysis::Installation& installation, const TagPlatform& platform)
      : PlainLoader(installation, platform, {.ignores_case = true}) {}

  analysis::Found find(const std::string& name) override { return PlainLoader::find(with_dll_suffix(name)); }

 private:
  std::string_view name_of_loaded(const File& /*file*/, const Slice& slice) const override {
    return slice.soname;
  }

  // A program that embeds Python is taken to be started where that can be found.
  void search(const PlainLoad& load, const analysis::LoadedObject& /*requester*/,
              LibrarySearch& search) const override {
    const std::string& dll = search.name;
    const bool is_in_python = load.role != analysis::Role::program;
    const bool is_beside_python = is_in_python && comes_with_python(dll, *installation_.tree().tagged_like());
    const bool is_loaded =
        is_in_python && (is_interpreter_dll(dll) || (is_beside_python && dll != "vcruntime140_1.dll"));
    if (is_loaded || is_api_set(dll)) {
      search.take_promise(analysis::Via::loaded);
      return;
    }
    const auto look_in = [&](const std::string& folder) {
      return search.look_at(join_path(folder, with_dll_suffix(dll)), analysis::Via::added_folder);
    };
    const std::string own_folder(parent_of(load.entry().path));
    const bool is_beside_it =
        load.own_folder == analysis::OwnFolder::searched
            ? search.look_at(join_path(own_folder, with_dll_suffix(dll)), analysis::Via::own_folder)
            : search.pass_over(own_folder, analysis::Via::own_folder, analysis::Attempt::Outcome::ignored);
    if (is_beside_it || std::ranges::any_of(load.added_folders, look_in)) return;
    // Users start a command themselves. What starts any other program may give it a PATH, or copy it
    // elsewhere.
    search.may_be_on_library_path =
        !is_in_python && packaging::data_scheme_of(load.entry().member) != "scripts";
    search.ask_system(is_beside_python || is_interpreter_dll(dll) || is_windows_dll(with_dll_suffix(dll)));
  }

  void bind(PlainLoad& load, int index) override {
    const analysis::LoadedObject& object = load.at(index);
    for (const formats::PeFacts::Imports& imports : facts_of<formats::PeFacts>(*object.file)->imports) {
      const analysis::LoadedObject* dll = imports.is_delayed ? nullptr : load.library_of(object, imports.dll);
      if (dll == nullptr || !dll->comes_with_input) continue;
      Strings absent = not_defined_by(*dll->file, imports);
      std::erase_if(absent,
                    [&](const std::string& symbol) { return is_forwarded(load, *dll->file, symbol); });
      if (!absent.empty()) load.absent_symbols.push_back({index, dll->file, std::move(absent)});
    }
  }

  // Many modules load the same DLLs, so each pair is compared once.
  const Strings& not_defined_by(const File& dll, const formats::PeFacts::Imports& imports) {
    const auto [absent, is_new] = not_defined_.try_emplace({&dll, &imports});
    const auto& exports = facts_of<formats::PeFacts>(dll)->exports;
    if (is_new)
      for (const std::string& symbol : imports.symbols)
        if (exports.find(symbol) != "") absent->second.push_back(symbol);
    return absent->second;
  }

  // Whether its forwarders lead to a definition. One that leads out of the wheel is trusted if the DLL may
  // exist.
  bool is_forwarded(const PlainLoad& load, const File& first, std::string symbol) const {
    constexpr int longest_chain = 16;
    const File* dll = &first;
    for (int step = 0; step < longest_chain; ++step) {
      const std::optional<std::string_view> found = facts_of<formats::PeFacts>(*dll)->exports.find(symbol);
      if (!found || found->empty()) return found.has_value();
      const std::string_view forwarder = *found;
      const std::string name = with_dll_suffix(lower(forwarder.substr(0, forwarder.rfind('.'))));
      symbol = forwarder.substr(forwarder.rfind('.') + 1);
      LibrarySearch next(files_, platform_, name);
      search(load, load.at(0), next);
      dll = next.found ? next.found->file : installation_.meant_by(*dll, name);
      if (dll == nullptr) return analysis::find_site_library(name) != nullptr;
      if (dll->origin == File::Origin::promise) return true;
    }
    return false;
  }

  std::map<std::pair<const File*, const formats::PeFacts::Imports*>, Strings> not_defined_;
};

}  // namespace

bool is_windows_dll(std::string_view dll) {
  static const SortedTable dlls("windows-dlls.tsv");
  return is_api_set(dll) || !dlls.find(dll).empty();
}

bool is_interpreter_dll(std::string_view dll) {
  return !formats::python_dll_version(dll).empty() ||
         (dll.starts_with("libpypy") && dll.ends_with("-c.dll")) || dll == "python-native.dll";  // GraalPy's
}

std::unique_ptr<PlainLoader> make_windows_loader(const analysis::Installation& installation,
                                                 const TagPlatform& platform) {
  return std::make_unique<WindowsLoader>(installation, platform);
}

}  // namespace wheelaudit::systems
