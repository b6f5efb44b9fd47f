#include "wheelaudit/analysis/platform/installable.hpp"

namespace wheelaudit::analysis {

namespace {

// Whether pip takes the Python and ABI tags, with a platform tag that it supports or with `any`.
bool accepts_python_tags(const python::PythonInstallation& python, const std::string& interpreter,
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

// With no Python given, any will do.
bool accepts_some_pair(const WheelName& wheel, const python::PythonInstallation& python, bool with_any) {
  for (const std::string& interpreter : wheel.pythons)
    for (const std::string& abi : wheel.abis)
      if (accepts_python_tags(python.version.empty() ? python_for(interpreter, abi) : python, interpreter,
                              abi, with_any))
        return true;
  return false;
}

// The first two parts of a rank, for tags that pip accepts. In its list (pip's compatibility_tags.py), a
// Python's own ABIs come first, then the stable ABI and none, and then each older Python, newest first.
std::pair<size_t, size_t> rank_python_tags(const python::PythonInstallation& python, const PythonTag& tag,
                                           bool is_any) {
  enum Group : std::uint8_t {
    own_abi,
    stable_abi,
    no_abi,
    older_stable_abi,
    any_python,
    own_on_any,
    any_on_any
  };
  // `py3` comes between this Python and the one before it.
  const size_t age = tag.version.size() == 1 ? 1 : size_t{2} * (python.version[1] - tag.version[1]);
  if (tag.implementation == "py") return {is_any ? any_on_any : any_python, age};
  if (tag.abi == "none") return {is_any ? own_on_any : no_abi, 0};
  if (tag.is_stable_abi()) return {age == 0 ? stable_abi : older_stable_abi, age};
  return {own_abi, tag.abi == python.abi_tags()[0] ? 0 : 1};
}

// From macOS 11, only major releases have tags. Before it, arm64 has only `universal2`.
bool is_of_no_machine(const PlatformTag& tag) {
  using enum PlatformTag::System;
  static const std::map<PlatformTag::System, std::string_view> architectures{
      {macos, "arm64 x86_64 i386 ppc ppc64 intel fat fat3 fat32 fat64 universal universal2"},
      {windows, "win32 amd64 arm64 arm32 ia64"},
      {android, "arm64_v8a x86_64 armeabi_v7a x86 riscv64"},
      {ios, "arm64_iphoneos arm64_iphonesimulator x86_64_iphonesimulator"}};
  const auto known = architectures.find(tag.system);
  if (known == architectures.end()) return false;
  return !contains(split(known->second, ' '), tag.architecture) ||
         (tag.system == macos && (tag.release[0] >= 11 ? tag.release[1] != 0 : tag.architecture == "arm64"));
}

}  // namespace

python::PythonInstallation python_for(const std::string& interpreter, const std::string& abi) {
  const PythonTag tag(interpreter, abi);
  python::PythonInstallation python{.implementation = tag.implementation == "py" ? "cp" : tag.implementation,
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

std::optional<TagRank> rank_tags(const WheelName& wheel, const python::PythonInstallation& python,
                                 const Strings& platforms) {
  constexpr std::uint32_t future_minor = 999;
  const auto platform = std::ranges::find_first_of(platforms, wheel.platforms);
  const bool is_any = platform == platforms.end();
  if (is_any && !contains(wheel.platforms, "any")) return std::nullopt;
  const python::PythonInstallation ours =
      python.version.empty() ? python::PythonInstallation{.version = {3, future_minor}} : python;
  std::optional<TagRank> best;
  for (const std::string& interpreter : wheel.pythons) {
    for (const std::string& abi : wheel.abis) {
      if (!accepts_python_tags(ours, interpreter, abi, is_any)) continue;
      const auto [group, place] = rank_python_tags(ours, PythonTag(interpreter, abi), is_any);
      const TagRank rank{group, place, static_cast<size_t>(platform - platforms.begin())};
      best = std::min(best.value_or(rank), rank);
    }
  }
  return best;
}

PipRefusal pip_refusal_anywhere(const WheelName& wheel) {
  const bool too_old = std::ranges::all_of(wheel.platform_tags(), [](const PlatformTag& tag) {
    return tag.libc == Libc::glibc && tag.libc_version < Version{2, oldest_manylinux(tag.architecture)};
  });
  if (too_old) return PipRefusal::tag_too_old;
  if (std::ranges::all_of(wheel.platform_tags(), is_of_no_machine)) return PipRefusal::no_such_machine;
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

}  // namespace wheelaudit::analysis
