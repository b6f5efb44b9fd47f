// The one pass over a file's bytes, which feeds the CRC, RECORD's hash and the inspectors of its format.
#pragma once

#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/scan/inspector.hpp"
#include "wheelaudit/scan/scratch.hpp"

namespace wheelaudit::scan {

struct ScanContext {
  Pool& pool;
  // Unpacked bytes of the inputs opened so far, and how many of them are done.
  std::atomic<std::uint64_t> bytes_known = 0;
  std::atomic<std::uint64_t> bytes_done = 0;
  std::atomic<std::uint64_t> packed_bytes_known = 0;
};

// The bytes of a member or of a file on disk.
class Content {
 public:
  virtual ~Content() = default;
  virtual void read_next(std::span<std::uint8_t> out) = 0;
  // Says that `head` will hold the first bytes until the end, and that others will be asked for again.
  virtual Source& prepare_rereading(Bytes head) = 0;
  virtual void finish(std::uint32_t crc) = 0;
};

struct ScanRequest {
  std::string_view algorithm;
  bool dominant = false;
  bool whole = true;  // read on even if the file is no binary
  bool keeps_import_lines = false;
};

// Whether a file is so large a share of `all_work` bytes that other threads should help with it.
bool is_dominant(std::uint64_t size, std::uint64_t all_work, const Pool& pool);

// Throws Malformed if `content` does.
void scan_content(Content& content, File& file, const ScanRequest& request, Scratch& scratch,
                  ScanContext& context, ScanNotes& notes);

// Moves the notes of all tasks into the tree, in order, and indexes it.
void finish_tree(Tree& tree, std::vector<ScanNotes>& notes);

}  // namespace wheelaudit::scan
