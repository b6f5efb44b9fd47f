// Which binaries need more of the CPU than its baseline, when Python or a user loads them. A build that is
// picked for the CPU at hand, such as `_core_avx2` beside `_core`, may need what its name says.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

struct CpuDemand {
  const File* file;
  const Slice* code;
  Extensions extensions;
  analysis::Breakage breakage;
};

// In the order of the members.
std::vector<CpuDemand> find_cpu_demands(const Tree& tree, const analysis::Platform& platform,
                                        const analysis::Reachability& reach);

}  // namespace wheelaudit::rules
