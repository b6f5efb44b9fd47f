#pragma once

#include "wheelaudit/base/io/temporary.hpp"
#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/formats/archive/zip_directory.hpp"

namespace wheelaudit::repair {

// A file in a temporary folder. A failed write throws Failure.
class NewFile {
 public:
  explicit NewFile(std::string path);
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile();

  void write(Bytes bytes);

 private:
  std::string path_;
  int descriptor_;
};

void extract_member(InputFile& archive, const formats::ZipEntry& entry, const std::string& destination);

struct NewMember {
  std::string name;
  std::optional<size_t> original;  // its index in the old archive, which gives its time and mode
  std::string file;                // its new content; without one, it is copied as it is packed
  std::optional<std::uint32_t> mode;
};

// With SOURCE_DATE_EPOCH, every member gets that time, and the bytes are reproducible.
void write_zip(const std::string& old_archive, const std::vector<NewMember>& members,
               const TemporaryFolder& folder, const std::string& name, int compression_level, Pool& pool);

}  // namespace wheelaudit::repair
