#include "wheelaudit/base/io/source.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"

namespace wheelaudit::inline base {

Buffer::Buffer(size_t size) : size_(size) {
  // Filling a large buffer costs a fault for every page, so ask for large pages.
  constexpr size_t large_page = 2 * limits::mib;
  void* memory = nullptr;
  if (size < large_page)
    memory = std::malloc(std::max<size_t>(size, 1));
  else if (posix_memalign(&memory, large_page, size) == 0)
    madvise(memory, size / large_page * large_page, MADV_HUGEPAGE);
  if (memory == nullptr) throw std::bad_alloc();
  data_.reset(static_cast<std::uint8_t*>(memory));
}

void Buffer::Free::operator()(std::uint8_t* data) const { std::free(data); }

Buffer Source::read(std::uint64_t offset, std::uint64_t count, std::string_view what) {
  require_range(offset, count, size(), what);
  Buffer buffer(count);
  copy(offset, buffer.span());
  return buffer;
}

void for_each_piece(Source& source, const std::function<void(Bytes)>& visit) {
  Buffer buffer(std::min<std::uint64_t>(source.size(), 256 * limits::kib));
  for (std::uint64_t done = 0; done < source.size(); done += buffer.span().size()) {
    const auto piece =
        buffer.span().first(std::min<std::uint64_t>(buffer.span().size(), source.size() - done));
    source.copy(done, piece);
    visit(piece);
  }
}

bool source_mentions(Source& source, std::string_view text) {
  if (source.in_memory().size() == source.size())
    return long_text_mentions(as_text(source.in_memory()), text);
  constexpr std::uint64_t piece_size = std::uint64_t{256} * 1024;
  std::vector<std::uint8_t> held;
  for (std::uint64_t done = 0; done < source.size(); done += piece_size) {
    held.erase(held.begin(), held.end() - static_cast<std::ptrdiff_t>(std::min(held.size(), text.size())));
    const size_t kept = held.size();
    held.resize(kept + std::min(piece_size, source.size() - done));
    source.copy(done, std::span(held).subspan(kept));
    if (long_text_mentions(as_text(held), text)) return true;
  }
  return false;
}

void MemorySource::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  std::ranges::copy(bytes_.subspan(offset, out.size()), out.begin());
}

// O_NONBLOCK keeps a FIFO from blocking the open.
InputFile::InputFile(std::string path, Purpose purpose)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  if (descriptor_ < 0) throw system_failure(path_);
  struct stat status{};
  if (fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    close(descriptor_);
    throw Failure(path_ + ": not a regular file");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
  mode_ = status.st_mode;
  if (purpose == Purpose::input) keep_file(path_);
}

InputFile::~InputFile() { close(descriptor_); }

void InputFile::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  read_at(descriptor_, offset, out, path_);
}

void read_at(int descriptor, std::uint64_t offset, std::span<std::uint8_t> out, const std::string& name) {
  while (!out.empty()) {
    const ssize_t got = pread(descriptor, out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw system_failure(name);
    if (got == 0) throw Failure(name + ": the file shrank while it was being read");
    offset += static_cast<size_t>(got);
    out = out.subspan(static_cast<size_t>(got));
  }
}

}  // namespace wheelaudit::inline base
