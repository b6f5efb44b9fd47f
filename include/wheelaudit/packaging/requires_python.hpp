// The Requires-Python field, which pip and uv each read with leniencies of their own.
#pragma once

#include "wheelaudit/base/version.hpp"

namespace wheelaudit::packaging {

// Before 0.14, uv mends some old forms, such as `>=3.6.*`. Every uv refuses a wheel with any other fault.
bool uv_reads_requires_python(std::string_view specifier);

// As pip checks it, which ignores a field that it cannot parse. A version such as 3.12 stands for any of
// its releases.
bool admits_python(std::string_view specifier, const Version& python);
// The first such release. Empty if there is none.
Version first_admitted_release(std::string_view specifier, const Version& python);

}  // namespace wheelaudit::packaging
