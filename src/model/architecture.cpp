#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::inline model {

std::span<const Architecture> architectures() {
  // clang-format off
  static constexpr std::array<Architecture, 9> all{{
    {"x86_64",      62,  true,  true,  "/lib64/ld-linux-x86-64.so.2",          "x86_64",      "x86_64-linux-gnu",      0x303,  4096,  true,  {7, 18, 37, 36}},
    {"i686",        3,   false, true,  "/lib/ld-linux.so.2",                   "i386",        "i386-linux-gnu",        0x3,    4096,  true,  {7, 14, 42, 41}},
    {"aarch64",     183, true,  true,  "/lib/ld-linux-aarch64.so.1",           "aarch64",     "aarch64-linux-gnu",     0xa03,  65536, false, {1026, 1030, 1032, 1031}},
    {"armv7l",      40,  false, true,  "/lib/ld-linux-armhf.so.3",             "armhf",       "arm-linux-gnueabihf",   0x903,  4096,  true,  {22, 19, 160, 13}},
    {"ppc64",       21,  true,  false, "/lib64/ld64.so.1",                     "powerpc64",   "powerpc64-linux-gnu",   0x503,  65536, false, {21, 73, 248, 0}},
    {"ppc64le",     21,  true,  true,  "/lib64/ld64.so.2",                     "powerpc64le", "powerpc64le-linux-gnu", 0x503,  65536, false, {21, 73, 248, 0}},
    {"s390x",       22,  true,  false, "/lib/ld64.so.1",                       "s390x",       "s390x-linux-gnu",       0x403,  4096,  true,  {11, 56, 61, 0}},
    {"riscv64",     243, true,  true,  "/lib/ld-linux-riscv64-lp64d.so.1",     "riscv64",     "riscv64-linux-gnu",     0x1003, 4096,  false, {5, 11, 58, 0}},
    {"loongarch64", 258, true,  true,  "/lib64/ld-linux-loongarch-lp64d.so.1", "loongarch64", "loongarch64-linux-gnu", 0x1203, 16384, false, {5, 11, 12, 14}},
  }};
  // clang-format on
  return all;
}

std::string_view usual_spelling_of(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> other_spellings{
      {{"amd64", "x86_64"},
       {"arm64", "aarch64"},
       {"i386", "i686"},
       {"armhf", "armv7l"},
       {"armv6l", "armv7l"},
       {"armv8l", "armv7l"},
       {"ppc64el", "ppc64le"}}};
  for (const auto& [other, usual] : other_spellings)
    if (name == other) return usual;
  return name;
}

const Architecture* find_architecture(std::string_view name) {
  name = usual_spelling_of(name);
  for (const Architecture& architecture : architectures())
    if (architecture.name == name) return &architecture;
  return nullptr;
}

const Architecture* find_architecture(std::uint16_t machine, bool is_64_bit, bool little_endian) {
  for (const Architecture& each : architectures())
    if (each.machine == machine && each.is_64_bit == is_64_bit && each.little_endian == little_endian)
      return &each;
  return nullptr;
}

}  // namespace wheelaudit::inline model
