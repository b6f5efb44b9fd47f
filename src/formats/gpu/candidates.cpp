#include "formats/gpu/candidates.hpp"

#include "wheelaudit/base/io/vector_search.hpp"

namespace wheelaudit::formats {

static_assert(stub_offset + 8 + vector_overrun <= candidate_lookahead);

size_t find_candidate(const std::uint8_t* bytes, size_t from, size_t end) {
  return find_by_vectors(bytes, from, end, []<class Vector>(const std::uint8_t* at, Vector& hits) {
    Vector a, b, c, m, u, t;
    load_vector(at, a);
    load_vector(at + 1, b);
    load_vector(at + 2, c);
    load_vector(at + stub_offset + 4, m);
    load_vector(at + stub_offset + 6, u);
    load_vector(at + stub_offset + 7, t);
    const auto fatbin = (a == 0x50) & (b == static_cast<std::int8_t>(0xED));
    const auto bundle = (a == '_') & (b == '_') & (c == 'C');
    const auto compressed_bundle = (a == 'C') & (b == 'C') & (c == 'O');
    const auto library_name = (a == 'l') & (b == 'i') & (c == 'b');
    const auto stub = (m == 'm') & (u == '_') & (t == 't');
    hits = fatbin | bundle | compressed_bundle | library_name | stub;
  });
}

}  // namespace wheelaudit::formats
