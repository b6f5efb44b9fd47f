#include "systems/linux/loader/tls_reserve.hpp"

namespace wheelaudit::systems {

namespace {

std::string_view name_needed_as(const analysis::Load& load, int index) {
  if (const int parent = load.at(index).parent; parent >= 0)
    for (const analysis::Dependency& dependency : load.at(parent).dependencies)
      if (dependency.object == index) return dependency.name;
  return {};
}

}  // namespace

void place_static_tls(LinuxLoad& load, const LoaderTraits& traits) {
  using enum Refusal::Cause;
  constexpr std::uint64_t optional_static_tls = 512;  // the default of that tunable
  if (traits.libc == Libc::musl) {
    for (const int index : load.static_tls_owners)
      load.refusals[static_cast<size_t>(index)].push_back({tls_unsupported});
    return;
  }
  const std::uint64_t share =
      traits.spends_all_static_tls ? analysis::static_tls_reserve : optional_static_tls;
  const std::set<int> owners(load.static_tls_owners.begin(), load.static_tls_owners.end());
  analysis::TlsReserve reserve;
  // A file is relocated after the libraries that it needs.
  for (auto index = static_cast<int>(load.objects.size()) - 1; std::cmp_greater_equal(index, load.first);
       --index) {
    const formats::ElfFacts* elf = formats::elf_of(*load.at(index).file);
    if (elf == nullptr || elf->tls_size == 0) continue;
    const bool overaligned = elf->tls_alignment > static_tls_alignment;
    const bool is_optional = !owners.contains(index);
    if (is_optional && (!elf->has_own_tls_descriptors || overaligned || elf->tls_size > share)) continue;
    const analysis::TlsClaim claim{load.at(index).file, std::min<std::uint64_t>(elf->tls_size, UINT32_MAX),
                                   is_optional ? share : 0, name_needed_as(load, index)};
    if (const bool is_overdrawn = reserve.overdraws(claim); is_overdrawn || overaligned) {
      load.refusals[static_cast<size_t>(index)].push_back(
          {.cause = is_overdrawn ? tls_too_large : tls_overaligned,
           .certain = reserve.used() > analysis::static_tls_most || overaligned,
           .tls_used = reserve.used()});
      return;
    }
    load.static_tls.push_back(claim);
  }
}

}  // namespace wheelaudit::systems
