#pragma once

#include "wheelaudit/base/pool.hpp"

namespace wheelaudit::repair {

struct Deflated {
  std::string file;  // the raw deflate stream
  std::uint64_t size = 0;
  std::uint64_t packed_size = 0;
  std::uint32_t crc = 0;
};

// Deflates a file into one beside it, in blocks on all threads. The bytes do not depend on their number.
Deflated deflate_file(const std::string& path, int level, Pool& pool);

}  // namespace wheelaudit::repair
