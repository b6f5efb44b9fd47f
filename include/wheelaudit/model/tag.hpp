#pragma once

#include "wheelaudit/base/version.hpp"

namespace wheelaudit::inline model {

enum class Libc : std::uint8_t { none, glibc, musl };

std::string_view name_of(Libc libc);

// The platform part of a wheel tag (PEPs 425, 600, 656, 730, 738 and 783).
struct PlatformTag {
  enum class System : std::uint8_t { other, any, linux_kernel, macos, windows, android, ios, pyodide };

  // The architecture may be left out, as in `--plat manylinux_2_28`.
  static PlatformTag parse(std::string_view text);
  static PlatformTag of(Libc libc, const Version& version, std::string_view architecture);

  bool is_linux() const { return system == System::linux_kernel; }
  // As written, without the architecture: `manylinux2014`.
  std::string policy_name() const;
  // `manylinux2014_x86_64` for `manylinux_2_17_x86_64`; empty if there is none.
  std::string legacy_alias() const;
  // The systems whose releases it counts, such as "musl Linux". Empty if it counts none.
  std::string_view family() const;
  // The oldest release that it asks for. Empty if it names none.
  Version floor() const;
  // The tag with one CPU of its own, and the oldest release for that. Most tags have only one.
  std::vector<PlatformTag> by_cpu() const;

  std::string text;
  System system = System::other;
  Libc libc = Libc::none;  // none in a `linux_*` tag
  Version libc_version;
  std::string architecture;  // with the kind of device on iOS: arm64_iphoneos
  Version release;           // of macOS, iOS or Android, or Pyodide's ABI
};

// `manylinux2014` for glibc 2.17. Empty if the release has no such name.
std::string_view legacy_policy_name(const Version& glibc);

// The minor release of the oldest glibc that pip knows a manylinux tag for.
std::uint32_t oldest_manylinux(std::string_view architecture);

// The interpreter that a Python tag and an ABI tag describe together.
struct PythonTag {
  PythonTag(std::string_view python, std::string_view abi_tag);

  bool is_stable_abi() const { return abi == "abi3" || abi == "abi3t"; }

  std::string implementation;  // cp, py, pp
  std::string abi;
  Version version;  // 3.12, or 3
};

}  // namespace wheelaudit::inline model
