#pragma once

#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::inline base {

// Memory that starts uninitialised, so that pages cost nothing until they are written.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size);

  std::span<std::uint8_t> span() { return {data_.get(), size_}; }
  Bytes bytes() const { return {data_.get(), size_}; }

 private:
  struct Free {
    void operator()(std::uint8_t* data) const;
  };
  std::unique_ptr<std::uint8_t, Free> data_;
  size_t size_ = 0;
};

// Serves any range of a file, or of a member of an archive.
class Source {
 public:
  virtual ~Source() = default;
  virtual std::uint64_t size() const = 0;
  // The range must lie inside the source.
  virtual void copy(std::uint64_t offset, std::span<std::uint8_t> out) = 0;
  // As much of its start as is in memory already.
  virtual Bytes in_memory() const { return {}; }

  // Checks the range before it allocates, and throws Malformed if it does not fit.
  Buffer read(std::uint64_t offset, std::uint64_t count, std::string_view what);
};

// Gives all of it in order, a piece at a time.
void for_each_piece(Source& source, const std::function<void(Bytes)>& visit);

// Whether the text is anywhere in it. It is read a piece at a time.
bool source_mentions(Source& source, std::string_view text);

// Fills `out` from an open file. Throws Failure, which starts with `name`.
void read_at(int descriptor, std::uint64_t offset, std::span<std::uint8_t> out, const std::string& name);

class MemorySource final : public Source {
 public:
  explicit MemorySource(Bytes bytes) : bytes_(bytes) {}
  std::uint64_t size() const override { return bytes_.size(); }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override;
  Bytes in_memory() const override { return bytes_; }

 private:
  Bytes bytes_;
};

// A regular file, read without mapping so that one that shrinks gives Failure and not SIGBUS.
// Threads may share it.
class InputFile final : public Source {
 public:
  // After a `glance`, which only tells whether the file matters, it may still be replaced (see keep.hpp).
  enum class Purpose : std::uint8_t { input, glance };

  explicit InputFile(std::string path, Purpose purpose = Purpose::input);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() override;

  const std::string& path() const { return path_; }
  int descriptor() const { return descriptor_; }
  std::uint32_t mode() const { return mode_; }
  std::uint64_t size() const override { return size_; }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override;

 private:
  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
  std::uint32_t mode_ = 0;
};

}  // namespace wheelaudit::inline base
