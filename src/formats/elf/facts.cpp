#include "wheelaudit/formats/elf/facts.hpp"

#include <elf.h>

#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

SymbolRequest::SymbolRequest(std::string_view symbol, std::string_view wanted_version, Libc loader)
    : name(symbol), version(wanted_version), libc(loader) {
  for (const char c : name) gnu_hash = gnu_hash * 33 + static_cast<unsigned char>(c);
}

bool ElfFacts::is_native() const {
  return architecture != nullptr && (header.type == ET_DYN || header.type == ET_EXEC) && !is_debug_file;
}

bool ElfFacts::is_program() const {
  // Older linkers leave DF_1_PIE out. A library that can also be run, such as libc, has a SONAME.
  return header.type == ET_EXEC || is_pie ||
         (!interpreter.empty() && soname.empty() && module_entry_points.empty());
}

bool ElfFacts::can_share_process(const Slice& other) const {
  const auto* elf = dynamic_cast<const ElfFacts*>(&other);
  return elf != nullptr && elf->architecture == architecture &&
         (elf->libc() == libc() || elf->libc() == Libc::none || libc() == Libc::none);
}

bool ElfFacts::opens_libraries() const { return contains(imports, "dlopen", &Import::name); }

bool ElfFacts::imports_modules() const {
  return std::ranges::any_of(imports, may_import_modules, &Import::name);
}

std::vector<std::string_view> ElfFacts::python_imports() const {
  std::vector<std::string_view> names;
  for (const Import& import : imports)
    if (!import.weak && is_python_symbol(import.name)) names.emplace_back(import.name);
  return names;
}

bool ElfFacts::defines(std::string_view name) const {
  return exports && exports->defines(SymbolRequest(name)) == Answer::yes;
}

void ElfFacts::describe(BinaryReport& report) const {
  report.interpreter = interpreter;
  report.rpath = rpath;
  report.runpath = runpath;
  report.isa_level = isa_level;
}

Libc ElfFacts::libc() const {
  const auto named_by = [](std::string_view name) {
    if (name.starts_with("libc.musl-") || name.starts_with("ld-musl-") || name == "libc.so")
      return Libc::musl;
    if (name == "libc.so.6" || name.starts_with("ld-linux") || name.starts_with("ld64.so."))
      return Libc::glibc;
    return Libc::none;
  };
  for (const std::string& name : needed)
    if (named_by(name) != Libc::none) return named_by(name);
  for (const VersionNeed& need : version_needs)
    if (need.version.starts_with("GLIBC_") && !need.library.starts_with("libgcc_s")) return Libc::glibc;
  return named_by(base_name(interpreter));
}

Strings ElfFacts::linked_names() const {
  Strings names = needed;
  append(names, filters);
  append(names, auxiliary_filters);
  return names;
}

std::string ElfFacts::architecture_name() const {
  if (architecture != nullptr) return std::string(architecture->name);
  return fmt::format("{}-bit ELF machine {}", header.is_64_bit ? 64 : 32, header.machine);
}

Version highest_in_family(const Strings& versions, std::string_view family) {
  Version highest;
  for (const std::string& name : versions)
    if (const SymbolVersion version(name); version.family == family)
      highest = std::max(highest, version.number);
  return highest;
}

std::shared_ptr<const Binary> make_elf_binary(ElfFacts facts, std::string fault) {
  return std::make_shared<Binary>(
      Binary{.slices = {std::make_shared<ElfFacts>(std::move(facts))}, .fault = std::move(fault)});
}

bool exports_symbol(const File& file, const SymbolRequest& request) {
  return is_native_elf(file) && elf_of(file)->exports &&
         elf_of(file)->exports->defines(request) == Answer::yes;
}

}  // namespace wheelaudit::formats
