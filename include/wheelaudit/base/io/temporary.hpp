// Paths that must not outlive the process: they go at the end of their scope, and on Ctrl-C.
#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::inline base {

// Makes SIGINT, SIGTERM and SIGHUP remove every temporary path before they end the process.
void remove_temporaries_on_signal();

// A hidden folder inside `parent`, for files that are then renamed into it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string file(std::string_view name) const;
  // Flushes the file to disk and gives it its final name, so that `destination` is whole or untouched.
  // A file that it replaces passes on its owner and mode. Throws Failure, also for a kept one (keep.hpp).
  void publish(std::string_view name, const std::string& destination) const;

 private:
  std::string path_;
};

// A file in TMPDIR that has no name, so that nothing is left however the process ends. Throws Failure.
class ScratchFile final : public Source {
 public:
  ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() override;

  void append(Bytes bytes);
  std::uint64_t size() const override { return size_; }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override;

 private:
  std::string name_;  // for messages
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace wheelaudit::inline base
