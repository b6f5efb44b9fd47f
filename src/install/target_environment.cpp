#include "wheelaudit/install/target_environment.hpp"

#include "wheelaudit/analysis/platform/installable.hpp"
#include "wheelaudit/packaging/requires_python.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::install {

namespace {

std::vector<PlatformTag> distinct_platform_tags(std::span<const WheelName* const> wheels) {
  std::set<std::string> texts;
  for (const WheelName* wheel : wheels) texts.insert(wheel->platforms.begin(), wheel->platforms.end());
  texts.erase("any");
  std::vector<PlatformTag> tags = transformed(texts, PlatformTag::parse);
  std::ranges::stable_sort(tags, std::greater{}, &PlatformTag::floor);
  return tags;
}

// `linux_x86_64` names no libc, and `universal2` is for both of Apple's CPUs.
bool serves(const PlatformTag& tag, const PlatformTag& machine) {
  return tag.system == machine.system && (tag.libc == machine.libc || tag.libc == Libc::none) &&
         (tag.architecture == machine.architecture || tag.architecture == "universal2");
}

std::vector<python::PythonInstallation> pythons_of(std::span<const WheelName* const> wheels) {
  std::map<std::pair<Version, std::string>, python::PythonInstallation> pythons;
  for (const WheelName* wheel : wheels) {
    for (const std::string& interpreter : wheel->pythons) {
      for (const std::string& abi : wheel->abis) {
        const PythonTag tag(interpreter, abi);
        if (tag.implementation == "py" || tag.is_stable_abi() || tag.version.size() < 2) continue;
        python::PythonInstallation python = analysis::python_for(interpreter, abi);
        python.free_threaded = python.implementation == "cp" && mentions(python.abi, "t");
        pythons.emplace(std::pair(python.version, python.abi_tags()[0]), python);
      }
    }
  }
  std::vector<python::PythonInstallation> all(pythons.empty() ? 1 : 0);
  for (const auto& [key, python] : pythons) all.push_back(python);
  return all;
}

void add_for_each_python(const TargetEnvironment& machine, std::span<const WheelName* const> wheels,
                         std::vector<TargetEnvironment>& environments) {
  for (const python::PythonInstallation& python :
       machine.python.version.empty() ? pythons_of(wheels) : std::vector{machine.python}) {
    TargetEnvironment& environment =
        environments.emplace_back(machine.platform_tags, python, machine.markers);
    environment.markers.merge(markers_of(python));
  }
}

}  // namespace

std::string TargetEnvironment::title() const {
  std::string name = python.version.empty()
                         ? "any Python"
                         : (python.implementation == "pp" ? "PyPy " : "Python ") + python::series_of(python);
  if (platform_tags.empty()) return name;
  const PlatformTag tag = PlatformTag::parse(platform_tags.back());
  return fmt::format("{} on {}{}", name, tag.libc == Libc::musl ? "musl " : "",
                     tag.is_linux() ? tag.architecture : tag.text);
}

bool TargetEnvironment::admits(const std::string& requires_python) const {
  return python.version.empty() || packaging::admits_python(requires_python, python.exact_version());
}

packaging::MarkerValues markers_of(const python::PythonInstallation& python) {
  if (python.version.empty()) return {};
  packaging::MarkerValues values =
      packaging::markers_of(WheelName{.pythons = {python.implementation + "3"}, .abis = {"none"}});
  values["python_version"] = python.version.text();
  if (!python.release.empty()) values["python_full_version"] = python.release.text();
  if (!python.release.empty() && python.implementation == "cp")
    values["implementation_version"] = python.release.text();
  return values;
}

std::vector<PlatformTag> machines_of(std::span<const WheelName* const> wheels) {
  std::vector<PlatformTag> tags = distinct_platform_tags(wheels);
  std::ranges::stable_partition(tags,
                                [](const PlatformTag& tag) { return tag.architecture != "universal2"; });
  std::vector<PlatformTag> machines;
  for (const PlatformTag& tag : tags)
    if (std::ranges::none_of(machines, [&](const PlatformTag& machine) { return serves(tag, machine); }))
      machines.push_back(tag);
  return machines;
}

std::vector<TargetEnvironment> environments_on(const analysis::Platform& platform,
                                               std::span<const WheelName* const> wheels) {
  std::vector<TargetEnvironment> environments;
  add_for_each_python({platform.supported_tags(), platform.python, platform.markers()}, wheels, environments);
  return environments;
}

std::vector<TargetEnvironment> environments_anywhere(const python::PythonInstallation& python,
                                                     std::span<const WheelName* const> wheels) {
  std::vector<TargetEnvironment> environments;
  const std::vector<PlatformTag> tags = distinct_platform_tags(wheels);
  for (const PlatformTag& machine : machines_of(wheels)) {
    TargetEnvironment environment{.python = python, .markers = packaging::markers_of(machine)};
    // Lock files choose between releases by it.
    if (machine.system == PlatformTag::System::macos &&
        contains(std::array{"arm64", "x86_64"}, machine.architecture))
      environment.markers["platform_machine"] = machine.architecture;
    if (machine.system == PlatformTag::System::windows &&
        contains(std::array{"amd64", "arm64"}, machine.architecture))
      environment.markers["platform_machine"] = machine.architecture == "amd64" ? "AMD64" : "ARM64";
    for (const PlatformTag& tag : tags)
      if (serves(tag, machine)) environment.platform_tags.push_back(tag.text);
    add_for_each_python(environment, wheels, environments);
  }
  if (environments.empty()) add_for_each_python({.python = python}, wheels, environments);
  return environments;
}

}  // namespace wheelaudit::install
