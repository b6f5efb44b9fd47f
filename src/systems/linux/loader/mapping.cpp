#include "systems/linux/loader/mapping.hpp"

#include <elf.h>

#include "wheelaudit/systems/linux/platform/distribution.hpp"

namespace wheelaudit::systems {

namespace {

using Reason = Refusal::Cause;

Refusal refuse_non_library(const File& file) {
  if (file.binary && !file.binary->fault.empty()) return {Reason::damaged};
  return {file.damaged ? Reason::damaged_in_archive : Reason::not_elf};
}

std::optional<Reason> header_fault(const formats::ElfFacts& elf, const LoaderTraits& traits, Use use) {
  const formats::ElfHeader& header = elf.header;
  if (header.little_endian != traits.architecture->little_endian) return Reason::other_byte_order;
  if (!suits_architecture(elf, *traits.architecture)) return Reason::other_cpu;
  if (header.type != ET_DYN && header.type != ET_EXEC) return Reason::object_file;
  if (!elf.has_dynamic_section) return Reason::no_dynamic_section;
  if (traits.libc != Libc::glibc)
    return elf.has_hash_table ? std::nullopt : std::optional(Reason::no_hash_table);

  const bool arm_abi = header.machine == EM_ARM && header.os_abi == ELFOSABI_ARM_AEABI;
  if (header.os_abi != ELFOSABI_SYSV && header.os_abi != ELFOSABI_LINUX && !arm_abi)
    return Reason::other_os_abi;
  // Each version stands for a feature in glibc's libc-abis: unique symbols, IFUNC, and absolute symbols.
  const int newest_abi = header.os_abi != ELFOSABI_LINUX ? 0 : traits.version < Version{2, 28} ? 2 : 3;
  if (header.abi_version > newest_abi) return Reason::newer_abi_version;
  if (!header.padding_is_zero) return Reason::header_padding;
  if (!header.version_is_current) return Reason::other_elf_version;
  if (header.type == ET_EXEC) return Reason::program;
  if (elf.is_pie && traits.refuses_pie) return Reason::position_independent_program;
  if (elf.no_dlopen && use == Use::dlopen) return Reason::no_dlopen;
  return std::nullopt;
}

std::optional<Refusal> refuse_if(bool refused, Reason cause, bool certain = true) {
  return refused ? std::optional(Refusal{cause, certain}) : std::nullopt;
}

std::optional<Refusal> refuse_relocations(const formats::ElfFacts& elf, const LoaderTraits& traits) {
  if (elf.unknown_relocation) return Refusal{Reason::unknown_relocation};
  if (traits.libc == Libc::musl && elf.uses_ifunc) return Refusal{Reason::ifunc};
  if (!elf.has_relr || contains(elf.version_needs, "GLIBC_ABI_DT_RELR", &formats::VersionNeed::version))
    return std::nullopt;
  // musllinux_1_2 names no patch release, and its own build image is past 1.2.4.
  if (traits.libc == Libc::musl)
    return refuse_if(traits.ignores_relr, Reason::relr_ignored, traits.version.text() != "1.2");
  if (traits.demands_relr_marker && !elf.version_needs.empty() && contains(elf.needed, "libc.so.6"))
    return Refusal{Reason::relr_unmarked};
  return refuse_if(traits.ignores_relr, Reason::relr_ignored);
}

// mmap places whole pages of a file at whole pages of memory.
std::optional<Refusal> refuse_alignment(const formats::ElfFacts& elf, const LoaderTraits& traits, Use use) {
  const bool old_rules = traits.checks_segment_alignment && use != Use::run;
  for (const formats::LoadSegment& segment : elf.segments) {
    const std::uint64_t shift = segment.address - segment.offset;
    const bool underaligned = old_rules && segment.alignment % traits.page_size != 0;
    if (shift % traits.page_size != 0)
      return Refusal{underaligned ? Reason::segment_shifted_and_underaligned : Reason::segment_shifted};
    if (underaligned) return Refusal{Reason::segment_underaligned};
    if (old_rules && (shift & (segment.alignment - 1)) != 0)
      return Refusal{Reason::segment_breaks_own_alignment};
  }
  return std::nullopt;
}

// On a machine, the search has passed over such a library, so only an entry point comes here.
std::optional<Refusal> refuse_abi_note(const formats::ElfFacts& elf, const LinuxPlatform& platform) {
  if (!reads_abi_notes(platform.traits) || elf.kernel_needed.empty()) return std::nullopt;
  if (elf.is_for_other_kernel) return Refusal{Reason::other_kernel};
  const std::optional<ShippedKernel> kernel = oldest_kernel(platform);
  if (!kernel || kernel->version.empty()) return std::nullopt;
  return refuse_if(elf.kernel_needed > kernel->version, Reason::newer_kernel, kernel->is_the_only_one);
}

}  // namespace

Mismatch mismatch_of(const File& file, const LoaderTraits& traits) {
  if (traits.libc == Libc::musl || file.origin == File::Origin::promise || !file.binary)
    return Mismatch::none;
  const formats::ElfFacts* elf = formats::partial_elf_of(*file.binary);
  if (elf == nullptr || (elf->header.machine == 0 && !file.binary->fault.empty())) return Mismatch::none;
  const Architecture& wanted = *traits.architecture;
  if (elf->header.is_64_bit != wanted.is_64_bit) return Mismatch::word_size;
  if (elf->header.little_endian != wanted.little_endian && !traits.skips_other_byte_order)
    return Mismatch::none;
  if (elf->architecture != &wanted) return Mismatch::cpu;
  if (!suits_architecture(*elf, wanted)) return Mismatch::cpu_abi;
  if (traits.kernel.empty()) return Mismatch::none;
  if (elf->is_for_other_kernel) return Mismatch::other_kernel;
  return elf->kernel_needed > traits.kernel ? Mismatch::newer_kernel : Mismatch::none;
}

bool can_be_mapped(const File& file, const LoaderTraits& traits, Use use) {
  return file.origin == File::Origin::promise ||
         (formats::elf_of(file) != nullptr && !header_fault(*formats::elf_of(file), traits, use));
}

std::vector<Refusal> refusals_for(const File& file, const LinuxPlatform& platform, Use use) {
  const LoaderTraits& traits = platform.traits;
  if (file.origin == File::Origin::promise) return {};
  const formats::ElfFacts* elf = formats::elf_of(file);
  if (elf == nullptr) return {refuse_non_library(file)};
  if (use != Use::run)
    if (const auto cause = header_fault(*elf, traits, use)) return {Refusal{*cause}};
  // A static program relocates itself.
  const bool is_static = use == Use::run && elf->interpreter.empty();
  std::vector<Refusal> refusals;
  for (const auto& refusal :
       {is_static ? std::nullopt : refuse_relocations(*elf, traits), refuse_alignment(*elf, traits, use),
        refuse_if(use == Use::dlopen && traits.refuses_executable_stack && elf->gets_executable_stack(),
                  Reason::executable_stack),
        refuse_if(elf->isa_level > traits.isa_level, Reason::isa_level),
        use != Use::run ? refuse_abi_note(*elf, platform) : std::nullopt,
        refuse_stray_call(*elf, traits, use),
        is_static ? std::nullopt : refuse_read_only_dynamic(*elf, traits, use)})
    if (refusal) refusals.push_back(*refusal);
  return refusals;
}

}  // namespace wheelaudit::systems
