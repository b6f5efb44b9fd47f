// A bundled library gets a name with a hash in it. The binaries that need it are patched to match, but Python
// that opens it with ctypes or cffi cannot be, and then finds it only where the system happens to have one.
#pragma once

#include "wheelaudit/python/code.hpp"

namespace wheelaudit::repair {

// `names` are those by which the bundled libraries were needed. Throws Failure if an import would fail for
// want of one, and gives a remark on each other line that opens one.
Strings check_opened_by_name(python::Code& code, const Strings& names);

}  // namespace wheelaudit::repair
