#pragma once

#include "wheelaudit/model/binary.hpp"

namespace wheelaudit {

// Code for a CPU, as opposed to GPU code, an archive, or a file that could not be read.
bool is_host_code(const Binary& binary);
// "an ELF file for aarch64".
std::string describe_format(const Binary& binary);

}  // namespace wheelaudit
