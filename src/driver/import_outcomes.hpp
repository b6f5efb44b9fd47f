// Whether each top-level import of a complete installation works, as its findings show.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::driver {

struct OwnedImport {
  const Package* owner;  // null for a script, and for a module that is absent
  ImportReport report;
  bool is_asked = false;
};

// The findings are those of all its distributions on that platform.
std::vector<OwnedImport> find_import_outcomes(const rules::PlatformContext& context,
                                              std::span<const Finding* const> findings);

// With --import, an error that stops none of those is a warning, unless something is damaged or will not
// install.
void narrow_to_asked(const Strings& asked, Findings& findings);

}  // namespace wheelaudit::driver
