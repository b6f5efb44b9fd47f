#include "wheelaudit/diff/reach.hpp"

namespace wheelaudit {

Reach::Reach(const Result& wheel) {
  for (const std::string& text : wheel.tags) {
    const Strings parts = split_any(text, "-");
    if (parts.size() != 3) continue;
    const PythonTag python(parts[0], parts[1]);
    if (std::ranges::none_of(pythons, [&](const PythonTag& known) { return covers(known, python); }))
      pythons.push_back(python);
    const PlatformTag tag = PlatformTag::parse(parts[2]);
    const bool macos = tag.system == PlatformTag::System::macos;
    const char* family = macos ? "macOS" : tag.libc == Libc::musl ? "musl Linux" : "glibc Linux";
    for (const std::string& cpu :
         macos&& tag.architecture == "universal2" ? Strings{"x86_64", "arm64"} : Strings{tag.architecture}) {
      const auto [known, added] =
          systems.try_emplace(tag.is_linux() || macos ? fmt::format("{} on {}", family, cpu) : tag.text, tag);
      if (floor_of(tag) < floor_of(known->second)) known->second = tag;
    }
  }
}

Version floor_of(const PlatformTag& tag) {
  if (tag.system != PlatformTag::System::macos) return tag.libc_version;
  const Strings parts = split_any(tag.text, "_");
  return Version::parse(parts[1] + "." + parts[2]);
}

bool covers(const PythonTag& new_tag, const PythonTag& old_tag) {
  if (new_tag.version[0] != old_tag.version[0] || new_tag.version > old_tag.version) return false;
  if (new_tag.implementation == "py") return true;
  if (new_tag.implementation != old_tag.implementation) return false;
  if (new_tag.is_stable_abi()) return new_tag.abi.ends_with('t') == old_tag.abi.ends_with('t');
  return new_tag.version == old_tag.version && new_tag.abi == old_tag.abi;
}

}  // namespace wheelaudit
