#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::repair {

constexpr std::string_view sbom_member = "sboms/auditwheel.cdx.json";

struct SystemPackage {
  std::string type;
  std::string name;
  std::string version;
};

// Asks dpkg, rpm and apk.
std::optional<SystemPackage> owner_of(const std::string& path);

struct BundledFile {
  std::string path;
  std::optional<SystemPackage> owner;
};

// A CycloneDX 1.4 document for the packages that own the bundled files. As with auditwheel, it is empty if
// none has an owner.
std::string make_sbom(const WheelName& wheel, const std::vector<BundledFile>& bundled_files);

}  // namespace wheelaudit::repair
