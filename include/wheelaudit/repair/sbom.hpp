#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit {

constexpr std::string_view sbom_member = "sboms/auditwheel.cdx.json";

// A CycloneDX 1.4 document for the system packages that own the bundled files. As with auditwheel, it is
// empty if dpkg, rpm or apk knows none of them.
std::string make_sbom(const WheelName& wheel, const Strings& bundled_files);

}  // namespace wheelaudit
