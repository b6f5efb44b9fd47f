#include "wheelaudit/platform/installable.hpp"

#include <fmt/format.h>

namespace wheelaudit {

namespace {

// A Python that would take the two tags if any does.
PythonInstallation python_for(const std::string& interpreter, const std::string& abi) {
  const PythonTag tag(interpreter, abi);
  PythonInstallation python{.implementation = tag.implementation == "py" ? "cp" : tag.implementation,
                            .version = {tag.version[0], tag.version[1]},
                            .free_threaded = abi == "abi3t"};
  if (tag.is_stable_abi() || abi == "none") return python;
  // CPython's flags are t (free threads), d (debug), m (pymalloc) and u (wide Unicode), in this order.
  const std::string plain = "cp" + replace_all(python.version.text(), ".", "");
  const std::string_view flags = python.version >= Version{3, 13}  ? "t d td"
                                 : python.version >= Version{3, 8} ? "d"
                                 : python.version >= Version{3, 3} ? "d m dm"
                                                                   : "d m u dm du mu dmu";
  const bool is_cpython_abi =
      abi == plain || (abi.starts_with(plain) && contains(split(flags, ' '), abi.substr(plain.size())));
  if (python.implementation != "cp" || is_cpython_abi) python.abi = abi;
  return python;
}

// With no Python given, any will do.
bool accepts_some_pair(const WheelName& wheel, const PythonInstallation& python, bool with_any) {
  for (const std::string& interpreter : wheel.pythons)
    for (const std::string& abi : wheel.abis)
      if (accepts_python_tags(python.version.empty() ? python_for(interpreter, abi) : python, interpreter,
                              abi, with_any))
        return true;
  return false;
}

}  // namespace

bool accepts_python_tags(const PythonInstallation& python, const std::string& interpreter,
                         const std::string& abi, bool with_any) {
  const Version& version = python.version;
  const auto is_at_most_ours = [&](std::string_view implementation, std::uint32_t oldest_minor) {
    const std::uint32_t minor = PythonTag(interpreter, abi).version[1];
    return minor >= oldest_minor && minor <= version[1] &&
           interpreter == fmt::format("{}{}{}", implementation, version[0], minor);
  };
  const bool is_ours = is_at_most_ours(python.implementation, version[1]);
  if (abi == "none")
    return is_ours || interpreter == fmt::format("py{}", version[0]) || is_at_most_ours("py", 0);
  if (with_any) return false;
  if (python.implementation == "cp" && abi == (python.free_threaded ? "abi3t" : "abi3"))
    return version[0] == 3 && is_at_most_ours("cp", 2);
  return is_ours && contains(python.abi_tags(), abi);
}

PipRefusal pip_refusal_anywhere(const WheelName& wheel) {
  const bool too_old = std::ranges::all_of(wheel.platform_tags(), [](const PlatformTag& tag) {
    return tag.libc == Libc::glibc && tag.libc_version < Version{2, oldest_manylinux(tag.architecture)};
  });
  if (too_old) return PipRefusal::tag_too_old;
  // `packaging` lists pp3-none-any for PyPy, though pip does not.
  const bool accepted = contains(wheel.tags(), "pp3-none-any") ||
                        accepts_some_pair(wheel, {}, wheel.platforms == Strings{"any"});
  return accepted ? PipRefusal::none : PipRefusal::no_such_python;
}

PipRefusal pip_refusal_on(const WheelName& wheel, const Platform& platform) {
  const Strings supported = platform.supported_tags();
  const bool for_this_machine =
      std::ranges::any_of(wheel.platforms, [&](const std::string& tag) { return contains(supported, tag); });
  if (!for_this_machine && !contains(wheel.platforms, "any")) {
    const auto is_turned_off = [&](const PlatformTag& tag) { return platform.turns_off(tag); };
    return std::ranges::any_of(wheel.platform_tags(), is_turned_off) ? PipRefusal::turned_off
                                                                     : PipRefusal::other_machine;
  }
  if (accepts_some_pair(wheel, platform.python, !for_this_machine)) return PipRefusal::none;
  return platform.python.version.empty() ? PipRefusal::no_such_python : PipRefusal::other_python;
}

}  // namespace wheelaudit
