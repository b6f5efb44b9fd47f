#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

// Code for a CPU, as opposed to GPU code, an archive, or a file that could not be read.
bool is_host_code(const Binary& binary);
// Whether it was left unread for a limit, which has a rule of its own.
bool is_past_limit(const Tree& tree, const File& file);
// Whether its wheel is only for systems that do not use ELF.
bool is_for_no_elf_system(const File& file);
// "an ELF file for aarch64".
std::string describe_format(const Binary& binary);

}  // namespace wheelaudit
