// A Mach-O file keeps the names that it exports in a prefix tree. A node starts with the size of its symbol's
// data, which is 0 if no name ends there. Then come a count of edges, and for each its text and the offset of
// the node that it leads to (the comment on dyld_info_command in Apple's mach-o/loader.h).
#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::formats {

// It is searched where it lies, as dyld does.
class ExportTrie {
 public:
  // Throws Malformed unless it is a tree, so that no search can fail later.
  explicit ExportTrie(Buffer bytes);

  bool has(std::string_view name) const { return data_of(name).has_value(); }
  // From the start of its slice. 0 for what is not the file's own code or data.
  std::uint64_t offset_of(std::string_view name) const;
  // Throws LimitExceeded.
  Strings starting_with(std::string_view prefix) const;

 private:
  std::optional<ByteView> data_of(std::string_view name) const;

  Buffer bytes_;
};

}  // namespace wheelaudit::formats
