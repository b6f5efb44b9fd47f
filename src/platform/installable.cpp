// pip's rules, from packaging.tags.
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/platform.hpp"

namespace wheelaudit {

namespace {

bool fits_machine(const PlatformTag& tag, const LoaderTraits& traits) {
  if (tag.system == PlatformTag::System::any) return true;
  if (!tag.is_linux() || tag.architecture != traits.architecture->name) return false;
  if (tag.libc == Libc::none) return true;
  const bool x86 = tag.architecture == "x86_64" || tag.architecture == "i686";
  const Version oldest = tag.libc == Libc::musl ? Version{1, 0} : x86 ? Version{2, 5} : Version{2, 17};
  return tag.libc == traits.libc && tag.libc_version >= oldest && tag.libc_version <= traits.version;
}

bool fits_python(const PythonTag& tag, const PythonInstallation& python) {
  if (tag.version[0] != python.version[0] || tag.version > python.version) return false;
  if (tag.implementation == "py") return tag.abi == "none";
  if (tag.implementation != python.implementation) return false;
  if (tag.is_stable_abi()) return (tag.abi == "abi3t") == python.free_threaded;
  return tag.version == python.version &&
         (tag.abi == "none" || tag.abi.ends_with('t') == python.free_threaded);
}

}  // namespace

std::string why_not_installable(const WheelName& wheel, const Platform& platform) {
  const LoaderTraits& traits = platform.traits;
  if (std::ranges::none_of(wheel.platform_tags(),
                           [&](const PlatformTag& tag) { return fits_machine(tag, traits); }))
    return fmt::format("tagged {}, but {} has {} {} on {}", listed(wheel.platforms), platform.name,
                       name_of(traits.libc), traits.version.text(), traits.architecture->name);
  const PythonInstallation& python = platform.python;
  if (!python.version.empty() && std::ranges::none_of(wheel.python_tags(), [&](const PythonTag& tag) {
        return fits_python(tag, python);
      }))
    return fmt::format("tagged {}-{}, but {} has Python {}{}", join(wheel.pythons, "."),
                       join(wheel.abis, "."), platform.name, python.version.text(),
                       python.free_threaded ? "t" : "");
  return "";
}

}  // namespace wheelaudit
