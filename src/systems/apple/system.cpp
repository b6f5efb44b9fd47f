#include "systems/common/system.hpp"

#include "systems/apple/system.hpp"
#include "systems/common/checks.hpp"

namespace wheelaudit::systems {

namespace {

bool is_of_package_manager(std::string_view folder) {
  return std::ranges::any_of(std::array{"/opt/homebrew", "/usr/local/opt", "/usr/local/Cellar", "/opt/local"},
                             [&](std::string_view root) { return is_within(folder, root); });
}

bool is_ios(const analysis::Platform& platform) {
  return dynamic_cast<const ApplePlatform&>(platform).system != formats::AppleSystem::macos;
}

class Apple final : public TagSystem {
 public:
  bool audits(const PlatformTag& tag) const override {
    return format_for(tag) == Binary::Format::mach_o &&
           glob_match_any({"arm64", "x86_64", "i386", "*_iphone*"}, tag.by_cpu()[0].architecture);
  }

  bool promises(std::string_view library) const override {
    return is_apple_system_path(library) || library == ios_python;
  }

  std::string not_found_message(const analysis::Platform& /*platform*/,
                                const analysis::MissingLibrary& library,
                                const File& /*requester*/) const override {
    return "Library not loaded: " + library.name;
  }

  std::string undefined_message(const analysis::Platform& /*platform*/, const File& /*file*/,
                                std::string_view symbol) const override {
    // Python's own come without their underscore.
    return symbol.starts_with("Py") || symbol.starts_with("_Py_")
               ? fmt::format("symbol not found in flat namespace '_{}'", symbol)
               : fmt::format("Symbol not found: {}", symbol);
  }

  std::string describe_outcome(const analysis::Platform& platform,
                               const analysis::Attempt& attempt) const override {
    if (attempt.outcome == analysis::Attempt::Outcome::ignored)
      return "not for a file from the SDK of macOS 14 or later";
    return is_of_package_manager(attempt.place) ? "only with Homebrew or MacPorts"
                                                : TagSystem::describe_outcome(platform, attempt);
  }

  std::string how_to_bundle(const analysis::Platform& platform) const override {
    return is_ios(platform) ? "link it statically" : "bundle it with `delocate-wheel`";
  }

  std::string advice_on(const analysis::MissingLibrary& library) const override {
    if (is_apple_system_path(library.name))
      return "only macOS has that framework; link against the SDK of iOS";
    if (glob_match("*/Python*.framework/*", library.name))
      return "do not link Python; with CMake, use Python::Module in place of Python::Python";
    if (!contains(library.trail, analysis::Attempt::Outcome::ignored, &analysis::Attempt::outcome)) return "";
    return fmt::format("link the system's own, /usr/lib/{}, or bundle it with `delocate-wheel`",
                       base_name(library.name));
  }

  std::string how_to_reach(const analysis::MissingLibrary& library, const File& requester) const override {
    return fmt::format("run `install_name_tool -change {} @loader_path/{}` on it, and sign it again",
                       library.name, relative_path(library.stand_in->path, parent_of(requester.path)));
  }

 private:
  std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const override {
    return std::make_unique<ApplePlatform>(tag);
  }

  std::unique_ptr<PlainLoader> make_loader(const analysis::Installation& installation,
                                           const TagPlatform& platform) const override {
    return make_dyld(installation, dynamic_cast<const ApplePlatform&>(platform));
  }

  analysis::LoaderConventions conventions_for(const Package& /*wheel*/) const override {
    return {.reuses_by_soname = true,
            .reuses_by_needed_name = false,
            .library_path_variable = "DYLD_LIBRARY_PATH"};
  }

  Check cpu_check() const override { return {"architecture-mismatch", check_apple_cpus}; }
  std::vector<Check> own_checks() const override {
    return {{"binary-corrupt", check_false_libraries},      {"binary-corrupt", check_load_commands},
            {"library-unreachable", check_framework_links}, {"python-abi-mismatch", check_framework_types},
            {"signature-invalid", check_signatures},        {"symbol-undefined", check_flat_symbols}};
  }
};

}  // namespace

const System& apple_system() {
  static const Apple system;
  return system;
}

}  // namespace wheelaudit::systems
