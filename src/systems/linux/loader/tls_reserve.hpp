// glibc keeps some static TLS for files that are opened later (_dl_try_allocate_static_tls in
// elf/dl-reloc.c). Data in the initial-exec model must get a place there. Data that is reached by TLS
// descriptors, as is the default on aarch64, takes a place if one is left, and does without otherwise. So it
// never fails, but it can leave too little for a file that comes after it. musl has no reserve.
#pragma once

#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/traits.hpp"

namespace wheelaudit::systems {

// What is kept, and the most that was seen to fit.
constexpr std::uint64_t static_tls_reserve = 1664;
constexpr std::uint64_t static_tls_most = 1712;
constexpr std::uint64_t static_tls_alignment = 64;

class TlsReserve {
 public:
  explicit TlsReserve(std::uint64_t share_for_descriptors) : share_left_(share_for_descriptors) {}

  std::uint64_t used() const { return used_; }
  void take(std::uint64_t size) { used_ += size; }
  // For data that does without if too little is left.
  void offer(std::uint64_t size);

 private:
  std::uint64_t used_ = 0;
  std::uint64_t share_left_;
};

// Notes which objects take a place if they can, and refuses one whose initial-exec data finds no room.
void place_static_tls(LinuxLoad& load, const LoaderTraits& traits);

}  // namespace wheelaudit::systems
