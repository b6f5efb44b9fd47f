// Inflates raw deflate data (RFC 1951). pip and uv refuse what zlib refuses, such as a block whose Huffman
// code is incomplete, and zlib-ng makes the same checks. ISA-L and libdeflate are an eighth faster, but take
// such blocks.
#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

struct zng_stream_s;

namespace wheelaudit::formats {

class Inflater {
 public:
  struct Progress {
    size_t taken = 0;
    size_t given = 0;
    const char* fault = nullptr;  // in zlib's words
  };

  // Starts a stream. Nothing is allocated before the first.
  void start();
  // Goes on from where the other is.
  void copy_from(const Inflater& other);
  // If the stream should end within `out`, that spares a copy of its last 32 KiB.
  Progress inflate(Bytes in, std::span<std::uint8_t> out, bool should_end);
  bool has_ended() const { return has_ended_; }

 private:
  struct End {
    void operator()(zng_stream_s* stream) const;
  };

  std::unique_ptr<zng_stream_s, End> stream_;
  bool has_ended_ = false;
};

}  // namespace wheelaudit::formats
