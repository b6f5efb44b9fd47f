// glibc keeps some static TLS for files that are opened later (_dl_try_allocate_static_tls in
// elf/dl-reloc.c). Data in the initial-exec model must get a place there. Data that is reached by TLS
// descriptors, as is the default on aarch64, takes a place if one is left, and does without otherwise. So it
// never fails, but it can leave too little for a file that comes after it. musl has no reserve.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::analysis {

// What is kept, and the most that was seen to fit.
constexpr std::uint64_t static_tls_reserve = 1664;
constexpr std::uint64_t static_tls_most = 1712;

// One file's claim on the reserve.
struct TlsClaim {
  auto operator<=>(const TlsClaim&) const = default;
  bool is_optional() const { return share != 0; }

  const File* file;
  std::uint64_t size;
  std::uint64_t share = 0;     // if it can do without: how much all such files may take together
  std::string_view needed_as;  // empty if it is opened by its path
};

class TlsReserve {
 public:
  // Whether the claim must be met, and leaves the reserve overdrawn.
  bool overdraws(const TlsClaim& claim) {
    if (claim.is_optional() &&
        (optional_ + claim.size > claim.share || used_ + claim.size > static_tls_reserve))
      return false;
    optional_ += claim.is_optional() ? claim.size : 0;
    used_ += claim.size;
    return used_ > static_tls_reserve;
  }
  std::uint64_t used() const { return used_; }

 private:
  std::uint64_t used_ = 0;
  std::uint64_t optional_ = 0;
};

}  // namespace wheelaudit::analysis
