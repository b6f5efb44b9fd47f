// The JSON of `auditwheel show --json` and `auditwheel lddtree`, for scripts that read it. As there,
// libraries are sought on this machine, where `repair` would look.
#pragma once

#include "wheelaudit/base/json.hpp"
#include "wheelaudit/repair/plan.hpp"

namespace wheelaudit::repair {

struct ShowOptions {
  BundleOptions search;
  bool checks_isa = true;
  bool allows_pure = false;
};

// It has the key `error` for a wheel that is damaged, or has no Linux binaries.
Json show_as_auditwheel(const Tree& wheel, const ShowOptions& options);

// `tree` is of one ELF file, which the user calls `path`. Throws Failure.
Json lddtree_as_auditwheel(const Tree& tree, const std::string& path, const BundleOptions& search);

}  // namespace wheelaudit::repair
