#include "wheelaudit/rules/binary_kind.hpp"

namespace wheelaudit::rules {

bool is_host_code(const Binary& binary) {
  return binary.is_foreign() || (binary.format == Binary::Format::elf && binary.fault.empty());
}

std::set<std::string_view> members_past_limit(const Tree& tree) {
  std::set<std::string_view> members;
  for (const Problem& problem : tree.problems)
    if (problem.kind == Problem::Kind::limit) members.insert(problem.member);
  return members;
}

bool is_for_no_elf_system(const File& file) {
  return file.package != nullptr && !file.package->name.platforms.empty() &&
         !is_tagged_for(file, Binary::Format::elf);
}

std::string describe_format(const Binary& binary) {
  if (binary.format == Binary::Format::elf) return "an ELF file for " + binary.cpus()[0];
  if (binary.format == Binary::Format::web_assembly) return "a WebAssembly module";
  return fmt::format("a {} file for {}", binary.format == Binary::Format::pe ? "Windows" : "macOS",
                     listed(binary.cpus()));
}

}  // namespace wheelaudit::rules
