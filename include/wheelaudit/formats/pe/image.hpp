// A PE file starts as a DOS program, which points to the real header. That lists data directories, such as
// those of imports and exports, and then sections. Tables refer to each other by their addresses in memory,
// which the sections map to places in the file (Microsoft's "PE Format").
#pragma once

#include "wheelaudit/base/io/block_cache.hpp"

namespace wheelaudit::formats {

// As a wheel's tag spells it, from the first bytes of a file. Empty if it is no PE file.
std::optional<std::string> pe_cpu_of(Bytes head);

// Checked reads by address. All of it throws Malformed or LimitExceeded.
class PeImage {
 public:
  enum class Directory : std::uint8_t {
    exports = 0,
    imports = 1,
    exceptions = 3,
    delayed_imports = 13,
    dot_net = 14
  };
  struct Range {
    bool has(std::uint32_t other) const { return other >= address && other - address < size; }

    std::uint32_t address = 0;
    std::uint32_t size = 0;
  };

  struct Section {
    Range mapped;  // as far as the file fills it
    std::uint64_t offset;
    bool is_code;
    bool has_constants;
  };

  // If `file` is only the start of a file of that size, only its headers may be asked about.
  PeImage(Source& file, std::uint64_t file_size);

  std::uint32_t word_size() const { return word_size_; }
  // The address that the file prefers. All others count from there.
  std::uint64_t base() const { return base_; }
  std::uint32_t entry_point() const { return entry_point_; }
  const std::vector<Section>& sections() const { return sections_; }
  std::uint64_t offset_of(std::uint32_t address, std::string_view what) const;
  Range directory(Directory which) const { return directories_.at(static_cast<size_t>(which)); }
  Buffer read(std::uint32_t address, std::uint64_t size, std::string_view what);
  std::string c_string(std::uint32_t address, std::string_view what);

  BlockCache& file() { return file_; }
  // The start of the file, without its pointers to any table but that of imports.
  Bytes pruned_headers() const { return headers_.bytes(); }

 private:
  void read_sections(const ByteView& table, std::uint64_t file_size);

  BlockCache file_;
  Buffer headers_;
  std::uint32_t word_size_ = 0;
  std::uint64_t base_ = 0;
  std::uint32_t entry_point_ = 0;
  std::array<Range, 16> directories_;
  std::vector<Section> sections_;
};

}  // namespace wheelaudit::formats
