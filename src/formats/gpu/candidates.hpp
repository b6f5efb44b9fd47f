#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::formats {

// The scanner finds `_cudart_tramp_table` by its fixed end, so it looks for that this far ahead.
constexpr size_t stub_offset = 32;
constexpr size_t candidate_lookahead = 128;

// The first offset from `from` on where something that the scanner knows might start, or `end`.
// `bytes` must reach candidate_lookahead past `end`. This loop sees every byte of every binary.
size_t find_candidate(const std::uint8_t* bytes, size_t from, size_t end);

}  // namespace wheelaudit::formats
