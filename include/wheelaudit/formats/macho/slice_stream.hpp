// One slice of a Mach-O file as the file goes by. Its bytes are held back until its load commands are whole.
#pragma once

#include "wheelaudit/formats/macho/layout.hpp"

namespace wheelaudit::formats {

class SliceStream {
 public:
  explicit SliceStream(const FileRange& slice) : range_(slice) {}

  // Takes each chunk of the file in order, and gives the next bytes of the slice. They are valid until the
  // next call. It gives none of a slice that dyld would not load.
  Bytes take(Bytes chunk);

  const FileRange& range() const { return range_; }
  // Known once it has given any bytes.
  const SliceLayout& layout() const { return *layout_; }

 private:
  void read_commands(Bytes start);

  FileRange range_;
  std::uint64_t position_ = 0;
  std::vector<std::uint8_t> held_;
  std::optional<SliceLayout> layout_;
  bool is_unreadable_ = false;
};

}  // namespace wheelaudit::formats
