#include "wheelaudit/diff/audience.hpp"

namespace wheelaudit {

Audience::Audience(const Result& wheel) {
  for (const std::string& text : wheel.tags) {
    const Strings parts = split_any(text, "-");
    if (parts.size() != 3) continue;
    const PythonTag python(parts[0], parts[1]);
    if (std::ranges::none_of(pythons, [&](const PythonTag& known) { return covers(known, python); }))
      pythons.push_back(python);
    const PlatformTag tag = PlatformTag::parse(parts[2]);
    const bool macos = tag.system == PlatformTag::System::macos;

    for (const std::string& cpu :
         macos&& tag.architecture == "universal2" ? Strings{"x86_64", "arm64"} : Strings{tag.architecture}) {
      const auto [known, added] = systems.try_emplace(
          tag.family().empty() ? tag.text : fmt::format("{} on {}", tag.family(), cpu), tag);
      if (tag.floor() < known->second.floor()) known->second = tag;
    }
  }
}

bool covers(const PythonTag& new_tag, const PythonTag& old_tag) {
  if (new_tag.version[0] != old_tag.version[0] || new_tag.version > old_tag.version) return false;
  if (new_tag.implementation == "py") return true;
  if (new_tag.implementation != old_tag.implementation) return false;
  if (new_tag.is_stable_abi()) return new_tag.abi.ends_with('t') == old_tag.abi.ends_with('t');
  return new_tag.version == old_tag.version && new_tag.abi == old_tag.abi;
}

}  // namespace wheelaudit
