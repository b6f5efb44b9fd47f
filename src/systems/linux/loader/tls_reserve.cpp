#include "systems/linux/loader/tls_reserve.hpp"

namespace wheelaudit::systems {

void TlsReserve::offer(std::uint64_t size) {
  if (size > share_left_ || used_ + size > static_tls_reserve) return;
  share_left_ -= size;
  used_ += size;
}

void place_static_tls(LinuxLoad& load, const LoaderTraits& traits) {
  using enum Refusal::Cause;
  constexpr std::uint64_t optional_static_tls = 512;  // the default of that tunable
  if (traits.libc == Libc::musl) {
    for (const int index : load.static_tls_owners)
      load.refusals[static_cast<size_t>(index)].push_back({tls_unsupported});
    return;
  }
  load.tls_for_descriptors = traits.spends_all_static_tls ? static_tls_reserve : optional_static_tls;
  const std::set<int> owners(load.static_tls_owners.begin(), load.static_tls_owners.end());
  TlsReserve reserve(load.tls_for_descriptors);
  // A file is relocated after the libraries that it needs.
  for (auto index = static_cast<int>(load.objects.size()) - 1; std::cmp_greater_equal(index, load.first);
       --index) {
    const formats::ElfFacts* elf = formats::elf_of(*load.at(index).file);
    if (elf == nullptr || elf->tls_size == 0) continue;
    const bool overaligned = elf->tls_alignment > static_tls_alignment;
    if (!owners.contains(index)) {
      if (!elf->has_own_tls_descriptors || overaligned || elf->tls_size > load.tls_for_descriptors) continue;
      load.optional_tls_owners.push_back(index);
      reserve.offer(elf->tls_size);
      continue;
    }
    reserve.take(std::min<std::uint64_t>(elf->tls_size, UINT32_MAX));
    if (const std::uint64_t used = reserve.used(); used > static_tls_reserve || overaligned) {
      load.refusals[static_cast<size_t>(index)].push_back(
          {.cause = used > static_tls_reserve ? tls_too_large : tls_overaligned,
           .certain = used > static_tls_most || overaligned,
           .tls_used = used});
      return;
    }
  }
}

}  // namespace wheelaudit::systems
