// A system whose wheels are checked against their own tags, and nothing else. One that derives from these
// gives its platforms, its loader and its words.
#pragma once

#include "systems/common/loader.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit::systems {

class TagSystem : public System, public rules::SystemRules {
 public:
  bool is_concerned_with(const Tree& tree) const final;
  // For each CPU, the tag with the oldest release.
  std::vector<PlatformTag> tags_to_check(const WheelName& wheel) const final;
  std::unique_ptr<analysis::Platform> platform_of(const PlatformTag& tag, const rules::Needs& needs,
                                                  const PlatformOptions& options) const final;
  std::unique_ptr<const rules::Needs> find_needs(const analysis::Installation& installation,
                                                 const Strings& exclude) const final;
  std::unique_ptr<analysis::Loader> loader(const analysis::Installation& installation,
                                           const analysis::Platform& platform) const final;
  const rules::SystemRules& rules() const final { return *this; }
  bool is_on_every_machine(std::string_view library) const final { return promises(library); }

  // Those of checks.hpp that all of them have, and then its own.
  std::vector<Check> checks() const final;
  std::string describe_outcome(const analysis::Platform& platform,
                               const analysis::Attempt& attempt) const override;
  std::vector<std::string_view> left_to_python(const analysis::Load& load,
                                               const analysis::LoadedObject& object) const override;

  // These are known only of Linux.
  std::vector<analysis::DlopenCandidate> find_dlopen_candidates(
      const analysis::Installation& /*surroundings*/, const analysis::Platform& /*platform*/,
      const analysis::LoadGraph& /*graph*/) const final {
    return {};
  }

  std::vector<analysis::OpenedLibrary> opened_by(const File& /*file*/, const Tree& /*tree*/) const final {
    return {};
  }
  int cpu_level_implied_by(std::string_view /*member*/) const final { return 0; }
  Strings distributions_served(const Strings& /*platform_tags*/, const Strings& /*versions*/) const final {
    return {};
  }

 protected:
  // The tag has one CPU.
  virtual std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const = 0;
  virtual std::unique_ptr<PlainLoader> make_loader(const analysis::Installation& installation,
                                                   const TagPlatform& platform) const = 0;
  virtual analysis::LoaderConventions conventions_for(const Package& wheel) const = 0;
  virtual std::vector<Check> own_checks() const = 0;
  virtual Check cpu_check() const;
};

const System& android_system();
const System& apple_system();  // macOS and iOS
const System& pyodide_system();
const System& windows_system();

}  // namespace wheelaudit::systems
