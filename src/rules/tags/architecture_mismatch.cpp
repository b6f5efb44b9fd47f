#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

Strings cpus_promised(const PlatformTag& tag) {
  static const std::map<std::string, std::string> bundles{{"universal2", "x86_64 arm64"},
                                                          {"intel", "x86_64"},
                                                          {"fat", "i386"},
                                                          {"fat3", "x86_64"},
                                                          {"fat64", "x86_64"},
                                                          {"universal", "x86_64"}};
  if (tag.is_web_assembly()) return {"wasm32"};
  const auto bundle = bundles.find(tag.architecture);
  return split_any(bundle != bundles.end() ? bundle->second : tag.architecture);
}

void check_foreign_system(const Tree& tree, const PlatformTag& tag, Findings& out) {
  const Binary::Format format = tag.is_web_assembly()                      ? Binary::Format::web_assembly
                                : tag.system == PlatformTag::System::macos ? Binary::Format::mach_o
                                                                           : Binary::Format::pe;
  std::map<std::string, std::vector<const File*>> modules;
  for (const File* file : tree.binaries) {
    const bool bare_macos_module =
        format == Binary::Format::mach_o && file->binary->format == format && file->path.ends_with(".so");
    if (is_host_code(*file->binary) && (is_extension_module(*file) || bare_macos_module))
      modules[ModuleName(file->path).name].push_back(file);
  }
  for (const auto& [name, builds] : modules) {
    for (const std::string& cpu : cpus_promised(tag)) {
      const auto serves = [&](const File* file) {
        return file->binary->format == format && contains(file->binary->cpus(), cpu);
      };
      if (std::ranges::any_of(builds, serves)) continue;
      out.push_back({.member = builds[0]->member,
                     .message = fmt::format("it is {}, but {} promises {}",
                                            describe_format(*builds[0]->binary), tag.text, cpu),
                     .help = "build it for this platform, or correct the tag",
                     .details = {{"expected", cpu}}});
    }
  }
}

void check_other_systems(const Subject& subject, Findings& out) {
  if (subject.tree.wheel() == nullptr) return;
  for (const PlatformTag& tag : subject.tree.wheel()->name.platform_tags())
    if (tag.system == PlatformTag::System::macos || tag.system == PlatformTag::System::windows ||
        tag.is_web_assembly())
      check_foreign_system(subject.tree, tag, out);
}

}  // namespace

extern const Rule architecture_mismatch{
    .id = "architecture-mismatch",
    .summary = "a binary is for another CPU than the tag's",
    .severity = "error; warning for a spare that nothing loads",
    .explanation =
        "A cross build has packed the build machine's binaries, or the tag is wrong. glibc passes over such "
        "a file in silence and then says that it does not exist. In a macOS, Windows or Pyodide wheel, the "
        "CPU of each extension module is checked.",
    .remedy = "use a build for this machine",
    .check_input = check_other_systems,
    .check_platform = [](const Trial& trial, Findings& out) {
      trial.system_rules.check_architecture(trial, out);
    }};

}  // namespace wheelaudit
