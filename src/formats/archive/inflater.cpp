#include "wheelaudit/formats/archive/inflater.hpp"

#include <zlib-ng.h>

namespace wheelaudit::formats {

void Inflater::End::operator()(zng_stream* stream) const {
  zng_inflateEnd(stream);
  delete stream;
}

void Inflater::start() {
  has_ended_ = false;
  if (stream_ && zng_inflateReset(stream_.get()) == Z_OK) return;
  stream_.reset(new zng_stream{});
  if (zng_inflateInit2(stream_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

void Inflater::copy_from(const Inflater& other) {
  has_ended_ = other.has_ended_;
  stream_.reset(new zng_stream{});
  if (zng_inflateCopy(stream_.get(), other.stream_.get()) == Z_OK) return;
  *stream_ = {};  // it may point to the other's state
  throw std::bad_alloc();
}

Inflater::Progress Inflater::inflate(Bytes in, std::span<std::uint8_t> out, bool should_end) {
  stream_->next_in = in.data();
  stream_->avail_in = static_cast<std::uint32_t>(std::min<size_t>(in.size(), UINT32_MAX));
  stream_->next_out = out.data();
  stream_->avail_out = static_cast<std::uint32_t>(std::min<size_t>(out.size(), UINT32_MAX));
  const int status = zng_inflate(stream_.get(), should_end ? Z_FINISH : Z_NO_FLUSH);
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  has_ended_ = status == Z_STREAM_END;
  return {static_cast<size_t>(stream_->next_in - in.data()),
          static_cast<size_t>(stream_->next_out - out.data()),
          status == Z_DATA_ERROR ? stream_->msg : nullptr};
}

}  // namespace wheelaudit::formats
