#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::report {

// Pads the tab-separated cells of each line into columns.
Strings align_columns(const Strings& lines);

}  // namespace wheelaudit::report
