// The loaders' messages are those of glibc's elf/dl-load.c and its neighbours, and of musl's ldso/dynlink.c.

#include "systems/linux/loader/tls_reserve.hpp"
#include "systems/linux/rules/refusals.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"

namespace wheelaudit::systems {

namespace {

constexpr auto patch_again = "build it again, and patch it only with patchelf 0.19 or later";
constexpr auto unpack_relocations = "link without -z pack-relative-relocs and --pack-dyn-relocs";
constexpr auto drop_abi_note =
    "build it for older kernels, or remove the note with `strip --remove-section=.note.ABI-tag`";
constexpr auto drop_initial_exec = "compile without -ftls-model=initial-exec";
constexpr auto not_found = "cannot open shared object file: No such file or directory";
constexpr auto no_static_tls = "cannot allocate memory in static TLS block";

RefusalText explain_non_library(const File& file, Libc libc) {
  constexpr std::uint64_t header_size = 64;
  constexpr std::uint64_t longest_link = 4096;
  const char* says = libc == Libc::musl                         ? "Exec format error"
                     : file.has_size && file.size < header_size ? "file too short"
                                                                : "invalid ELF header";
  if (file.binary || file.size == 0 || file.size > longest_link)
    return {RefusalRule::corrupt, "not-elf", "it is not an ELF library", says};
  return {RefusalRule::corrupt, "not-elf",
          fmt::format("it is not an ELF file, but {} bytes of something else", file.size), says,
          "installers turn a symbolic link into a text file; put the library itself in the wheel"};
}

std::string describe_stray_call(const formats::StrayCall& call) {
  constexpr std::array names{"DT_INIT", "DT_FINI", "an entry of DT_INIT_ARRAY", "an entry of DT_FINI_ARRAY",
                             "its entry point"};
  const bool at_exit = call.source == formats::StrayCall::Source::fini ||
                       call.source == formats::StrayCall::Source::fini_array;
  return fmt::format("{} points at {:#x}, which is not code, so the process crashes as it {}",
                     names.at(static_cast<size_t>(call.source)), call.address,
                     at_exit ? "exits" : "loads the file");
}

std::string describe_new_kernel(const formats::ElfFacts& elf, const LinuxPlatform& platform) {
  const ShippedKernel kernel = oldest_kernel(platform).value();
  return fmt::format("its ABI note asks for Linux {}, and {} {} {}", elf.kernel_needed.text(), kernel.system,
                     kernel.is_the_only_one ? "has" : "comes with", kernel.version.text());
}

std::string describe_large_tls(std::uint64_t size, std::uint64_t used) {
  return fmt::format("it needs {} bytes of static TLS{}, and a process has {} to share", size,
                     used > size ? fmt::format(" after {} for other libraries", used - size) : "",
                     analysis::static_tls_reserve);
}

}  // namespace

RefusalText explain_refusal(const Refusal& refusal, const File& file, const LinuxPlatform& platform,
                            bool is_program) {
  using enum RefusalRule;
  const LoaderTraits& traits = platform.traits;
  const bool glibc = traits.libc == Libc::glibc;
  const formats::ElfFacts* elf = formats::elf_of(file);
  const std::uint64_t page = traits.page_size / 1024;
  // The kernel maps a program, and has no message of its own.
  const auto misaligned = [&](const std::string& reason, const char* says) {
    return RefusalText{
        page_alignment, "segments", reason, glibc && !is_program ? says : "",
        fmt::format("link with -Wl,-z,max-page-size={}, and patch only with patchelf 0.19 or later",
                    traits.page_size)};
  };
  switch (refusal.cause) {
    case Refusal::Cause::damaged:
      return {corrupt, "damaged", file.binary->fault};
    case Refusal::Cause::damaged_in_archive:
      return {corrupt, "damaged-in-archive", "it is damaged in the archive"};
    case Refusal::Cause::not_elf:
      break;
    case Refusal::Cause::stray_call:
      return {corrupt, "stray-call", describe_stray_call(*refusal.call), "", patch_again};
    case Refusal::Cause::dynamic_on_read_only_page:
      return {
          corrupt, "dynamic-on-read-only-page",
          "its dynamic section is on a page that ends up read-only, so the loader crashes as it writes there",
          "", patch_again};

    case Refusal::Cause::other_byte_order:
      return {
          unloadable, "other-byte-order", "it has the wrong byte order",
          fmt::format("ELF file data encoding not {}-endian", elf->header.little_endian ? "big" : "little")};
    case Refusal::Cause::other_cpu:
      return {unloadable, "other-cpu", "it is for " + elf->architecture_name(), "Exec format error"};
    case Refusal::Cause::object_file:
      return {unloadable, "object-file", "it is an object file, not a library",
              "only ET_DYN and ET_EXEC can be loaded"};
    case Refusal::Cause::no_dynamic_section:
      return {unloadable, "no-dynamic-section", "it has no dynamic section",
              glibc ? "object file has no dynamic section" : "Exec format error"};
    case Refusal::Cause::no_hash_table:
      return {unloadable, "no-hash-table", "it has no symbol hash table, which crashes musl"};
    case Refusal::Cause::other_os_abi:
      return {unloadable, "other-os-abi", fmt::format("its OS ABI is {}, not Linux", elf->header.os_abi),
              "ELF file OS ABI invalid"};
    case Refusal::Cause::newer_abi_version:
      return {unloadable, "newer-abi-version", fmt::format("its ABI version is {}", elf->header.abi_version),
              "ELF file ABI version invalid"};
    case Refusal::Cause::header_padding:
      return {unloadable, "header-padding", "the padding in its header is not zero",
              "nonzero padding in e_ident"};
    case Refusal::Cause::other_elf_version:
      return {unloadable, "other-elf-version", "its ELF version is not 1",
              "ELF file version does not match current one"};
    case Refusal::Cause::program:
      return {unloadable, "program", "it is a program, not a library", "cannot dynamically load executable"};
    case Refusal::Cause::position_independent_program:
      return {unloadable, "position-independent-program",
              "it is a position-independent program, which glibc 2.30 and later do not load as a library",
              "cannot dynamically load position-independent executable"};
    case Refusal::Cause::no_dlopen:
      return {unloadable, "no-dlopen", "it was linked with -z nodlopen",
              "shared object cannot be dlopen()ed"};

    case Refusal::Cause::unknown_relocation:
      return {unloadable, "unknown-relocation", "it has a relocation of an unknown type",
              fmt::format("unexpected reloc type {:#04x}", *elf->unknown_relocation)};
    case Refusal::Cause::ifunc:
      return {unloadable, "ifunc", "it uses IFUNC, which musl lacks",
              fmt::format("unsupported relocation type {}", traits.architecture->relocation.indirect),
              "build it against musl"};
    case Refusal::Cause::relr_ignored:
      return {unloadable, "relr-ignored",
              fmt::format("it has packed relocations (DT_RELR), which {} silently ignores",
                          glibc ? "glibc before 2.36" : "musl before 1.2.4"),
              "", unpack_relocations};
    case Refusal::Cause::relr_unmarked:
      return {unloadable, "relr-unmarked",
              "it has packed relocations (DT_RELR) without the marker that glibc 2.36 and later demand",
              "DT_RELR without GLIBC_ABI_DT_RELR dependency", unpack_relocations};
    case Refusal::Cause::dynamic_marked_read_only:
      return {unloadable, "dynamic-marked-read-only",
              "its dynamic section is read-only, which crashes glibc before 2.34", "",
              "link without -z rodynamic"};
    case Refusal::Cause::other_kernel:
      return {unloadable, "other-kernel",
              "its ABI note names another system than Linux, which glibc before 2.36 refuses", not_found,
              drop_abi_note};
    case Refusal::Cause::newer_kernel:
      return {unloadable, "newer-kernel", describe_new_kernel(*elf, platform), not_found, drop_abi_note};
    case Refusal::Cause::executable_stack:
      return {
          executable_stack, "executable-stack",
          fmt::format("it {} an executable stack, which glibc 2.41 and later refuse",
                      elf->stack == formats::ElfFacts::Stack::unmarked ? "has no PT_GNU_STACK, and so gets"
                                                                       : "asks for"),
          "cannot enable executable stack as shared object requires: Invalid argument",
          "link with -Wl,-z,noexecstack, or run `wheelaudit repair --clear-execstack`"};
    case Refusal::Cause::isa_level:
      return {isa_level,
              "isa-level",
              fmt::format("it needs an x86-64-v{} CPU", elf->isa_level),
              traits.checks_isa_level ? "CPU ISA level is lower than required" : "",
              "compile with -march=x86-64, and choose faster code at run time",
              "",
              {std::to_string(elf->isa_level)}};

    case Refusal::Cause::segment_shifted:
    case Refusal::Cause::segment_shifted_and_underaligned:
      return misaligned(fmt::format("its segments cannot be mapped with {}K pages", page),
                        refusal.cause == Refusal::Cause::segment_shifted
                            ? "ELF load command address/offset not page-aligned"
                            : "ELF load command alignment not page-aligned");
    case Refusal::Cause::segment_underaligned:
      return misaligned(
          fmt::format("its segments are not aligned for {}K pages, which glibc before 2.35 refuses", page),
          "ELF load command alignment not page-aligned");
    case Refusal::Cause::segment_breaks_own_alignment:
      return misaligned("a segment breaks its own alignment, which glibc before 2.35 refuses",
                        "ELF load command address/offset not properly aligned");
    case Refusal::Cause::dynamic_covered_by_large_page:
      return {
          page_alignment, "dynamic-covered-by-large-page",
          fmt::format(
              "with {}K pages, a read-only segment covers its dynamic section, and the loader crashes", page),
          "", patch_again};

    case Refusal::Cause::tls_unsupported:
      return {static_tls, "tls-unsupported",
              "it uses initial-exec TLS, which musl does not allow under dlopen",
              "initial-exec TLS resolves to dynamic definition", drop_initial_exec};
    case Refusal::Cause::tls_too_large:
      return {static_tls, "tls-too-large", describe_large_tls(elf->tls_size, refusal.tls_used), no_static_tls,
              drop_initial_exec};
    case Refusal::Cause::tls_overaligned:
      return {static_tls,
              "tls-overaligned",
              fmt::format("its static TLS is aligned to {} bytes, and the loader offers {}",
                          elf->tls_alignment, static_tls_alignment),
              no_static_tls,
              drop_initial_exec,
              "put the library in LD_PRELOAD; a larger reserve does not help"};
  }
  return explain_non_library(file, traits.libc);
}

}  // namespace wheelaudit::systems
