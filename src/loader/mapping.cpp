#include "wheelaudit/loader/mapping.hpp"

#include <elf.h>

#include "wheelaudit/loader/crashes.hpp"
#include "wheelaudit/platform/distribution.hpp"

namespace wheelaudit {

namespace {

using Cause = Refusal::Cause;

Refusal refuse_non_library(const File& file, const LoaderTraits& traits) {
  const char* says = traits.libc == Libc::musl         ? "Exec format error"
                     : file.has_size && file.size < 64 ? "file too short"
                                                       : "invalid ELF header";
  if (file.binary && !file.binary->fault.empty()) return {Cause::corrupt, file.binary->fault};
  if (file.damaged) return {Cause::corrupt, "it is damaged in the archive"};
  if (file.binary || file.size == 0 || file.size > 4096)
    return {Cause::corrupt, "it is not an ELF library", says};
  return {Cause::corrupt, fmt::format("it is not an ELF file, but {} bytes of something else", file.size),
          says, "installers turn a symbolic link into a text file; put the library itself in the wheel"};
}

std::optional<Refusal> refuse_header(const ElfFacts& elf, const LoaderTraits& traits, Use use) {
  const auto refuse = [](std::string reason, std::string says) {
    return Refusal{Cause::unloadable, std::move(reason), std::move(says)};
  };
  const ElfHeader& header = elf.header;
  const bool glibc = traits.libc == Libc::glibc;
  if (header.little_endian != traits.architecture->little_endian)
    return refuse("it has the wrong byte order", fmt::format("ELF file data encoding not {}-endian",
                                                             header.little_endian ? "big" : "little"));
  if (!suits_architecture(elf, *traits.architecture))
    return refuse("it is for " + elf.architecture_name(), "Exec format error");
  if (header.type != ET_DYN && header.type != ET_EXEC)
    return refuse("it is an object file, not a library", "only ET_DYN and ET_EXEC can be loaded");
  if (!elf.has_dynamic_section)
    return refuse("it has no dynamic section",
                  glibc ? "object file has no dynamic section" : "Exec format error");
  if (!glibc)
    return elf.has_hash_table ? std::nullopt
                              : std::optional(refuse("it has no symbol hash table, which crashes musl", ""));

  const bool arm_abi = header.machine == EM_ARM && header.os_abi == ELFOSABI_ARM_AEABI;
  if (header.os_abi != ELFOSABI_SYSV && header.os_abi != ELFOSABI_LINUX && !arm_abi)
    return refuse(fmt::format("its OS ABI is {}, not Linux", header.os_abi), "ELF file OS ABI invalid");
  const int newest_abi = header.os_abi != ELFOSABI_LINUX ? 0 : traits.version < Version{2, 28} ? 2 : 3;
  if (header.abi_version > newest_abi)
    return refuse(fmt::format("its ABI version is {}", header.abi_version), "ELF file ABI version invalid");
  if (!header.padding_is_zero)
    return refuse("the padding in its header is not zero", "nonzero padding in e_ident");
  if (!header.version_is_current)
    return refuse("its ELF version is not 1", "ELF file version does not match current one");
  if (header.type == ET_EXEC)
    return refuse("it is a program, not a library", "cannot dynamically load executable");
  if (elf.is_pie && traits.refuses_pie)
    return refuse("it is a position-independent program, which glibc 2.30 and later do not load as a library",
                  "cannot dynamically load position-independent executable");
  if (elf.no_dlopen && use == Use::dlopen)
    return refuse("it was linked with -z nodlopen", "shared object cannot be dlopen()ed");
  return std::nullopt;
}

std::optional<Refusal> refuse_relocations(const ElfFacts& elf, const LoaderTraits& traits) {
  constexpr auto unpack = "link without -z pack-relative-relocs and --pack-dyn-relocs";
  if (elf.unknown_relocation)
    return Refusal{Cause::unloadable, "it has a relocation of an unknown type",
                   fmt::format("unexpected reloc type {:#04x}", *elf.unknown_relocation)};
  if (traits.libc == Libc::musl && elf.uses_ifunc)
    return Refusal{Cause::unloadable, "it uses IFUNC, which musl lacks",
                   fmt::format("unsupported relocation type {}", traits.architecture->relocation.indirect),
                   "build it against musl"};
  if (!elf.has_relr || std::ranges::count(elf.version_needs, "GLIBC_ABI_DT_RELR", &VersionNeed::version) > 0)
    return std::nullopt;
  if (traits.libc == Libc::musl) {
    // musllinux_1_2 names no patch release, and its own build image is past 1.2.4.
    if (!traits.ignores_relr) return std::nullopt;
    return Refusal{Cause::unloadable,
                   "it has packed relocations (DT_RELR), which musl before 1.2.4 silently ignores", "",
                   unpack, traits.version.text() != "1.2"};
  }
  if (traits.demands_relr_marker && !elf.version_needs.empty() && contains(elf.needed, "libc.so.6"))
    return Refusal{Cause::unloadable,
                   "it has packed relocations (DT_RELR) without the marker that glibc 2.36 and later demand",
                   "DT_RELR without GLIBC_ABI_DT_RELR dependency", unpack};
  if (!traits.ignores_relr) return std::nullopt;
  return Refusal{Cause::unloadable,
                 "it has packed relocations (DT_RELR), which glibc before 2.36 silently ignores", "", unpack};
}

std::optional<Refusal> refuse_alignment(const ElfFacts& elf, const LoaderTraits& traits, Use use) {
  const std::uint64_t page = traits.page_size;
  const auto refuse = [&](const std::string& reason, const char* says) {
    return Refusal{
        Cause::page_alignment, reason, traits.libc == Libc::glibc && use != Use::run ? says : "",
        fmt::format("link with -Wl,-z,max-page-size={}, and patch only with patchelf 0.19 or later", page)};
  };
  const bool old_rules = traits.checks_segment_alignment && use != Use::run;
  for (const LoadSegment& segment : elf.segments) {
    const std::uint64_t shift = segment.address - segment.offset;
    if (shift % page != 0)
      return refuse(fmt::format("its segments cannot be mapped with {}K pages", page / 1024),
                    old_rules && segment.alignment % page != 0
                        ? "ELF load command alignment not page-aligned"
                        : "ELF load command address/offset not page-aligned");
    if (old_rules && segment.alignment % page != 0)
      return refuse(fmt::format("its segments are not aligned for {}K pages, which glibc before 2.35 refuses",
                                page / 1024),
                    "ELF load command alignment not page-aligned");
    if (old_rules && (shift & (segment.alignment - 1)) != 0)
      return refuse("a segment breaks its own alignment, which glibc before 2.35 refuses",
                    "ELF load command address/offset not properly aligned");
  }
  return std::nullopt;
}

std::optional<Refusal> refuse_stack(const ElfFacts& elf, const LoaderTraits& traits) {
  const bool by_default =
      elf.stack == ElfFacts::Stack::unmarked && traits.architecture->stack_executable_by_default;
  if (!traits.refuses_executable_stack || (elf.stack != ElfFacts::Stack::executable && !by_default))
    return std::nullopt;
  return Refusal{Cause::executable_stack,
                 fmt::format("it {} an executable stack, which glibc 2.41 and later refuse",
                             by_default ? "has no PT_GNU_STACK, and so gets" : "asks for"),
                 "cannot enable executable stack as shared object requires: Invalid argument",
                 "link with -Wl,-z,noexecstack, or run `wheelaudit repair --clear-execstack`"};
}

std::optional<Refusal> refuse_isa_level(const ElfFacts& elf, const LoaderTraits& traits) {
  if (elf.isa_level <= traits.isa_level) return std::nullopt;
  return Refusal{Cause::isa_level, fmt::format("it needs an x86-64-v{} CPU", elf.isa_level),
                 traits.checks_isa_level ? "CPU ISA level is lower than required" : "",
                 "compile with -march=x86-64, and choose faster code at run time"};
}

// On a machine, the search has passed over such a library, so only an entry point comes here.
std::optional<Refusal> refuse_abi_note(const ElfFacts& elf, const Platform& platform) {
  if (!reads_abi_notes(platform.traits) || elf.kernel_needed.empty()) return std::nullopt;
  constexpr auto says = "cannot open shared object file: No such file or directory";
  constexpr auto help =
      "build it for older kernels, or remove the note with `strip --remove-section=.note.ABI-tag`";
  if (elf.is_for_other_kernel)
    return Refusal{Cause::unloadable,
                   "its ABI note names another system than Linux, which glibc before 2.36 refuses", says,
                   help};
  const std::optional<ShippedKernel> kernel = platform.kind == Platform::Kind::machine
                                                  ? ShippedKernel{platform.name, platform.traits.kernel, true}
                                                  : oldest_kernel(platform);
  if (!kernel || kernel->version.empty() || elf.kernel_needed <= kernel->version) return std::nullopt;
  return Refusal{
      Cause::unloadable,
      fmt::format("its ABI note asks for Linux {}, and {} {} {}", elf.kernel_needed.text(), kernel->system,
                  kernel->is_the_only_one ? "has" : "comes with", kernel->version.text()),
      says, help, kernel->is_the_only_one};
}

}  // namespace

bool suits_architecture(const ElfFacts& elf, const Architecture& architecture) {
  const std::uint32_t flags = elf.header.flags;
  if (elf.architecture != &architecture) return false;
  if (architecture.name == "armv7l")
    return (flags & arm_eabi_mask) != arm_eabi_5 || (flags & arm_soft_float) == 0;
  if (architecture.name == "ppc64le") return (flags & ppc64_abi_mask) == 0 || (flags & ppc64_abi_mask) == 2;
  return architecture.name != "riscv64" || (flags & riscv_float_abi_mask) == riscv_double_float_abi;
}

std::string why_skipped(const File& file, const LoaderTraits& traits) {
  if (traits.libc == Libc::musl || file.origin == File::Origin::promise) return "";
  if (!file.binary || file.binary->format != Binary::Format::elf) return "";
  const ElfFacts& elf = *partial_elf_of(*file.binary);
  const Architecture& wanted = *traits.architecture;
  if (elf.header.machine == 0 && !file.binary->fault.empty()) return "";
  if (elf.header.is_64_bit != wanted.is_64_bit)
    return fmt::format("it is {}-bit", elf.header.is_64_bit ? 64 : 32);
  if (elf.header.little_endian != wanted.little_endian && !traits.skips_other_byte_order) return "";
  if (elf.architecture != &wanted) return "it is for " + elf.architecture_name();
  if (!suits_architecture(elf, wanted)) return "it is for another ABI of this CPU";
  if (!traits.kernel.empty() && elf.is_for_other_kernel) return "its ABI note names another system";
  return !traits.kernel.empty() && elf.kernel_needed > traits.kernel
             ? "it needs Linux " + elf.kernel_needed.text()
             : "";
}

bool can_be_mapped(const File& file, const LoaderTraits& traits, Use use) {
  return file.origin == File::Origin::promise ||
         (elf_of(file) != nullptr && !refuse_header(*elf_of(file), traits, use));
}

std::vector<Refusal> refusals_for(const File& file, const Platform& platform, Use use) {
  const LoaderTraits& traits = platform.traits;
  if (file.origin == File::Origin::promise) return {};
  const ElfFacts* elf = elf_of(file);
  if (elf == nullptr) return {refuse_non_library(file, traits)};
  if (use != Use::run)
    if (auto refusal = refuse_header(*elf, traits, use)) return {std::move(*refusal)};
  // A static program relocates itself.
  const bool is_static = use == Use::run && elf->interpreter.empty();
  std::vector<Refusal> refusals;
  for (const auto& refusal :
       {is_static ? std::nullopt : refuse_relocations(*elf, traits), refuse_alignment(*elf, traits, use),
        use == Use::dlopen ? refuse_stack(*elf, traits) : std::nullopt, refuse_isa_level(*elf, traits),
        use != Use::run ? refuse_abi_note(*elf, platform) : std::nullopt,
        refuse_stray_call(*elf, traits, use),
        is_static ? std::nullopt : refuse_read_only_dynamic(*elf, traits, use)})
    if (refusal) refusals.push_back(*refusal);
  return refusals;
}

void refuse_static_tls(Load& load, const LoaderTraits& traits) {
  constexpr auto help = "compile without -ftls-model=initial-exec";
  std::uint64_t used = 0;
  for (const int index : load.static_tls_owners) {
    Object& object = load.objects[static_cast<size_t>(index)];
    const ElfFacts& elf = *elf_of(*object.file);
    used += std::min<std::uint64_t>(elf.tls_size, UINT32_MAX);
    if (traits.libc == Libc::musl) {
      object.refusals.push_back({Cause::static_tls,
                                 "it uses initial-exec TLS, which musl does not allow under dlopen",
                                 "initial-exec TLS resolves to dynamic definition", help});
    } else if (used > static_tls_reserve || elf.tls_alignment > 64) {
      const std::string reason =
          used > static_tls_reserve
              ? fmt::format("it needs {} bytes of static TLS{}, and a process has {} to share", elf.tls_size,
                            used > elf.tls_size
                                ? fmt::format(" after {} for other libraries", used - elf.tls_size)
                                : "",
                            static_tls_reserve)
              : fmt::format("its static TLS is aligned to {} bytes, and the loader offers 64",
                            elf.tls_alignment);
      object.refusals.push_back({Cause::static_tls, reason, "cannot allocate memory in static TLS block",
                                 help, used > static_tls_most || elf.tls_alignment > 64});
      return;
    }
  }
}

}  // namespace wheelaudit
