// The dynamic section is the loader's table of contents: pairs of a tag and a value, up to DT_NULL. A value
// is a number, the address of another table, or the offset of a name in the string table (System V gABI,
// chapter 5, "Dynamic Section").
#pragma once

#include "formats/elf/decoder.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

class DynamicSection {
 public:
  // Throws Malformed or LimitExceeded.
  DynamicSection(ElfImage& image, const ProgramHeader& segment);

  const std::vector<DynamicEntry>& entries() const { return entries_; }
  // As in the loader, the last entry with the tag wins.
  std::optional<std::uint64_t> find(std::uint64_t tag) const;

 private:
  std::vector<DynamicEntry> entries_;
};

// The names of libraries and versions. Many entries may point to one long name, so their sum has a limit.
class DynamicNames {
 public:
  explicit DynamicNames(const ByteView& strings) : strings_(strings) {}

  // Throws Malformed or LimitExceeded.
  std::string_view take(std::uint64_t offset);

 private:
  ByteView strings_;
  std::uint64_t taken_ = 0;
};

}  // namespace wheelaudit::formats
