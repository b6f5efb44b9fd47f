// The loader finds a symbol through a hash table: the name's hash picks a bucket, and the bucket starts a
// chain.
//
// DT_HASH has the counts of buckets and of symbols, the buckets, and for each symbol the next of its chain
// (System V gABI, chapter 5, "Hash Table").
//
// DT_GNU_HASH has the count of buckets, the first symbol that it covers, a Bloom filter, the buckets, and
// each symbol's hash. A chain is a run of symbols, and the lowest bit of a hash marks the last (glibc's
// elf/dl-lookup.c).
#pragma once

#include "formats/elf/dynamic.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

// DT_GNU_HASH, or failing that DT_HASH. A symbol that the table does not lead to cannot be found.
class SymbolHash {
 public:
  SymbolHash(ElfImage& image, const DynamicSection& dynamic);

  bool exists() const { return kind_ != Kind::none; }
  // Symbols before first() are not in the table.
  std::uint64_t first() const { return first_; }
  std::uint64_t symbol_count() const { return symbol_count_; }
  // Calls `visit` with each symbol that may have the name, until it returns true.
  bool any_candidate(const SymbolRequest& request, const std::function<bool(std::uint64_t)>& visit) const;

 private:
  enum class Kind : std::uint8_t { none, gnu, system_v };

  void read_gnu(ElfImage& image, std::uint64_t address);
  void require_short_chains() const;
  void read_system_v(ElfImage& image, std::uint64_t address);
  std::uint64_t entry(const ByteView& table, std::uint64_t index) const {
    return entry_size_ == 8 ? table.u64(index * 8) : table.u32(index * 4);
  }

  Kind kind_ = Kind::none;
  Buffer bucket_bytes_;
  Buffer chain_bytes_;
  ByteView buckets_;
  ByteView chains_;
  std::uint64_t entry_size_ = 4;
  std::uint64_t first_ = 0;
  std::uint64_t symbol_count_ = 0;
};

}  // namespace wheelaudit::formats
