#pragma once

#include <mutex>

#include "wheelaudit/analysis/platform/platform.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::analysis {

// Reads files on demand, under a root. Symbolic links stay inside the root, as they would after chroot.
// Threads may share it.
class FileSystem final : public FileSource {
 public:
  // Each of `mounts` is a folder of this machine that also shows inside the root, at the same path.
  explicit FileSystem(const std::string& root = "/", Strings mounts = {},
                      formats::ElfDepth depth = formats::ElfDepth::full);

  Found open(const std::string& path) const override;
  // The path inside the root with every link resolved. Empty if it does not exist.
  std::string resolve(const std::string& path) const;
  // Where a resolved path lies on this machine.
  std::string locate(const std::string& resolved) const;
  // Empty if it cannot be read.
  std::string read(const std::string& path) const;

  // A path that `open` was asked about, and what stood there. A cached result holds while all those stay.
  struct Sighting {
    std::string path;
    FileStamp fingerprint;
  };
  std::vector<Sighting> sightings_from(size_t first) const;
  FileStamp fingerprint_at(const std::string& path) const;

 private:
  FileStamp fingerprint_of(const std::string& resolved, FileType type) const;
  bool is_mounted(std::string_view path) const;
  File load(const std::string& resolved) const;

  std::string root_;  // empty for /
  Strings mounts_;
  formats::ElfDepth depth_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::string, Found> answers_;
  mutable std::map<std::string, File> files_;
  mutable std::vector<Sighting> sightings_;
};

}  // namespace wheelaudit::analysis
