// macOS or iOS at one release, on one CPU.
#pragma once

#include "systems/common/platform.hpp"
#include "wheelaudit/formats/macho/facts.hpp"

namespace wheelaudit::systems {

// Recent systems keep their libraries in a cache and not as files, so any path in these folders is trusted.
bool is_apple_system_path(std::string_view path);
// The one that the app supplies (PEP 730).
constexpr std::string_view ios_python = "@rpath/Python.framework/Python";

class ApplePlatform final : public TagPlatform {
 public:
  explicit ApplePlatform(const PlatformTag& own_tag);

  std::vector<OsDemand> demands_of(const Slice& slice) const override;
  bool refuses(const Slice& slice) const override;
  std::string kind_of(const Binary& binary) const override;
  std::string summary() const override;

  const Version& sdk_of(const formats::MachOFacts& slice) const { return slice.build_for(system)->sdk; }
  // False for a framework that only a Mac has, on iOS.
  bool may_have(std::string_view system_path) const;

  formats::AppleSystem system;

 private:
  bool takes(const Slice& slice) const override;
};

}  // namespace wheelaudit::systems
