// Pyodide loads side modules with Emscripten's loader (src/lib/libdylink.js there, and src/js/dynload.ts in
// Pyodide). Up to the ABI 2024_0, Pyodide searches for it: in the wheel's NAME.libs folder, and beside and
// below the module. Later, Emscripten follows the module's run paths, and then tries site-packages. Imports
// are bound at their first call, so an absent function does not stop a load.
//
// Installing a wheel loads each of its `.so` files, and fails if one does (should_load_dynlib in
// pyodide/_package_loader.py, and src/js/installer.ts).
#include "systems/common/system.hpp"

#include "systems/common/checks.hpp"
#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/formats/wasm/reader.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<> shared_memory{"shared-memory", "it asks for shared memory, but Pyodide has no threads",
                                    "compile and link it without -pthread"};
constexpr CauseType<Text, Text, Text, Text> abi_of_other_python{
    "pyodide-abi", "tagged {}-{}, but {} is the ABI of Python {}", "let pyodide-build choose the tags"};

// An `emscripten_` tag has Emscripten's own release, and those are older still.
bool follows_runpaths(const PlatformTag& tag) { return tag.release >= Version{2025, 0}; }

// Each ABI belongs to one Python (Pyodide's pages on its ABIs). Empty for an ABI that is not known.
Version python_of_abi(const PlatformTag& tag) {
  constexpr std::array<std::pair<Version, Version>, 4> pythons{
      {{{2024, 0}, {3, 12}}, {{2025, 0}, {3, 13}}, {{2026, 0}, {3, 14}}, {{2026, 5}, {3, 15}}}};
  const auto* found = std::ranges::find(pythons, tag.release, &std::pair<Version, Version>::first);
  return found == pythons.end() ? Version() : found->second;
}

class PyodidePlatform final : public TagPlatform {
 public:
  explicit PyodidePlatform(const PlatformTag& own_tag) : TagPlatform(own_tag, "wasm32", "wasm32") {}

  bool refuses(const Slice& slice) const override {
    return static_cast<const formats::WasmFacts&>(slice).shares_memory;
  }

  // Before 2025_0, a file that is no WebAssembly was only warned of. After 2026_0, the source has begun to
  // leave small files to the import, so nothing is known.
  bool loads_on_install(const File& file) const override {
    const bool is_web_assembly = file.binary && file.binary->format == Binary::Format::web_assembly;
    if (tag.release > Version{2026, 0} || (!is_web_assembly && tag.release < Version{2025, 0})) return false;
    const std::string abi = python::ModuleName(file.path).abi;
    const bool is_for_another_python =
        abi.starts_with("pypy-") ||
        (abi.starts_with("cpython-") &&
         abi != fmt::format("cpython-3{}-wasm32-emscripten", python_of_abi(tag)[1]));
    return is_shared_object_name(file.name()) && !is_for_another_python &&
           packaging::data_scheme_of(file.member).empty();
  }
};

class EmscriptenLoader final : public PlainLoader {
 public:
  EmscriptenLoader(const analysis::Installation& installation, const TagPlatform& platform)
      : PlainLoader(installation, platform, {}) {}

 private:
  std::string_view name_of_loaded(const File& file, const Slice& /*slice*/) const override {
    return file.name();
  }

  void search(const PlainLoad& load, const analysis::LoadedObject& requester,
              LibrarySearch& search) const override {
    const Tree& tree = installation_.tree();
    const auto look_along = [&](const std::string& entry) {
      return search.look_in(expand_token(entry, "$ORIGIN", *requester.file).value_or(entry),
                            analysis::Via::runpath);
    };
    const bool is_found =
        follows_runpaths(platform_.tag)
            ? std::ranges::any_of(facts_of<formats::WasmFacts>(*requester.file)->runpaths, look_along)
            : search_as_pyodide(load.entry(), search);
    if (!is_found) search.look_in(tree.site_packages, analysis::Via::library_path);
  }

  bool search_as_pyodide(const File& module, LibrarySearch& search) const {
    const Tree& tree = installation_.tree();
    const std::string_view folder = parent_of(module.path);
    const auto look_below = [&](const File* copy) {
      return is_within(copy->path, folder) && search.look_at(copy->path, analysis::Via::own_folder);
    };
    return search.look_in(fmt::format("{}/{}.libs", tree.site_packages, module.package->name.project),
                          analysis::Via::libs_folder) ||
           search.look_in(folder, analysis::Via::own_folder) ||
           std::ranges::any_of(installation_.named(search.name), look_below);
  }

  void bind(PlainLoad& /*load*/, int /*object*/) override {}
};

void check_threads(const rules::PlatformContext& context, Findings& out) {
  for_each_slice<formats::WasmFacts>(context, [&](const File& file, const formats::WasmFacts& facts) {
    if (facts.shares_memory) out.push_back({shared_memory(), file.member});
  });
}

void check_python_of_abi(const rules::PlatformContext& context, Findings& out) {
  if (context.tree.wheel() == nullptr) return;
  const WheelName& wheel = context.tree.wheel()->name;
  const auto may_install = [&](const PlatformTag& tag) {
    const Version python = tag.system == PlatformTag::System::pyodide ? python_of_abi(tag) : Version();
    return python.empty() || analysis::rank_tags(wheel, {.version = python}, {tag.text});
  };
  if (std::ranges::any_of(wheel.platform_tags(), may_install) ||
      analysis::pip_refusal_anywhere(wheel) != analysis::PipRefusal::none)
    return;
  out.push_back({abi_of_other_python(join(wheel.pythons, "."), join(wheel.abis, "."), context.platform.name,
                                     python_of_abi(tag_platform_of(context).tag).text())});
}

class Pyodide final : public TagSystem {
 public:
  bool audits(const PlatformTag& tag) const override { return tag.system == PlatformTag::System::pyodide; }

  // The C and C++ libraries are in the interpreter, and no module names them.
  bool promises(std::string_view /*library*/) const override { return false; }

  std::string not_found_message(const analysis::Platform& /*platform*/,
                                const analysis::MissingLibrary& /*library*/,
                                const File& requester) const override {
    return fmt::format("could not load dynamic lib: {}", requester.member);
  }

  std::string undefined_message(const analysis::Platform& /*platform*/, const File& /*file*/,
                                std::string_view symbol) const override {
    return fmt::format("undefined symbol '{}'", symbol);
  }

  std::string how_to_bundle(const analysis::Platform& /*platform*/) const override {
    return "bundle it with `pyodide auditwheel repair`";
  }

  std::string how_to_reach(const analysis::MissingLibrary& /*library*/,
                           const File& /*requester*/) const override {
    return "let `pyodide auditwheel repair` place the library and set the run path";
  }

 private:
  std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const override {
    return std::make_unique<PyodidePlatform>(tag);
  }

  std::unique_ptr<PlainLoader> make_loader(const analysis::Installation& installation,
                                           const TagPlatform& platform) const override {
    return std::make_unique<EmscriptenLoader>(installation, platform);
  }

  analysis::LoaderConventions conventions_for(const Package& /*wheel*/) const override { return {}; }

  std::vector<Check> own_checks() const override {
    return {{"architecture-mismatch", check_threads},
            {"binary-corrupt", check_false_libraries},
            {"not-installable", check_python_of_abi}};
  }
};

}  // namespace

const System& pyodide_system() {
  static const Pyodide system;
  return system;
}

}  // namespace wheelaudit::systems
