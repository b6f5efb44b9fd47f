#include "systems/common/system.hpp"

#include "systems/common/checks.hpp"
#include "systems/windows/system.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::systems {

namespace {

class WindowsPlatform final : public TagPlatform {
 public:
  // A 32-bit Python may run on any of the three machines.
  explicit WindowsPlatform(const PlatformTag& own_tag)
      : TagPlatform(own_tag, own_tag.architecture,
                    own_tag.architecture == "amd64"   ? "AMD64"
                    : own_tag.architecture == "arm64" ? "ARM64"
                                                      : "") {
    if (cpu_in_binaries == "arm64") first_python = {3, 9};
  }

  std::string summary() const override { return cpu_in_binaries == "win32" ? "32-bit x86" : cpu_in_binaries; }

  // So may a 32-bit program. Windows 11 on arm64 also runs those for amd64.
  bool emulates(const Slice& program) const override {
    return program.architecture_name() == "win32" ||
           (program.architecture_name() == "amd64" && cpu_in_binaries == "arm64");
  }
};

class Windows final : public TagSystem {
 public:
  bool audits(const PlatformTag& tag) const override {
    return tag.system == PlatformTag::System::windows &&
           contains(std::array{"win32", "amd64", "arm64", "ia64"}, tag.architecture);
  }

  bool promises(std::string_view library) const override {
    return is_windows_dll(library) || is_interpreter_dll(library) || library.starts_with("vcruntime140");
  }

  std::string not_found_message(const analysis::Platform& /*platform*/,
                                const analysis::MissingLibrary& /*library*/,
                                const File& /*requester*/) const override {
    return "The specified module could not be found.";
  }

  std::string undefined_message(const analysis::Platform& /*platform*/, const File& /*file*/,
                                std::string_view /*symbol*/) const override {
    return "The specified procedure could not be found.";
  }

  // The linker has looked them up in the library of the Python that the file names. But python3.dll names
  // none.
  std::vector<std::string_view> left_to_python(const analysis::Load& /*load*/,
                                               const analysis::LoadedObject& object) const override {
    const Slice& slice = *object.file->native();
    if (!contains(slice.needed, "python3.dll")) return {};
    std::vector<std::string_view> symbols = slice.python_imports();
    // The table of CPython's symbols lacks those that only Windows has.
    std::erase_if(symbols,
                  [](std::string_view name) { return !python::CPythonSymbol(name).was_ever_exported(); });
    return symbols;
  }

  std::string describe_outcome(const analysis::Platform& platform,
                               const analysis::Attempt& attempt) const override {
    return attempt.outcome == analysis::Attempt::Outcome::ignored
               ? "not with this winmode"
               : TagSystem::describe_outcome(platform, attempt);
  }

  std::string how_to_bundle(const analysis::Platform& /*platform*/) const override {
    return "bundle it with `delvewheel repair`";
  }

  std::string advice_on(const analysis::MissingLibrary& library) const override {
    using enum analysis::SiteLibrary::Kind;
    const analysis::SiteLibrary* known = analysis::find_site_library(library.name);
    if (known == nullptr) return "";
    if (known->kind == mingw)
      return "it is MinGW's runtime: link with -static, or bundle it with `delvewheel repair`";
    if (known->kind == debug)
      return "only Visual Studio has it, and it may not be shipped: make a release build, with /MD and "
             "without /openmp:llvm";
    return known->kind == redistributable
               ? "most machines have that; to serve the rest, bundle it with `delvewheel repair`"
               : "";
  }

  std::string how_to_reach(const analysis::MissingLibrary& library, const File& requester) const override {
    if (requester.native()->is_program()) return "put it beside the program";
    if (contains(library.trail, analysis::Attempt::Outcome::ignored, &analysis::Attempt::outcome))
      return "leave out `winmode`, which keeps Windows from the DLL's own folder and from those that are "
             "added";
    return fmt::format(
        "put it beside the file that is loaded, or call os.add_dll_directory on {} before the import",
        parent_of(library.stand_in->member).empty() ? "its folder" : parent_of(library.stand_in->member));
  }

 private:
  std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const override {
    return std::make_unique<WindowsPlatform>(tag);
  }

  std::unique_ptr<PlainLoader> make_loader(const analysis::Installation& installation,
                                           const TagPlatform& platform) const override {
    return make_windows_loader(installation, platform);
  }

  analysis::LoaderConventions conventions_for(const Package& wheel) const override {
    const auto searches_path = [](const PythonTag& tag) {
      return tag.implementation != "py" && !tag.is_stable_abi() && tag.version < Version{3, 8};
    };
    return {.reuses_by_soname = true,
            .searches_added_folders = true,
            .library_path_variable = "PATH",
            .rereads_library_path = std::ranges::all_of(wheel.name.python_tags(), searches_path)};
  }

  std::vector<Check> own_checks() const override {
    return {{"binary-corrupt", check_false_libraries},
            {"library-clash", check_cpp_runtime},
            {"library-external", check_delayed_dlls},
            {"python-abi-mismatch", check_python_dll}};
  }
};

}  // namespace

const System& windows_system() {
  static const Windows system;
  return system;
}

}  // namespace wheelaudit::systems
