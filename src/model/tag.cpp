#include "wheelaudit/model/tag.hpp"

namespace wheelaudit::inline model {

namespace {

struct LegacyPolicy {
  std::string_view name;
  Version glibc;
  std::string_view architectures;
};

constexpr std::array<LegacyPolicy, 3> legacy_policies{{
    {"manylinux1", {2, 5}, "x86_64 i686"},
    {"manylinux2010", {2, 12}, "x86_64 i686"},
    {"manylinux2014", {2, 17}, "x86_64 i686 aarch64 armv7l ppc64 ppc64le s390x"},
}};

}  // namespace

std::string_view name_of(Libc libc) {
  return libc == Libc::glibc ? "glibc" : libc == Libc::musl ? "musl" : "none";
}

PlatformTag PlatformTag::parse(std::string_view text) {
  PlatformTag tag{.text = lower(text)};
  const Strings parts = split_any(tag.text, "_");
  if (parts.empty()) return tag;
  const auto set = [&](System system, size_t first_of_architecture) {
    tag.system = system;
    tag.architecture =
        join(Strings(parts.begin() + static_cast<int>(first_of_architecture), parts.end()), "_");
  };
  const Version version = parts.size() >= 3 ? Version::parse(parts[1] + "." + parts[2]) : Version();
  const auto* legacy = std::ranges::find(legacy_policies, parts[0], &LegacyPolicy::name);
  if (legacy != legacy_policies.end()) {
    set(System::linux_kernel, 1);
    tag.libc = Libc::glibc;
    tag.libc_version = legacy->glibc;
  } else if ((parts[0] == "manylinux" || parts[0] == "musllinux") && !version.empty()) {
    set(System::linux_kernel, 3);
    tag.libc = parts[0] == "manylinux" ? Libc::glibc : Libc::musl;
    tag.libc_version = version;
  } else if (parts[0] == "linux") {
    set(System::linux_kernel, 1);
  } else if ((parts[0] == "macosx" || parts[0] == "ios") && !version.empty()) {
    set(parts[0] == "ios" ? System::ios : System::macos, 3);
    tag.release = version;
  } else if (parts[0] == "android" && parts.size() > 2 && parse_number(parts[1])) {
    set(System::android, 2);
    tag.release = Version::parse(parts[1]);
  } else if (contains(std::array{"pyemscripten", "pyodide", "emscripten"}, parts[0]) &&
             parts.back() == "wasm32") {
    set(System::pyodide, parts.size() - 1);
    tag.release = version;
  } else if (parts[0] == "win" || tag.text == "win32") {
    set(System::windows, parts[0] == "win" ? 1 : 0);
  } else if (tag.text == "any") {
    tag.system = System::any;
  }
  return tag;
}

PlatformTag PlatformTag::of(Libc libc, const Version& version, std::string_view architecture) {
  if (libc == Libc::none) return parse(fmt::format("linux_{}", architecture));
  return parse(fmt::format("{}_{}_{}_{}", libc == Libc::musl ? "musllinux" : "manylinux", version[0],
                           version[1], architecture));
}

std::string PlatformTag::policy_name() const {
  return architecture.empty() || !is_linux() ? text : text.substr(0, text.size() - architecture.size() - 1);
}

std::string PlatformTag::legacy_alias() const {
  for (const LegacyPolicy& legacy : legacy_policies)
    if (libc == Libc::glibc && legacy.glibc == libc_version &&
        contains(split(legacy.architectures, ' '), architecture))
      return fmt::format("{}_{}", legacy.name, architecture);
  return "";
}

std::string_view PlatformTag::family() const {
  if (is_linux()) return libc == Libc::musl ? "musl Linux" : "glibc Linux";
  return system == System::macos     ? "macOS"
         : system == System::ios     ? "iOS"
         : system == System::android ? "Android"
                                     : "";
}

Version PlatformTag::floor() const {
  return is_linux() ? libc_version : family().empty() ? Version() : release;
}

// No user of `intel` and its kin has a Python for their 32-bit or PowerPC slices any more.
std::vector<PlatformTag> PlatformTag::by_cpu() const {
  constexpr Version first_macos_on_arm{11, 0};
  if (system != System::macos) return {*this};
  const bool is_intel = contains(std::array{"intel", "fat3", "fat64", "universal"}, architecture);
  const Strings cpus = architecture == "universal2" ? Strings{"x86_64", "arm64"}
                       : is_intel                   ? Strings{"x86_64"}
                                                    : Strings{architecture == "fat" ? "i386" : architecture};
  std::vector<PlatformTag> tags(cpus.size(), *this);
  for (size_t i = 0; i < cpus.size(); ++i) {
    tags[i].architecture = cpus[i];
    if (cpus[i] == "arm64") tags[i].release = std::max(release, first_macos_on_arm);
  }
  return tags;
}

std::string_view legacy_policy_name(const Version& glibc) {
  const auto* legacy = std::ranges::find(legacy_policies, glibc, &LegacyPolicy::glibc);
  return legacy != legacy_policies.end() ? legacy->name : "";
}

PythonTag::PythonTag(std::string_view python, std::string_view abi_tag)
    : implementation(before(python, "0123456789")), abi(abi_tag) {
  const std::string_view digits = python.substr(implementation.size());
  if (digits.size() == 1) version = Version::parse(digits);
  if (digits.size() > 1) version = Version::parse(fmt::format("{}.{}", digits[0], digits.substr(1)));
}

std::uint32_t oldest_manylinux(std::string_view architecture) {
  return architecture == "x86_64" || architecture == "i686" ? 5 : 17;
}

}  // namespace wheelaudit::inline model
