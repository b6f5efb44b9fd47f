// What a CPU has beyond its architecture's baseline. A wheel's tag promises only the baseline. Levels bundle
// extensions: x86-64-v2 to v4 (the x86-64 psABI, "Micro-architecture levels"), and armv8.1 and later.
#pragma once

#include <bit>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline model {

// Within an architecture, older ones come first.
// clang-format off
enum class Extension : std::uint8_t {
  sse3, ssse3, sse4_1, sse4_2, popcnt, cx16, aes, pclmul,
  avx, f16c, rdrand, avx2, fma, bmi1, bmi2, lzcnt, movbe, adx, rdseed, sha, vaes, gfni, avx_vnni,
  sse4a, fma4, xop,
  avx512, avx512_vnni, avx512_ifma, avx512_vbmi, avx512_vbmi2, avx512_bitalg, avx512_vpopcntdq, avx512_bf16,
  avx512_fp16, amx,
  crc32, lse, rdm, fp16, dot_product, rcpc, fcma, pauth, rcpc2, i8mm, bf16, sve,
};
// clang-format on
constexpr size_t extension_count = static_cast<size_t>(Extension::sve) + 1;

class Extensions {
 public:
  constexpr Extensions() = default;
  constexpr Extensions(Extension one) : bits_(std::uint64_t{1} << static_cast<int>(one)) {}
  static constexpr Extensions between(Extension first, Extension last) {
    return of(2 * Extensions(last).bits_ - Extensions(first).bits_);
  }
  // Passes over a name that it does not know.
  static Extensions named(const Strings& names);

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool has(Extensions others) const { return (others - *this).empty(); }
  constexpr Extension newest() const { return static_cast<Extension>(std::bit_width(bits_) - 1); }
  std::vector<Extension> list() const;
  Strings names() const;

  constexpr bool operator==(const Extensions&) const = default;
  constexpr Extensions& operator|=(Extensions other) { return *this = of(bits_ | other.bits_); }
  friend constexpr Extensions operator&(Extensions a, Extensions b) { return of(a.bits_ & b.bits_); }
  friend constexpr Extensions operator-(Extensions a, Extensions b) { return of(a.bits_ & ~b.bits_); }

 private:
  static constexpr Extensions of(std::uint64_t bits) {
    Extensions set;
    set.bits_ = bits;
    return set;
  }

  std::uint64_t bits_ = 0;
};

constexpr Extensions operator|(Extensions a, Extensions b) { return a |= b; }
constexpr Extensions operator|(Extension a, Extension b) { return Extensions(a) | b; }

// How many of the machines in use lack an extension.
enum class Rarity : std::uint8_t { hardly_any, some, most };

std::string_view name_of(Extension extension);
Rarity rarity_of(Extensions extensions);

// The lowest level that has all those of the extensions which are in any level: x86-64-v3, armv8.1. Empty for
// an architecture whose code is not read.
std::string level_for(Extensions extensions, std::string_view architecture);
// The highest level that they make up whole.
std::string level_within(Extensions extensions, std::string_view architecture);
// Of two levels of one architecture.
bool is_higher_level(std::string_view level, std::string_view than);
// Those of x86-64-vN.
Extensions of_x86_level(int level);
// The highest N of x86-64-vN that these make up.
int x86_level_within(Extensions extensions);

// A CPU, or the oldest one to serve. What is in neither set is not known.
struct Cpu {
  bool is_known() const { return !architecture.empty(); }

  std::string name;
  std::string architecture;
  Extensions has;
  Extensions lacks;
  bool is_intel = false;
};

// One that lacks all that it does not have.
Cpu cpu_with(std::string name, std::string_view architecture, Extensions has, bool is_intel = false);
// Takes a level or a name from policies/cpus.tsv, or `host`. Nothing gives an unknown CPU. Throws Failure.
Cpu parse_cpu(const std::string& text);
// Of those that the user names, the last for an architecture. Unknown if there is none.
Cpu cpu_for(std::span<const Cpu> given, std::string_view architecture);
// The one that this process runs on.
Cpu host_cpu();
// "Intel up to Westmere", for each family in which some lack one of the extensions.
Strings cpus_lacking(Extensions extensions, std::string_view architecture);

}  // namespace wheelaudit::inline model
