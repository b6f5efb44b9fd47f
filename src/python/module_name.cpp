
#include "wheelaudit/python/module_name.hpp"

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

bool names_an_abi(std::string_view text) {
  return text.starts_with("cpython-") || text.starts_with("abi3") || text.starts_with("pypy") ||
         text.starts_with("graalpy") || (text.starts_with("cp3") && mentions(text, "-"));
}

// A pattern, since before 3.11 CPython on musl wrote either `gnu` or `musl`.
std::string triplet_pattern(const PythonTag& python, const PlatformTag& platform) {
  if (platform.system == PlatformTag::System::macos) return "darwin";
  if (platform.system == PlatformTag::System::ios) return platform.text.substr(platform.text.rfind('_') + 1);
  if (platform.system == PlatformTag::System::pyodide) return "wasm32-emscripten";
  if (platform.system == PlatformTag::System::android) return "*-linux-android*";
  const Architecture* architecture = find_architecture(platform.architecture);
  if (!platform.is_linux() || architecture == nullptr) return "*";
  if (platform.libc == Libc::glibc) return std::string(architecture->triplet);
  const bool certain = platform.libc == Libc::musl && python.version >= Version{3, 11};
  return replace_all(architecture->triplet, "gnu", certain ? "musl" : "*");
}

// PyPy imports one suffix, which spells out its ABI tag. It has names of its own for some CPUs.
Strings pypy_abis(const PythonTag& python, const PlatformTag& platform) {
  if (python.is_stable_abi()) return {};
  const std::string abi = python.abi.starts_with("pypy") ? replace_all(python.abi, "_", "-") : "pypy*";
  if (python.version[0] < 3) return {abi};
  if (platform.system == PlatformTag::System::macos) return {abi + "-darwin"};
  if (platform.system == PlatformTag::System::windows) return {abi + "-win*"};
  if (platform.architecture == "x86_64" || platform.architecture == "aarch64")
    return {fmt::format("{}-{}-linux-*", abi, platform.architecture)};
  return {abi + "-*linux*"};
}

}  // namespace

bool has_pyd_suffix(std::string_view path) {
  return path.size() >= 4 && lower(path.substr(path.size() - 4)) == ".pyd";
}

ModuleName::ModuleName(std::string_view path) {
  const std::vector<std::string_view> parts = split(base_name(path), '.');
  has_module_suffix = parts.size() > 1 && (parts.back() == "so" || has_pyd_suffix(path));
  name = parts[0] == "__init__" ? base_name(parent_of(path)) : parts[0];
  if (has_module_suffix && parts.size() > 2 && names_an_abi(parts[parts.size() - 2]))
    abi = parts[parts.size() - 2];
}

bool ModuleName::is_entry_point(std::string_view symbol) const {
  if (!is_ascii(name)) return symbol.starts_with("PyInitU_") || symbol.starts_with("PyModExportU_");
  const std::string identifier = replace_all(name, "-", "_");
  return symbol == "PyInit_" + identifier || symbol == "PyModExport_" + identifier;
}

bool is_extension_module(const File& file) {
  const ModuleName module(file.path);
  if (!module.has_module_suffix) return false;
  const Slice* code = file.native();
  if (code == nullptr) return module.is_tagged() || has_pyd_suffix(file.path);
  if (std::ranges::any_of(code->module_entry_points,
                          [&](const std::string& symbol) { return module.is_entry_point(symbol); }))
    return true;
  if (has_pyd_suffix(file.path) && code->module_entry_points.empty()) return true;  // as for Python 2
  // A dependency may supply the entry point. Build tools also give tagged names to plain libraries.
  return module.is_tagged() && !module.name.starts_with("lib");
}

std::string_view without_suffixes(std::string_view path) {
  return path.substr(0, path.find('.', path.size() - base_name(path).size()));
}

bool is_named_as_extension(std::string_view member) {
  const ModuleName module(member);
  return module.has_module_suffix &&
         (module.is_tagged() || has_pyd_suffix(member) || !module.name.starts_with("lib"));
}

std::string module_of_member(std::string_view member) {
  const std::string site_packages = "/site-packages";
  const std::string path = packaging::installed_path(member, site_packages);
  if (!is_within(path, site_packages)) return "";
  Strings parts = split_any(path.substr(site_packages.size()), "/");
  if (parts.empty()) return "";
  parts.back() = std::string(before(parts.back(), "."));
  if (parts.back() == "__init__") parts.pop_back();
  return std::ranges::all_of(parts, is_identifier) ? join(parts, ".") : "";
}

Answer imports_suffix(const PythonInstallation& python, const File& module) {
  const std::string abi = ModuleName(module.path).abi;
  if (python.version.empty() || python.implementation != "cp") return Answer::unknown;
  if (abi == "abi3") return Answer::yes;
  if (!abi.starts_with("cp")) return Answer::unknown;
  const std::string_view build =
      before(std::string_view(abi).substr(abi.starts_with("cpython-") ? 8 : 2), "-");
  return answer_of(before(build, "tdmu") == replace_all(python.version.text(), ".", "") &&
                   mentions(build, "t") == python.free_threaded);
}

bool is_module_file(const File& file) {
  return is_python_source(file) || file.path.ends_with(".so") || has_pyd_suffix(file.path);
}

Answer environment_imports(const Tree& tree, const File& module) {
  if (tree.kind != InputKind::environment) return Answer::unknown;
  return imports_suffix(
      {.version = tree.python, .free_threaded = parent_of(tree.site_packages).ends_with('t')}, module);
}

std::string_view build_name_of(const File& module) {
  const std::string_view stem = module.name().substr(0, module.name().rfind('.'));
  return ModuleName(module.path).is_tagged() ? stem.substr(0, stem.rfind('.')) : stem;
}

Strings importable_abis(const PythonTag& python, const PlatformTag& platform) {
  const bool windows = platform.system == PlatformTag::System::windows;
  const std::string triplet = triplet_pattern(python, platform);
  if (python.implementation == "pp") return pypy_abis(python, platform);
  // GraalPy's own suffix spells out its ABI tag, and then the CPU and the system.
  if (python.implementation == "graalpy" && python.abi.starts_with("graalpy"))
    return {"", replace_all(python.abi, "_", "-") + "-*"};
  if (python.implementation != "cp" || python.version < Version{3, 5}) return {};
  const bool has_tagged_abi3 = !windows && python.version >= Version{3, 15};
  const bool free_threaded = python.abi.ends_with('t');
  Strings abis{""};
  if (!windows && !(free_threaded && has_tagged_abi3)) abis.emplace_back("abi3");
  if (has_tagged_abi3 && !free_threaded) abis.push_back("abi3-" + triplet);
  if (has_tagged_abi3) append(abis, {"abi3t", "abi3t-" + triplet});
  if (python.is_stable_abi()) return abis;

  const std::string number =
      python.abi.starts_with("cp") ? python.abi.substr(2) : fmt::format("3{}*", python.version[1]);
  abis.push_back(windows ? fmt::format("cp{}-{}", replace_all(number, "m", ""), platform.text)
                         : fmt::format("cpython-{}-{}", number, triplet));
  if (platform.system == PlatformTag::System::android)
    abis.push_back("cpython-" + number);  // in early builds
  // A debug build also loads release modules.
  if (number.ends_with('d'))
    abis.push_back(fmt::format("cpython-{}-{}", number.substr(0, number.size() - 1), triplet));
  return abis;
}

}  // namespace wheelaudit::python
