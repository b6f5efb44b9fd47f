// An inspector is one analysis of one file. It sees each chunk as the file is inflated, and may then ask for
// any range again.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::scan {

// What one task found, other than the facts that go into the File.
struct ScanNotes {
  std::vector<Problem> problems;
};

class Inspector {
 public:
  Inspector(const File& file, Binary& binary, ScanNotes& notes)
      : file_(file), binary_(binary), notes_(notes) {}
  virtual ~Inspector() = default;

  // The chunks come in order. Another thread may feed another inspector meanwhile, so this changes only its
  // own state.
  virtual void feed(Bytes /*chunk*/) {}
  // Stores what was found. Inspectors finish in turn, so each sees the facts of those before it.
  // A range past the first 4 MiB of a member is inflated again, which makes it dear.
  virtual void finish(Source& bytes) = 0;

 protected:
  // Runs a reader, and records why it stopped if it does not come to the end.
  void read_or_record_fault(const auto& read) {
    try {
      read();
    } catch (const Malformed& error) {
      binary_.fault = error.what();
    } catch (const LimitExceeded& error) {
      binary_.fault = error.what();
      notes_.problems.push_back({Problem::Kind::limit, file_.member, past_limit(error.what())});
    }
  }

  const File& file_;
  Binary& binary_;
  ScanNotes& notes_;
};

// These are in scan/inspectors.
std::unique_ptr<Inspector> inspect_elf(const File& file, Binary& binary, ScanNotes& notes);
std::unique_ptr<Inspector> inspect_foreign(const File& file, Binary& binary, ScanNotes& notes);
std::unique_ptr<Inspector> inspect_gpu_code(const File& file, Binary& binary, ScanNotes& notes);

}  // namespace wheelaudit::scan
