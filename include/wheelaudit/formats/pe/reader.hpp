// Reads what the Windows loader reads from a PE file. image.hpp explains the format.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/pe/facts.hpp"

namespace wheelaudit::formats {

// A DLL goes by the `name` of its file, whatever it calls itself. Throws Malformed or LimitExceeded.
std::shared_ptr<PeFacts> read_pe(Source& file, std::string_view name);

}  // namespace wheelaudit::formats
