// A tar archive is a row of 512-byte headers, each followed by its member's bytes, and it ends with blocks of
// zeros. gzip compresses the whole, and closes with a CRC-32 and the length (RFC 1952). There is no
// directory, so it is read from start to end. libarchive reads the headers. It does not check gzip's CRC-32,
// so zlib-ng inflates.
#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::formats {

struct TarMember {
  enum class Type : std::uint8_t { file, folder, symbolic_link, hard_link, special };

  std::string name;
  Type type = Type::file;
  std::string link;  // where a link points
  std::uint64_t size = 0;
};

// Reads the bytes of the member at hand. It allocates their size.
using ReadContent = std::function<std::string()>;

// Visits each member of a .tar.gz, and reads on to the end of the file. Throws Malformed or LimitExceeded.
void read_tar_gz(Source& file, const std::function<void(TarMember, const ReadContent&)>& visit);

}  // namespace wheelaudit::formats
