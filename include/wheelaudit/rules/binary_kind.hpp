#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::rules {

// Code for a CPU, as opposed to GPU code, an archive, or a file that could not be read.
bool is_host_code(const Binary& binary);
// Those that were left unread for a limit, which has a rule of its own.
std::set<std::string_view> members_past_limit(const Tree& tree);
// Whether its wheel is only for systems that do not use ELF.
bool is_for_no_elf_system(const File& file);
// "an ELF file for aarch64".
std::string describe_format(const Binary& binary);

}  // namespace wheelaudit::rules
