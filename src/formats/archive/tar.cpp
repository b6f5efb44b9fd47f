#include "wheelaudit/formats/archive/tar.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib-ng.h>

namespace wheelaudit::formats {

namespace {

void require_within_sdist_size(std::uint64_t size) {
  if (size > limits::sdist_unpacked_size)
    throw LimitExceeded("it unpacks to more than " + human_size(limits::sdist_unpacked_size));
}

// Like Python's gzip module, it takes several streams in a row, and zeros after each.
class GzipStream {
 public:
  explicit GzipStream(Source& file) : file_(file) {
    constexpr int with_gzip_wrapper = 16 + MAX_WBITS;
    if (zng_inflateInit2(&stream_, with_gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() { zng_inflateEnd(&stream_); }

  // Empty at the end.
  std::string_view next() {
    stream_.next_out = plain_.span().data();
    stream_.avail_out = block_size;
    while (stream_.avail_out > 0 && inflate_some()) {
    }
    const std::string_view block = as_text(plain_.bytes().first(block_size - stream_.avail_out));
    if (const size_t last = block.find_last_not_of('\0'); last != std::string_view::npos)
      end_of_data_ = size_ + last + 1;
    size_ += block.size();
    require_within_sdist_size(size_);
    return block;
  }

  // Only zeros have come since.
  std::uint64_t end_of_data() const { return end_of_data_; }

 private:
  static constexpr std::uint32_t block_size = 256 * limits::kib;

  bool inflate_some() {
    if (stream_.avail_in == 0 && offset_ < file_.size()) {
      stream_.avail_in =
          static_cast<std::uint32_t>(std::min<std::uint64_t>(block_size, file_.size() - offset_));
      file_.copy(offset_, packed_.span().first(stream_.avail_in));
      stream_.next_in = packed_.span().data();
      offset_ += stream_.avail_in;
    }
    if (is_between_streams_) return skip_padding();
    const int status = zng_inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR)
      throw Malformed(fmt::format("it is cut short after {}", counted(file_.size(), "byte")));
    if (status != Z_OK && status != Z_STREAM_END)
      throw Malformed(
          fmt::format("its gzip data is not valid ({})", stream_.msg != nullptr ? stream_.msg : "?"));
    is_between_streams_ = status == Z_STREAM_END;
    return true;
  }

  bool skip_padding() {
    for (; stream_.avail_in > 0 && *stream_.next_in == 0; --stream_.avail_in) ++stream_.next_in;
    if (stream_.avail_in == 0) return offset_ < file_.size();
    if (*stream_.next_in != 0x1f) throw Malformed("stray bytes follow its gzip data");
    is_between_streams_ = false;
    return zng_inflateReset(&stream_) == Z_OK;
  }

  Source& file_;
  zng_stream stream_{};
  Buffer packed_{block_size};
  Buffer plain_{block_size};
  std::uint64_t offset_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t end_of_data_ = 0;
  bool is_between_streams_ = false;
};

std::string text_or_nothing(const char* text) { return text != nullptr ? text : ""; }

TarMember member_of(archive_entry* entry) {
  TarMember member{.name = text_or_nothing(archive_entry_pathname(entry)),
                   .type = TarMember::Type::special,
                   .size = static_cast<std::uint64_t>(archive_entry_size(entry))};
  if (const char* target = archive_entry_hardlink(entry)) {
    member.type = TarMember::Type::hard_link;
    member.link = target;
  } else if (archive_entry_filetype(entry) == AE_IFLNK) {
    member.type = TarMember::Type::symbolic_link;
    member.link = text_or_nothing(archive_entry_symlink(entry));
  } else if (archive_entry_filetype(entry) == AE_IFREG) {
    member.type = TarMember::Type::file;
  } else if (archive_entry_filetype(entry) == AE_IFDIR) {
    member.type = TarMember::Type::folder;
  }
  return member;
}

class TarReader {
 public:
  explicit TarReader(Source& file) : gzip_(file) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_format_tar(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, provider, nullptr) != ARCHIVE_OK)
      fail("what gzip holds is no tar archive");
  }

  std::optional<TarMember> next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    // It warns of each name that the locale cannot spell, and keeps the bytes.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail(complaint());
    return member_of(entry);
  }

  std::string content(std::uint64_t size) {
    std::string bytes(size, '\0');
    if (archive_read_data(archive_.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) fail(complaint());
    return bytes;
  }

  void finish() {
    const auto end_of_tar = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), 0));
    while (!gzip_.next().empty()) {
    }
    if (gzip_.end_of_data() > end_of_tar)
      throw Malformed("data follows the end of its tar archive, which some tools unpack and others do not");
  }

 private:
  // An exception must not pass through libarchive.
  static la_ssize_t provider(archive* /*reader*/, void* self, const void** data) {
    TarReader& reader = *static_cast<TarReader*>(self);
    try {
      const std::string_view block = reader.gzip_.next();
      *data = block.data();
      return std::ssize(block);
    } catch (...) {
      reader.gzip_fault_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::string complaint() const {
    return fmt::format("its tar archive is not valid ({})",
                       text_or_nothing(archive_error_string(archive_.get())));
  }

  [[noreturn]] void fail(const std::string& reason) const {
    if (gzip_fault_) std::rethrow_exception(gzip_fault_);
    throw Malformed(reason);
  }

  GzipStream gzip_;
  std::exception_ptr gzip_fault_;
  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

void read_tar_gz(Source& file, const std::function<void(TarMember, const ReadContent&)>& visit) {
  TarReader reader(file);
  std::uint64_t count = 0;
  std::uint64_t names = 0;
  std::uint64_t declared = 0;
  while (std::optional<TarMember> member = reader.next()) {
    const std::uint64_t size = member->size;
    require_within_sdist_size(size);
    require_within_sdist_size(declared += size);
    if (++count > limits::members)
      throw LimitExceeded(fmt::format("it has more than {} members", limits::members));
    names += member->name.size() + member->link.size();
    if (names > limits::sdist_names)
      throw LimitExceeded("its members' names take more than " + human_size(limits::sdist_names));
    visit(std::move(*member), [&] { return reader.content(size); });
  }
  reader.finish();
}

}  // namespace wheelaudit::formats
