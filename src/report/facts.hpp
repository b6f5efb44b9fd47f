// What `show` prints, as lines.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

// Tags, the highest versions with the symbols behind them, and GPU code.
Strings fact_lines(const Result& result);
// The tree of libraries under each entry point. A library's own needs are shown the first time only.
Strings library_tree_lines(const Result& result);

}  // namespace wheelaudit::report
