// What the dynamic loader reads from an ELF file.
#pragma once

#include "wheelaudit/base/answer.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/model/result.hpp"

namespace wheelaudit::formats {

struct SymbolRequest {
  SymbolRequest(std::string_view symbol, std::string_view wanted_version = {}, Libc loader = Libc::glibc);

  std::string_view name;
  std::string_view version;  // empty for an unversioned reference
  Libc libc;
  std::uint32_t gnu_hash = 5381;  // DT_GNU_HASH uses Bernstein's hash: this, times 33 plus each byte
};

// The newest of `versions` in a family.
Version highest_in_family(const Strings& versions, std::string_view family);

// What a library defines: a real symbol table, a profile's list, or a policy's promise.
class Exports {
 public:
  explicit Exports(Strings versions = {}) : versions_(std::move(versions)) {}
  virtual ~Exports() = default;
  virtual Answer defines(const SymbolRequest& request) const = 0;
  virtual Answer defines_version(std::string_view version) const {
    return answer_of(contains(versions_, version));
  }
  // The newest version that it has in a family, such as GLIBCXX. Empty if none.
  virtual Version highest(std::string_view family) const { return highest_in_family(versions_, family); }
  // Each definition as NAME, NAME@@DEFAULT_VERSION or NAME@OTHER_VERSION, where they are known.
  virtual Strings list() const { return {}; }
  // The bare names, of a real table.
  virtual void for_each_name(const std::function<void(std::string_view)>& /*visit*/) const {}

 private:
  Strings versions_;
};

struct LoadSegment {
  std::uint64_t offset, address, size, alignment;
  bool writable = false;
  bool executable = false;
};

constexpr std::uint64_t smallest_page = 4096;
// Whether mapping `size` bytes at `start` also maps the page that holds `address`.
constexpr bool shares_page(std::uint64_t address, std::uint64_t start, std::uint64_t size,
                           std::uint64_t page) {
  return size > 0 && start / page <= address / page && address / page <= (start + size - 1) / page;
}

// An address that the loader would call, where there is no code.
struct StrayCall {
  enum class Source : std::uint8_t { init, fini, init_array, fini_array, entry_point };
  Source source;
  std::uint64_t address;
};

struct VersionNeed {
  std::string library;
  std::string version;
  bool weak = false;
};

struct Import {
  std::string name;
  int need = -1;  // index in version_needs
  bool weak = false;
  bool relocated = false;   // the loader looks up only the symbols that a relocation uses
  bool immediate = false;   // used by more than a call, so never bound lazily
  bool static_tls = false;  // reached with the initial-exec model
};

// e_flags, whose meaning each CPU's supplement to the ABI gives.
constexpr std::uint32_t arm_eabi_mask = 0xFF000000;  // the version of the ABI
constexpr std::uint32_t arm_eabi_5 = 0x05000000;
constexpr std::uint32_t arm_soft_float = 0x200;    // floats are passed in integer registers
constexpr std::uint32_t ppc64_abi_mask = 3;        // 1 has function descriptors, 2 has none, and 0 suits both
constexpr std::uint32_t riscv_float_abi_mask = 6;  // the widest float that is passed in a float register
constexpr std::uint32_t riscv_double_float_abi = 4;

struct ElfHeader {
  bool is_64_bit = true;
  bool little_endian = true;
  std::uint8_t os_abi = 0;
  std::uint8_t abi_version = 0;
  bool padding_is_zero = true;
  bool version_is_current = true;
  std::uint16_t type = 0;
  std::uint16_t machine = 0;
  std::uint32_t flags = 0;
};

struct ElfFacts final : Slice {
  enum class Stack : std::uint8_t { unmarked, not_executable, executable };

  // A program or library, for a CPU that has a policy, and not a split debug file.
  bool is_native() const override;
  bool is_program() const override;
  bool is_linkable() const override { return is_native() && has_dynamic_section; }
  bool can_share_process(const Slice& other) const override;
  bool opens_libraries() const override;
  bool imports_modules() const override;
  std::vector<std::string_view> python_imports() const override;
  bool defines(std::string_view name) const override;
  void describe(BinaryReport& report) const override;
  std::string architecture_name() const override;
  // Judged by the names of its interpreter, libraries and versions. `none` suits either libc.
  Libc libc() const;
  // Null for an import without a version.
  const VersionNeed* need_of(const Import& import) const {
    return import.need < 0 ? nullptr : &version_needs[static_cast<size_t>(import.need)];
  }
  // By its own request, or on some CPUs for want of PT_GNU_STACK.
  bool gets_executable_stack() const {
    return stack == Stack::executable ||
           (stack == Stack::unmarked && architecture->stack_executable_by_default);
  }
  // The libraries that it needs, and its filters of both kinds.
  Strings linked_names() const;
  // The path list that the loader uses: DT_RUNPATH voids DT_RPATH.
  const std::optional<std::string>& search_path() const { return runpath ? runpath : rpath; }

  ElfHeader header;
  const Architecture* architecture = nullptr;
  std::vector<LoadSegment> segments;
  std::string interpreter;
  Stack stack = Stack::not_executable;
  std::uint64_t tls_size = 0;
  std::uint64_t tls_alignment = 0;
  int isa_level = 0;  // x86-64-vN, if it declares that it needs one
  Version kernel_needed;
  Version android_level;             // the API level that it was built for, by its note
  bool is_for_other_kernel = false;  // by its ABI note
  bool names_interpreter = false;    // known even if the file is cut short before the name
  bool is_cut_in_segment = false;    // the file ends before a segment that would be mapped
  bool is_debug_file = false;

  bool has_dynamic_section = false;

  Strings filters;            // DT_FILTER: libraries that are asked for its symbols first
  Strings auxiliary_filters;  // DT_AUXILIARY: the same, but they may be absent
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  bool is_pie = false;              // DF_1_PIE: a position-independent program
  bool no_dlopen = false;           // DF_1_NOOPEN: it may be linked, but not opened later
  bool no_default_folders = false;  // DF_1_NODEFLIB: its libraries are not sought in the system's folders
  bool binds_now = false;           // DF_1_NOW: its functions are bound at once, and not at their first call
  bool has_relr = false;            // DT_RELR: packed relative relocations, which old loaders do not apply
  bool has_text_relocations = false;
  bool has_section_table = true;
  bool has_hash_table = true;
  bool has_old_hash_table = true;  // DT_HASH
  bool has_version_table = true;   // DT_VERSYM
  struct {
    std::uint64_t address = 0;
    bool marked_writable = true;
    std::optional<std::uint64_t> debug_entry;  // the address of DT_DEBUG, which the loader fills in
  } dynamic_section;
  std::vector<StrayCall> stray_calls;  // the first of each source

  std::vector<VersionNeed> version_needs;
  Strings version_definitions;
  std::vector<Import> imports;
  bool uses_own_static_tls = false;
  bool has_own_tls_descriptors = false;
  bool uses_ifunc = false;
  std::optional<std::uint32_t> unknown_relocation;

  std::shared_ptr<const Exports> exports;
};

// As far as the file could be read. Null for another format.
inline const ElfFacts* partial_elf_of(const Binary& binary) {
  const bool is_elf = binary.format == Binary::Format::elf && !binary.slices.empty();
  return is_elf ? static_cast<const ElfFacts*>(binary.slices[0].get()) : nullptr;
}

// Null unless it is an ELF file that was read to the end.
inline const ElfFacts* elf_of(const File& file) {
  return file.binary && file.binary->fault.empty() ? partial_elf_of(*file.binary) : nullptr;
}

inline bool is_native_elf(const File& file) {
  const ElfFacts* elf = elf_of(file);
  return elf != nullptr && elf->is_native();
}
std::shared_ptr<const Binary> make_elf_binary(ElfFacts facts, std::string fault = "");

// True only if the file is native and is known to define it.
bool exports_symbol(const File& file, const SymbolRequest& request);

}  // namespace wheelaudit::formats
