// A requirement is `NAME[EXTRAS] SPECIFIER ; MARKER` or `NAME[EXTRAS] @ URL ; MARKER`, where only the name
// must be there (the "Dependency specifiers" specification, once PEP 508).
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::packaging {

Requirement parse_requirement(std::string_view line);
// The Requires-Dist fields.
std::vector<Requirement> parse_requirements(const Headers& metadata);

// False for the few forms that pip takes and uv does not, such as `foo ()` and `foo===bar`.
bool uv_reads(const Requirement& requirement);

}  // namespace wheelaudit::packaging
