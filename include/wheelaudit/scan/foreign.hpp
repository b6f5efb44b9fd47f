#pragma once

#include <optional>

#include "wheelaudit/bytes/byte_view.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

// The CPUs of a Mach-O or PE file, from its first bytes. Empty for anything else.
std::optional<Binary> read_foreign_binary(Bytes head);

}  // namespace wheelaudit
