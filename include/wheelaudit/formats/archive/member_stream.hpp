// A member is stored as it is, or as a raw deflate stream (RFC 1951). Deflate refers back to the last 32 KiB,
// so it can only be read forwards, from its start or from a saved state.
#pragma once

#include "wheelaudit/formats/archive/block_reader.hpp"
#include "wheelaudit/formats/archive/inflater.hpp"
#include "wheelaudit/formats/archive/zip_directory.hpp"

namespace wheelaudit::formats {

// The unpacked bytes of one member, in order. Damage throws Malformed.
class MemberStream {
 public:
  // A place that the stream can return to.
  struct Checkpoint {
    Inflater inflater;
    std::uint64_t position = 0;
    std::uint64_t packed_position = 0;
  };

  // Checks the member's local records, and adds what is wrong with them to `problems`.
  MemberStream(BlockReader& reader, Inflater& inflater, const ZipEntry& entry,
               std::vector<Problem>& problems);

  std::uint64_t size() const { return entry_.size; }
  std::uint64_t position() const { return position_; }
  // Fills `out`, which must not reach past size().
  void read(std::span<std::uint8_t> out);
  // Call at the end: checks that the data stops where the directory says, and has its CRC-32.
  void finish(std::uint32_t crc);

  void save(Checkpoint& checkpoint) const;
  void restore(const Checkpoint& checkpoint);

 private:
  size_t inflate(std::span<std::uint8_t> out);
  [[noreturn]] void fail(const std::string& reason);

  BlockReader& reader_;
  Inflater& inflater_;
  const ZipEntry& entry_;
  std::vector<Problem>& problems_;
  std::uint64_t data_offset_;
  std::uint64_t position_ = 0;
  std::uint64_t packed_position_ = 0;
};

std::uint32_t update_crc(std::uint32_t crc, Bytes bytes);

// Inflates a member from its start to its end. Throws Malformed.
void for_each_chunk(Source& file, const ZipEntry& entry, const std::function<void(Bytes)>& visit);

// A whole member, for the few that are parsed as text. Throws Malformed, or LimitExceeded past `limit`.
std::string read_member(Source& file, const ZipEntry& entry, std::uint64_t limit);

}  // namespace wheelaudit::formats
