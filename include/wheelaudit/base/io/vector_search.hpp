// Tests a few bytes of some patterns at many offsets at once, with the compiler's portable vectors.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::inline base {

// A search may read this far past its end, and as far again as its test looks.
constexpr size_t vector_overrun = 64;

namespace vector_search {

using Narrow = std::int8_t __attribute__((vector_size(16)));
using Wide = std::int8_t __attribute__((vector_size(32)));

// Vectors go by reference, since a wide one is passed in another way where AVX is on.
template <class Vector, class Test>
[[gnu::always_inline]] inline size_t search_by(const std::uint8_t* bytes, size_t from, size_t end,
                                               Test test) {
  constexpr size_t width = sizeof(Vector);
  for (; from < end; from += 2 * width) {
    std::array<Vector, 2> hits;
    test(bytes + from, hits[0]);
    test(bytes + from + width, hits[1]);
    const Vector either = hits[0] | hits[1];
    std::array<std::uint64_t, 2 * width / 8> words{};
    std::memcpy(words.data(), &either, width);
    std::uint64_t any = 0;
    for (size_t word = 0; word < width / 8; ++word) any |= words[word];
    if (any == 0) [[likely]]
      continue;
    std::memcpy(words.data(), hits.data(), 2 * width);
    size_t word = 0;
    while (words[word] == 0) ++word;
    const int bit = std::endian::native == std::endian::little ? std::countr_zero(words[word])
                                                               : std::countl_zero(words[word]);
    return std::min(from + 8 * word + static_cast<size_t>(bit / 8), end);
  }
  return end;
}

#ifdef __x86_64__
template <class Test>
[[gnu::target("avx2"), gnu::flatten]] size_t search_with_avx2(const std::uint8_t* bytes, size_t from,
                                                              size_t end, Test test) {
  return search_by<Wide>(bytes, from, end, test);
}
#endif

}  // namespace vector_search

template <class Vector>
[[gnu::always_inline]] inline void load_vector(const std::uint8_t* bytes, Vector& out) {
  std::memcpy(&out, bytes, sizeof out);
}

// The first offset from `from` on that the test marks, or `end`. `test(bytes, hits)` sets each lane of `hits`
// at which something may start.
template <class Test>
size_t find_by_vectors(const std::uint8_t* bytes, size_t from, size_t end, Test test) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return vector_search::search_with_avx2(bytes, from, end, test);
#endif
  return vector_search::search_by<vector_search::Narrow>(bytes, from, end, test);
}

}  // namespace wheelaudit::inline base
