// What the rules about machine code share.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// Adds an instruction and its function to the evidence and the details.
void cite_code(Finding& finding, const Slice& slice, const CodePlace& place, std::string_view remark);

// Calls `visit` once for each of the input's binaries that is loaded into Python, with the first load that
// has it.
void for_each_loaded_code(const PlatformContext& context,
                          const std::function<void(const analysis::Load&, const File&, const Slice&)>& visit);

}  // namespace wheelaudit::rules
