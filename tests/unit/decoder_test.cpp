// What LIEF decodes for the reader, in each class and byte order.
#include "formats/elf/decoder.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

namespace wheelaudit {
namespace {

formats::ElfHeader any_kind_of_header() {
  return {.is_64_bit = GENERATE(true, false), .little_endian = GENERATE(true, false)};
}

ByteWriter numbers(const formats::ElfHeader& header, size_t width, const std::vector<std::uint64_t>& values) {
  ByteWriter out(header.little_endian);
  for (const std::uint64_t value : values) out.append_number(value, width);
  return out;
}

std::vector<std::uint64_t> tags_and_values(const formats::ElfHeader& header,
                                           const std::vector<std::uint64_t>& stored) {
  std::vector<std::uint64_t> decoded;
  for (const formats::DynamicEntry& entry :
       formats::decode_dynamic_entries(header, numbers(header, header.is_64_bit ? 8 : 4, stored).bytes()))
    append(decoded, {entry.tag, entry.value});
  return decoded;
}

formats::GnuNote gnu_note(const formats::ElfHeader& header, std::uint32_t type,
                          const std::vector<std::uint64_t>& content) {
  ByteWriter note = numbers(header, 4, {4, 4 * content.size(), type});
  note.append(as_bytes({"GNU\0", 4}));
  note.append(numbers(header, 4, content).bytes());
  return formats::decode_gnu_note(header, {note.bytes(), "note", header.little_endian});
}

}  // namespace

TEST_CASE("a run of dynamic entries comes back as it is, though it has no string table and no end") {
  const formats::ElfHeader header = any_kind_of_header();
  // DT_NEEDED, DT_FILTER, DT_AUXILIARY, DT_FLAGS_1, DT_GNU_HASH, and a DT_INIT_ARRAY of a gigabyte.
  const std::vector<std::uint64_t> entries{1,         5000,       0x7FFFFFFF, 7,  0x7FFFFFFD, 8,  0x6FFFFFFB,
                                           0x8000001, 0x6FFFFEF5, 0,          25, 0,          27, 1U << 30};
  CHECK(tags_and_values(header, entries) == entries);
  CHECK(tags_and_values(header, {0, 0, 1, 1}) == std::vector<std::uint64_t>{0, 0});
}

TEST_CASE("a wide tag is not taken for the one in its low bits") {
  CHECK(tags_and_values({}, {0x200000001, 9}) == std::vector<std::uint64_t>{UINT64_MAX, 9});
}

TEST_CASE("an ABI note gives the kernel and the system") {
  const formats::ElfHeader header = any_kind_of_header();
  const formats::GnuNote for_linux = gnu_note(header, 1, {0, 3, 2, 0x101});
  CHECK(for_linux.kernel == Version{3, 2, 1});
  CHECK(for_linux.is_for_linux);
  CHECK_FALSE(gnu_note(header, 1, {3, 3, 2, 0}).is_for_linux);
  CHECK_FALSE(gnu_note(header, 1, {99, 3, 2, 0}).is_for_linux);
  CHECK(gnu_note(header, 1, {0, 3}).kernel.empty());
}

TEST_CASE("a property note gives the level that is needed, and not the one that is used") {
  constexpr std::uint64_t needed = 0xC0008002;
  constexpr std::uint64_t used = 0xC0010002;
  CHECK(gnu_note({}, 5, {needed, 4, 0b0101, 0, used, 4, 0b1111, 0}).isa_level == 3);
  CHECK(gnu_note({.is_64_bit = false}, 5, {used, 4, 0b1111, needed, 4, 0b0010}).isa_level == 2);
  CHECK(gnu_note({}, 5, {used, 4, 0b1111, 0}).isa_level == 0);
}

}  // namespace wheelaudit
