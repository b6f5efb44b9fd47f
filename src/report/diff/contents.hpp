// The part of a comparison that looks into two wheels. pairing.cpp decides which two.
#pragma once

#include "wheelaudit/report/diff/diff.hpp"

namespace wheelaudit::report {

// What the new wheel asks of a host and holds, beside the old one. `changes` are those of their tags.
Comparison compare_contents(const Result& old_wheel, const Result& new_wheel, std::vector<Change> changes);

}  // namespace wheelaudit::report
