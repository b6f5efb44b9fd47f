// Damage that no loader checks for: it maps the file, and the process then dies of a signal. Old releases of
// patchelf cause both kinds.
#include <elf.h>

#include "systems/linux/loader/mapping.hpp"

namespace wheelaudit::systems {

namespace {

bool is_called(const formats::StrayCall& call, const LoaderTraits& traits, Use use) {
  using enum formats::StrayCall::Source;
  if (call.source == entry_point) return use == Use::run;
  if (traits.libc != Libc::musl || (call.source != init && call.source != fini)) return true;
  // musl has no DT_INIT and DT_FINI on ARM.
  const std::uint16_t machine = traits.architecture->machine;
  return call.address != 0 && machine != EM_ARM && machine != EM_AARCH64;
}

// Both loaders fill in a program's DT_DEBUG. glibc also adds the load address to the entries of any file
// that can be moved, except on RISC-V and, since 2.34, in a section that is marked read-only.
std::optional<std::uint64_t> first_write_to_dynamic(const formats::ElfFacts& elf, const LoaderTraits& traits,
                                                    Use use) {
  const bool relocates = traits.libc == Libc::glibc && elf.header.type == ET_DYN &&
                         traits.architecture->name != "riscv64" &&
                         (elf.dynamic_section.marked_writable || traits.version < Version{2, 34});
  if (relocates) return elf.dynamic_section.address;
  return use == Use::run ? elf.dynamic_section.debug_entry : std::nullopt;
}

// A later segment is mapped over an earlier one, a whole page at a time.
bool ends_up_read_only(const formats::ElfFacts& elf, std::uint64_t address, std::uint64_t page) {
  for (const formats::LoadSegment& segment : std::views::reverse(elf.segments))
    if (formats::shares_page(address, segment.address, segment.size, page)) return !segment.writable;
  return false;
}

}  // namespace

std::optional<Refusal> refuse_stray_call(const formats::ElfFacts& elf, const LoaderTraits& traits, Use use) {
  for (const formats::StrayCall& call : elf.stray_calls)
    if (is_called(call, traits, use)) return Refusal{.cause = Refusal::Cause::stray_call, .call = &call};
  return std::nullopt;
}

std::optional<Refusal> refuse_read_only_dynamic(const formats::ElfFacts& elf, const LoaderTraits& traits,
                                                Use use) {
  const auto written = first_write_to_dynamic(elf, traits, use);
  if (!written) return std::nullopt;
  if (ends_up_read_only(elf, *written, formats::smallest_page)) {
    const bool on_purpose = !elf.dynamic_section.marked_writable && use != Use::run;
    return Refusal{on_purpose ? Refusal::Cause::dynamic_marked_read_only
                              : Refusal::Cause::dynamic_on_read_only_page};
  }
  if (!ends_up_read_only(elf, *written, traits.page_size)) return std::nullopt;
  return Refusal{Refusal::Cause::dynamic_covered_by_large_page};
}

}  // namespace wheelaudit::systems
