// The working memory of a scan, which is used again for each file.
#pragma once

#include "wheelaudit/formats/archive/seekable_member.hpp"

namespace wheelaudit::scan {

struct Scratch {
  static constexpr size_t chunk_size = 256 * limits::kib;
  static constexpr size_t small_file = 2 * chunk_size;

  Buffer packed;
  Buffer head;
  Buffer ring;
  formats::Inflater inflater;
  formats::Checkpoints checkpoints;
};

// Each thread has a small scratch. The few large ones are shared, so that they do not grow with the threads,
// and a thread waits if all are lent. So it must not ask for one while it holds another.
class BorrowedScratch {
 public:
  explicit BorrowedScratch(std::uint64_t largest_file);
  BorrowedScratch(const BorrowedScratch&) = delete;
  BorrowedScratch& operator=(const BorrowedScratch&) = delete;
  ~BorrowedScratch();

  Scratch& operator*() const;
  Scratch* operator->() const { return &**this; }

 private:
  std::unique_ptr<Scratch> large_;
};

// Gives the large ones that are not lent back to the system.
void free_idle_scratch();

}  // namespace wheelaudit::scan
