#include "systems/common/system.hpp"

#include "systems/android/bionic.hpp"
#include "systems/common/checks.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::systems {

namespace {

Finding describe_refusal(BionicRefusal refusal, const File& file, const formats::ElfFacts& elf) {
  const auto finding = [&](std::string_view name, std::string message, std::string help,
                           const std::string& words) {
    return Finding{.cause = {name, {}, std::move(message), std::move(help)},
                   .member = file.member,
                   .severity = hurts_devices(refusal, elf) ? Severity::error : Severity::warning,
                   .loader_says = {fmt::format(R"(dlopen failed: "{}" {})", file.name(), words)}};
  };
  switch (refusal) {
    case BionicRefusal::small_pages:
      return finding("segments",
                     "its segments are not aligned for 16K pages, which Android may use from 15 on",
                     "link with -Wl,-z,max-page-size=16384, or use NDK r28 or later",
                     fmt::format("program alignment ({}) cannot be smaller than system page size (16384)",
                                 smallest_alignment(elf)));
    case BionicRefusal::text_relocations:
      return finding("text-relocations", "it has text relocations", "make all its code position-independent",
                     "has text relocations");
    case BionicRefusal::writable_code:
      return finding("writable-code", "a segment is both writable and executable",
                     "keep code and data in separate sections",
                     "has load segments that are both writable and executable");
    case BionicRefusal::no_section_table:
      break;
  }
  return finding("no-section-table", "it has no section headers", "strip it with the NDK's own llvm-strip",
                 "has no section headers");
}

template <bool of_pages>
void check_bionic_refusals(const rules::PlatformContext& context, Findings& out) {
  for_each_slice<formats::ElfFacts>(context, [&](const File& file, const formats::ElfFacts& elf) {
    for (const BionicRefusal refusal : bionic_refusals(elf))
      if ((refusal == BionicRefusal::small_pages) == of_pages)
        out.push_back(describe_refusal(refusal, file, elf));
  });
}

// libpython3.so only leads to the library of whichever Python it is.
Answer suits_python(std::string_view library, const python::PythonInstallation& python) {
  if (!python::is_libpython(library)) return Answer::unknown;
  return library == "libpython3.so" || library == fmt::format("libpython{}.so", python::series_of(python))
             ? Answer::yes
             : Answer::no;
}

class Android final : public TagSystem {
 public:
  bool audits(const PlatformTag& tag) const override {
    return tag.system == PlatformTag::System::android && make_android_platform(tag) != nullptr;
  }

  bool promises(std::string_view library) const override {
    return python::is_libpython(library) || !first_android_with(library).empty();
  }

  std::string not_found_message(const analysis::Platform& /*platform*/,
                                const analysis::MissingLibrary& library,
                                const File& /*requester*/) const override {
    return fmt::format(R"(dlopen failed: library "{}" not found)", library.name);
  }

  std::string undefined_message(const analysis::Platform& /*platform*/, const File& file,
                                std::string_view symbol) const override {
    return fmt::format(R"(dlopen failed: cannot locate symbol "{}" referenced by "{}")", symbol, file.name());
  }

  std::string how_to_bundle(const analysis::Platform& /*platform*/) const override {
    return "bundle it with `auditwheel repair`";
  }

  std::string advice_on(const analysis::MissingLibrary& library) const override {
    return mentions(library.name, ".so.") ? "Android's libraries have no version in their names, so this was "
                                            "built for Linux; use the NDK"
                                          : "";
  }

  std::string how_to_reach(const analysis::MissingLibrary& library, const File& requester) const override {
    return fmt::format("put $ORIGIN/{} on its RUNPATH, which needs android_24 or later",
                       relative_path(parent_of(library.stand_in->path), parent_of(requester.path)));
  }

 private:
  std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const override {
    return make_android_platform(tag);
  }

  std::unique_ptr<PlainLoader> make_loader(const analysis::Installation& installation,
                                           const TagPlatform& platform) const override {
    return make_bionic(installation, platform);
  }

  analysis::LoaderConventions conventions_for(const Package& /*wheel*/) const override {
    return {.reuses_by_soname = true};
  }

  std::vector<Check> own_checks() const override {
    return {{"elf-corrupt", check_false_libraries},
            {"elf-unloadable", check_bionic_refusals<false>},
            {"page-alignment", check_bionic_refusals<true>},
            {"python-abi-mismatch", [](const rules::PlatformContext& context, Findings& out) {
               check_python_library(context, suits_python, out);
             }}};
  }
};

}  // namespace

const System& android_system() {
  static const Android system;
  return system;
}

}  // namespace wheelaudit::systems
