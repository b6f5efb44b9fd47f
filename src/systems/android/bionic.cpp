#include "systems/android/bionic.hpp"

#include "wheelaudit/python/interpreter_names.hpp"

namespace wheelaudit::systems {

namespace {

class Bionic final : public PlainLoader {
 public:
  Bionic(const analysis::Installation& installation, const TagPlatform& platform)
      : PlainLoader(installation, platform, {.is_breadth_first = true}) {}

 private:
  std::string_view name_of_loaded(const File& file, const Slice& slice) const override {
    return slice.soname.empty() ? file.name() : slice.soname;
  }

  // A library that came after the tag's level is found, and `os-version` tells of it.
  void search(const PlainLoad& /*load*/, const analysis::LoadedObject& requester,
              LibrarySearch& search) const override {
    const formats::ElfFacts& elf = *facts_of<formats::ElfFacts>(*requester.file);
    if (mentions(search.name, "/")) {
      search.pass_over(std::string(parent_of(search.name)), analysis::Via::path);
      return;
    }
    const bool is_followed = elf.runpath && platform_.tag.release >= Version{24};
    for (const std::string& entry : split_any(elf.search_path().value_or(""), ":")) {
      const analysis::Via via = elf.runpath ? analysis::Via::runpath : analysis::Via::rpath;
      const auto folder =
          expand_token(replace_all(entry, "${ORIGIN}", "$ORIGIN"), "$ORIGIN", *requester.file);
      if (is_followed ? search.look_in(folder.value_or(entry), via)
                      : search.pass_over(entry, via, analysis::Attempt::Outcome::ignored))
        return;
    }
    search.ask_system(python::is_libpython(search.name) || !first_android_with(search.name).empty());
  }

  // What the system's libraries define is not known. But they are C, apart from the operators in
  // libstdc++.so.
  void bind(PlainLoad& load, int index) override {
    // A library that is not there may have any symbol that names no other.
    const bool is_whole = load.unusable_libraries.empty() &&
                          std::ranges::all_of(load.missing_libraries, &analysis::MissingLibrary::stand_in);
    const auto is_linked = [&](const auto& has_name) {
      return std::ranges::any_of(
          load.objects, [&](const analysis::LoadedObject& each) { return has_name(each.file->name()); });
    };
    const bool has_python = is_linked(python::is_libpython);
    const bool has_system_cpp = is_linked([](std::string_view name) { return name == "libstdc++.so"; });
    const analysis::LoadedObject& object = load.at(index);
    const formats::ElfFacts& elf = *facts_of<formats::ElfFacts>(*object.file);
    Strings of_python;
    Strings others;
    for (const formats::Import& import : elf.imports) {
      const formats::VersionNeed* need = elf.need_of(import);
      const analysis::LoadedObject* named =
          need != nullptr ? load.library_of(object, need->library) : nullptr;
      const bool is_python = is_python_symbol(import.name);
      const bool must_be_bundled = named != nullptr ? named->comes_with_input
                                   : !is_whole      ? false
                                   : is_python      ? !has_python
                                                    : import.name.starts_with("_Z") && !has_system_cpp;
      if (import.weak || !must_be_bundled) continue;
      store_->count_symbol_lookups(load.objects.size());
      const formats::SymbolRequest request(import.name);
      if (std::ranges::none_of(load.objects, [&](const analysis::LoadedObject& each) {
            return formats::exports_symbol(*each.file, request);
          }))
        (is_python ? of_python : others).push_back(import.name);
    }
    for (Strings* names : {&of_python, &others}) {
      sort_unique(*names);
      if (!names->empty()) load.absent_symbols.push_back({index, nullptr, std::move(*names)});
    }
  }
};

}  // namespace

std::unique_ptr<PlainLoader> make_bionic(const analysis::Installation& installation,
                                         const TagPlatform& platform) {
  return std::make_unique<Bionic>(installation, platform);
}

}  // namespace wheelaudit::systems
