// A verdict in a few words. Nothing here is escaped.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit {

// "3 wheels checked: 1 failed (2 errors, 1 warning)".
std::string summary_line(const Summary& summary);

// What a table shows for a target: "ok", or a few words on the cause.
std::string target_cell(const Result& result, const std::string& target, Verdict verdict);

}  // namespace wheelaudit
