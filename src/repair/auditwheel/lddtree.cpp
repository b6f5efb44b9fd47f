// auditwheel prints its own Python objects, so some values are spelled as Python and pyelftools spell them.
#include <elf.h>

#include "repair/auditwheel/linked_libraries.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/repair/auditwheel/answers.hpp"

namespace wheelaudit::repair {

namespace {

std::string machine_name(std::uint16_t machine) {
  constexpr std::uint16_t riscv = 243;
  constexpr std::uint16_t loongarch = 258;
  static const std::map<std::uint16_t, std::string> names{
      {EM_386, "EM_386"},     {EM_X86_64, "EM_X86_64"}, {EM_ARM, "EM_ARM"},  {EM_AARCH64, "EM_AARCH64"},
      {EM_PPC64, "EM_PPC64"}, {EM_S390, "EM_S390"},     {riscv, "EM_RISCV"}, {loongarch, "EM_LOONGARCH"}};
  return value_or(names, machine, std::to_string(machine));
}

Json platform_of(const formats::ElfFacts& elf) {
  const auto as_enum = [](std::string_view name) { return fmt::format("<Architecture.{0}: '{0}'>", name); };
  return {
      {"_elf_osabi", elf.header.os_abi == ELFOSABI_SYSV ? "ELFOSABI_SYSV" : "ELFOSABI_LINUX"},
      {"_elf_class", elf.header.is_64_bit ? 64 : 32},
      {"_elf_little_endian", elf.header.little_endian},
      {"_elf_machine", machine_name(elf.header.machine)},
      {"_base_arch", as_enum(elf.architecture->name)},
      {"_ext_arch", text_or_null(elf.isa_level > 1 ? as_enum(fmt::format("x86_64_v{}", elf.isa_level)) : "")},
      {"_error_msg", nullptr}};
}

// Those that exist, with $ORIGIN filled in.
Strings folders_of(const std::optional<std::string>& search_path, const File& file) {
  Strings folders;
  for (std::string entry : split_any(search_path.value_or(""), ":")) {
    for (const char* token : {"${ORIGIN}", "$ORIGIN"})
      entry = replace_all(entry, token, parent_of(file.path));
    if (type_of(entry) == FileType::folder) add_unique(folders, normal_path(entry));
  }
  return folders;
}

Json library_entry(const std::string& name, const analysis::LoadedObject* library) {
  const formats::ElfFacts* elf = library != nullptr ? formats::elf_of(*library->file) : nullptr;
  return {{"soname", name},
          {"path", text_or_null(elf != nullptr ? normal_path(library->path) : "")},
          {"realpath", text_or_null(linked_path(library))},
          {"platform", elf != nullptr ? platform_of(*elf) : Json()},
          {"needed", elf != nullptr ? elf->needed : Strings()}};
}

}  // namespace

Json lddtree_as_auditwheel(const Tree& tree, const std::string& path, const BundleOptions& search) {
  const File& file = tree.files.front();
  if (!formats::is_native_elf(file))
    throw Failure(fmt::format("{}: {}", path,
                              file.binary && !file.binary->fault.empty()
                                  ? file.binary->fault
                                  : "not an ELF program or library for Linux"));
  const formats::ElfFacts& elf = *formats::elf_of(file);
  const LinkedLibraries linked(tree, search);
  JsonByName libraries;
  for (const auto& [name, library] : linked.of(file, [](const std::string&) { return false; }))
    libraries[valid_utf8(name)] = library_entry(name, library);
  return {{"interpreter", text_or_null(elf.interpreter)},
          {"libc", text_or_null(elf.libc() == Libc::glibc  ? "<Libc.GLIBC: 'glibc'>"
                                : elf.libc() == Libc::musl ? "<Libc.MUSL: 'musl'>"
                                                           : "")},
          {"path", path},
          {"realpath", path},
          {"platform", platform_of(elf)},
          {"needed", elf.needed},
          {"rpath", elf.runpath ? Strings() : folders_of(elf.rpath, file)},
          {"runpath", folders_of(elf.runpath, file)},
          {"libraries", libraries}};
}

}  // namespace wheelaudit::repair
