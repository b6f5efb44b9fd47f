#pragma once

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

// Pads the tab-separated cells of each line into columns.
Strings align_columns(const Strings& lines);

}  // namespace wheelaudit
