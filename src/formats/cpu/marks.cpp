#include "wheelaudit/formats/cpu/marks.hpp"

#include "formats/cpu/analyses.hpp"
#include "wheelaudit/base/io/vector_search.hpp"

namespace wheelaudit::formats {

namespace {

// How much must be at hand on each side of a mark.
constexpr size_t bytes_behind = 8;
constexpr size_t bytes_ahead = 96;

// From import_array() in NumPy's __multiarray_api.h, and from pages_boot() in jemalloc's src/pages.c.
// rust-numpy has those words too, without C's format. It serves both NumPys, and only when it is used.
constexpr std::array<std::string_view, 2> numpy_complaints{"but this version of numpy is 0x%x",
                                                           "but this version of numpy is %x"};
constexpr std::string_view numpy_2_module = "numpy._core._multiarray_umath";
// From NumPy 1's declarations for Cython. Cython 0.29 does not call import_array() by itself, but the module
// still refuses NumPy 2, with "numpy.dtype size changed".
constexpr std::string_view numpy_1_declaration = "numpy.core.umath failed to import";
constexpr std::string_view jemalloc_complaint = "<jemalloc>: Unsupported system page size";

// Two bytes of a mark, at their distances from where it is said to start.
struct BytePair {
  std::uint8_t first, second;
  std::uint8_t first_at = 0, second_at = 1;
};
using BytePairs = std::array<BytePair, 2>;

// Letters that are seldom found at these distances in other text.
constexpr BytePairs numpy_strings{{{'v', 'y', 9, 24}, {'u', '.', 1, 5}}};
constexpr BytePairs jemalloc_string{{{'<', 'j'}, {'<', 'j'}}};
// The distance to NumPy's version function in its table, and the opcode that writes the floating-point mode.
constexpr BytePairs x86_code{{{0x98, 0x06}, {0x0F, 0xAE}}};
constexpr BytePairs arm_code{{{0x43, 0xF9, 2, 3}, {0x1B, 0xD5, 2, 3}}};

// This loop sees every mapped byte of every binary. `bytes` reaches `bytes_ahead` past `end`.
size_t find_pair(const std::uint8_t* bytes, size_t from, size_t end, BytePairs pairs) {
  return find_by_vectors(bytes, from, end, [pairs]<class Vector>(const std::uint8_t* at, Vector& hits) {
    const auto mark = [&](const BytePair& pair) {
      Vector first, second;
      load_vector(at + pair.first_at, first);
      load_vector(at + pair.second_at, second);
      hits |=
          (first == static_cast<std::int8_t>(pair.first)) & (second == static_cast<std::int8_t>(pair.second));
    };
    hits = Vector{};
    mark(pairs[0]);
    mark(pairs[1]);
  });
}

}  // namespace

std::optional<NumpyUse> find_numpy_strings(Source& source) {
  if (std::ranges::none_of(numpy_complaints,
                           [&](std::string_view each) { return source_mentions(source, each); }))
    return std::nullopt;
  return NumpyUse{source_mentions(source, numpy_2_module)};
}

void MarkFinder::feed(Bytes chunk) {
  constexpr size_t kept = bytes_behind + bytes_ahead;
  const std::uint64_t start = std::exchange(fed_, fed_ + chunk.size());
  const size_t carried = tail_.size();
  const Bytes over_seam = chunk.first(std::min(chunk.size(), kept));
  tail_.insert(tail_.end(), over_seam.begin(), over_seam.end());
  if (tail_.size() > kept) search(tail_, start - carried, bytes_behind, tail_.size() - bytes_ahead);
  if (chunk.size() > kept) {
    search(chunk, start, bytes_behind, chunk.size() - bytes_ahead);
    tail_.assign(chunk.end() - kept, chunk.end());
  } else if (tail_.size() > kept) {
    tail_.erase(tail_.begin(), tail_.end() - kept);
  }
}

Marks MarkFinder::finish() {
  feed(std::array<std::uint8_t, bytes_ahead>{});
  return std::move(marks_);
}

void MarkFinder::search(Bytes bytes, std::uint64_t offset, size_t from, size_t end) {
  const auto search_in = [&](const std::vector<CodeRange>& ranges, BytePairs pairs, const auto& look_at) {
    for (const CodeRange& range : ranges) {
      const auto clamp = [&](std::uint64_t at) {
        return std::clamp(at, offset + from, offset + end) - offset;
      };
      const size_t last = clamp(range.address + range.size);
      for (size_t at = clamp(range.address); (at = find_pair(bytes.data(), at, last, pairs)) < last; ++at)
        look_at(at);
    }
  };
  const auto as_data = [&](size_t at) { look_at_data(as_text(bytes.subspan(at)), offset + at); };
  const bool is_arm = set_ == InstructionSet::aarch64;
  search_in(code_, is_arm ? arm_code : x86_code, [&](size_t at) { look_at_code(bytes, at, offset + at); });
  search_in(data_, numpy_strings, as_data);
  if (is_arm) search_in(data_, jemalloc_string, as_data);
}

void MarkFinder::look_at_data(std::string_view text, std::uint64_t offset) {
  for (const std::string_view complaint : numpy_complaints)
    if (text.starts_with(complaint)) marks_.imports_numpy = true;
  if (text.starts_with(numpy_2_module)) marks_.names_numpy_2 = true;
  if (text.starts_with(numpy_1_declaration)) marks_.cimports_numpy_1 = true;
  if (text.starts_with(jemalloc_complaint) && !marks_.jemalloc_complaint) marks_.jemalloc_complaint = offset;
}

void MarkFinder::look_at_code(Bytes bytes, size_t at, std::uint64_t offset) {
  constexpr size_t most_writes = 4;
  const bool is_arm = set_ == InstructionSet::aarch64;
  if (is_arm && offset % 4 != 0) return;
  const Bytes from_here = bytes.subspan(at, bytes_ahead);
  Decoder decoder(set_);
  if (is_arm ? from_here[3] == 0xD5 : from_here[0] == 0x0F) {
    const Instruction write = decoder.decode(from_here, 0);
    if (write.action == Instruction::Action::write_float_mode &&
        marks_.float_mode_writes.size() < most_writes &&
        decoder.decode(from_here.subspan(write.size), 0).flow == Instruction::Flow::back)
      marks_.float_mode_writes.push_back(offset);
    return;
  }
  // On x86 the mark is the end of an instruction, which starts two to four bytes earlier.
  for (size_t back = is_arm ? 0 : 2; back <= (is_arm ? 0 : 4); ++back)
    marks_.numpy_api =
        std::max(marks_.numpy_api, read_numpy_check(set_, bytes.subspan(at - back, bytes_ahead)));
}

}  // namespace wheelaudit::formats
