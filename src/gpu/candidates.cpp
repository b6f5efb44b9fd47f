#include "wheelaudit/gpu/candidates.hpp"

#include <array>

namespace wheelaudit {

namespace {

using Narrow = std::uint8_t __attribute__((vector_size(16)));
using Wide = std::uint8_t __attribute__((vector_size(32)));

// Tests a few bytes of each pattern at many offsets at once, with the compiler's portable vectors.
template <class Vector>
[[gnu::always_inline]] inline size_t search_by(const std::uint8_t* bytes, size_t from, size_t end) {
  constexpr size_t width = sizeof(Vector);
  for (; from < end; from += width) {
    Vector a, b, c, m, u, t;
    std::memcpy(&a, bytes + from, width);
    std::memcpy(&b, bytes + from + 1, width);
    std::memcpy(&c, bytes + from + 2, width);
    std::memcpy(&m, bytes + from + stub_offset + 4, width);
    std::memcpy(&u, bytes + from + stub_offset + 6, width);
    std::memcpy(&t, bytes + from + stub_offset + 7, width);
    const auto fatbin = (a == 0x50) & (b == 0xED);
    const auto bundle = (a == '_') & (b == '_') & (c == 'C');
    const auto compressed_bundle = (a == 'C') & (b == 'C') & (c == 'O');
    const auto library_name = (a == 'l') & (b == 'i') & (c == 'b');
    const auto stub = (m == 'm') & (u == '_') & (t == 't');
    const auto hits = fatbin | bundle | compressed_bundle | library_name | stub;
    std::array<std::uint64_t, width / 8> words{};
    std::memcpy(words.data(), &hits, width);
    std::uint64_t any = 0;
    for (const std::uint64_t word : words) any |= word;
    if (any == 0) [[likely]]
      continue;
    size_t lane = 0;
    while (hits[lane] == 0) ++lane;
    return std::min(from + lane, end);
  }
  return end;
}

#ifdef __x86_64__
[[gnu::target("avx2")]] size_t search_with_avx2(const std::uint8_t* bytes, size_t from, size_t end) {
  return search_by<Wide>(bytes, from, end);
}
#endif

}  // namespace

size_t find_candidate(const std::uint8_t* bytes, size_t from, size_t end) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return search_with_avx2(bytes, from, end);
#endif
  return search_by<Narrow>(bytes, from, end);
}

}  // namespace wheelaudit
