#include "repair/deflate.hpp"

#include <zlib-ng.h>

#include "repair/zip_writer.hpp"
#include "wheelaudit/formats/archive/member_stream.hpp"

namespace wheelaudit::repair {

namespace {

constexpr std::uint64_t deflate_block = limits::mib;
constexpr std::uint64_t deflate_window = 32 * limits::kib;

struct PackedBlock {
  std::vector<std::uint8_t> bytes;
  std::uint32_t crc = 0;
  std::uint64_t size = 0;
};

// Each block starts with the window before it and ends on a byte, so the blocks join into one stream.
PackedBlock deflate_block_at(InputFile& input, std::uint64_t offset, int level) {
  const std::uint64_t history = std::min(offset, deflate_window);
  const std::uint64_t size = std::min(deflate_block, input.size() - offset);
  const Buffer plain = input.read(offset - history, history + size, "block");
  zng_stream stream{};
  if (zng_deflateInit2(&stream, level, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  if (history > 0)
    zng_deflateSetDictionary(&stream, plain.bytes().data(), static_cast<std::uint32_t>(history));
  PackedBlock block{std::vector<std::uint8_t>(zng_deflateBound(&stream, size) + 64),
                    formats::update_crc(0, plain.bytes().subspan(history)), size};
  stream.next_in = plain.bytes().data() + history;
  stream.avail_in = static_cast<std::uint32_t>(size);
  stream.next_out = block.bytes.data();
  stream.avail_out = static_cast<std::uint32_t>(block.bytes.size());
  const int status = zng_deflate(&stream, offset + size == input.size() ? Z_FINISH : Z_SYNC_FLUSH);
  block.bytes.resize(stream.total_out);
  zng_deflateEnd(&stream);
  if (status < 0) throw Failure("cannot compress " + input.path());
  return block;
}

}  // namespace

Deflated deflate_file(const std::string& path, int level, Pool& pool) {
  InputFile input(path);
  Deflated result{path + ".deflated", input.size()};
  NewFile output(result.file);
  const std::uint64_t count =
      std::max<std::uint64_t>(1, round_up(input.size(), deflate_block) / deflate_block);
  const std::uint64_t per_round = std::uint64_t{16} * pool.threads();
  for (std::uint64_t first = 0; first < count; first += per_round) {
    std::vector<PackedBlock> blocks(std::min(per_round, count - first));
    pool.for_each(blocks.size(),
                  [&](size_t i) { blocks[i] = deflate_block_at(input, (first + i) * deflate_block, level); });
    for (const PackedBlock& block : blocks) {
      output.write(block.bytes);
      result.packed_size += block.bytes.size();
      result.crc = zng_crc32_combine(result.crc, block.crc, static_cast<std::int64_t>(block.size));
    }
  }
  return result;
}

}  // namespace wheelaudit::repair
