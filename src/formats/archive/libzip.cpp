#define OPENSSL_SUPPRESS_DEPRECATED
#include "wheelaudit/formats/archive/libzip.hpp"

#include <openssl/rand.h>
#include <zip.h>

#include <cstring>
#include <mutex>
#include <random>

#include "wheelaudit/formats/archive/block_reader.hpp"

namespace wheelaudit::formats {

namespace {

std::once_flag generator_chosen;

// The generator is the whole process's, so it must be a true one. A draw can take 0.1 ms.
int fill_randomly(unsigned char* bytes, int count) {
  thread_local std::random_device device;
  for (int done = 0; done < count; done += sizeof(unsigned)) {
    const unsigned drawn = device();
    std::memcpy(bytes + done, &drawn, std::min<size_t>(sizeof drawn, count - done));
  }
  return 1;
}

// libzip seeds its hash table from OpenSSL, whose own generator takes 3 ms to start and reads the host's
// configuration.
void seed_cheaply() {
  std::call_once(generator_chosen, [] {
    static const RAND_METHOD method{.bytes = fill_randomly};
    RAND_set_rand_method(&method);
  });
}

// Serves a Source to libzip, as zip_source_function(3) lays down. libzip reads a few bytes at a time.
struct LibzipFeed {
  explicit LibzipFeed(Source& source) : archive(source), blocks(source, block.span(), source.size()) {
    zip_error_init(&error);
  }
  LibzipFeed(const LibzipFeed&) = delete;
  LibzipFeed& operator=(const LibzipFeed&) = delete;
  ~LibzipFeed() { zip_error_fini(&error); }

  // An exception must not pass through C.
  static zip_int64_t serve(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    auto& feed = *static_cast<LibzipFeed*>(state);
    try {
      return feed.answer(data, size, command);
    } catch (...) {
      feed.failure = std::current_exception();
      zip_error_set(&feed.error, ZIP_ER_READ, EIO);
      return -1;
    }
  }

  zip_int64_t answer(void* data, zip_uint64_t size, zip_source_cmd_t command) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
      case ZIP_SOURCE_READ:
        return read({static_cast<std::uint8_t*>(data), size});
      case ZIP_SOURCE_TELL:
        return static_cast<zip_int64_t>(position);
      case ZIP_SOURCE_SEEK:
        return seek(zip_source_seek_compute_offset(position, archive.size(), data, size, &error));
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = archive.size();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return 0;
      case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&error, data, size);
      default:
        return 0;  // to open, close and free, there is nothing to do
    }
  }

  zip_int64_t read(std::span<std::uint8_t> out) {
    const Bytes held = blocks.at(position, out.size());
    const size_t count = std::min(held.size(), out.size());
    std::ranges::copy(held.first(count), out.begin());
    position += count;
    return static_cast<zip_int64_t>(count);
  }

  zip_int64_t seek(zip_int64_t offset) {
    if (offset < 0) return -1;
    position = static_cast<std::uint64_t>(offset);
    return 0;
  }

  Source& archive;
  Buffer block{BlockReader::block_size};
  BlockReader blocks;
  std::uint64_t position = 0;
  zip_error_t error{};
  std::exception_ptr failure;
};

}  // namespace

void use_openssl_generator() {
  std::call_once(generator_chosen, [] {});
  RAND_set_rand_method(RAND_OpenSSL());
}

ZipHandle open_zip(const std::string& path, int flags) {
  seed_cheaply();
  return {zip_open(path.c_str(), flags, nullptr), zip_discard};
}

Strings list_with_libzip(Source& archive) {
  seed_cheaply();
  LibzipFeed feed(archive);
  zip_source_t* source = zip_source_function_create(LibzipFeed::serve, &feed, &feed.error);
  if (source == nullptr) throw std::bad_alloc();
  const ZipHandle zip(zip_open_from_source(source, ZIP_RDONLY, &feed.error), zip_discard);
  if (!zip) zip_source_free(source);
  if (feed.failure) std::rethrow_exception(feed.failure);
  if (!zip && zip_error_code_zip(&feed.error) == ZIP_ER_MEMORY) throw std::bad_alloc();
  if (!zip) throw Malformed(lower(zip_error_strerror(&feed.error)));
  Strings names;
  while (const char* name = zip_get_name(zip.get(), names.size(), ZIP_FL_ENC_RAW)) names.emplace_back(name);
  return names;
}

}  // namespace wheelaudit::formats
