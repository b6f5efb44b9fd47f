// A system whose wheels are judged against their own tags, and nothing else. One that derives from these
// gives its platforms, its loader and its words.
#pragma once

#include "wheelaudit/systems/common/loader.hpp"
#include "wheelaudit/systems/system.hpp"

namespace wheelaudit {

class TagSystem : public System, public SystemRules {
 public:
  bool is_concerned_with(const Tree& tree) const final;
  // For each CPU, the tag with the oldest release.
  std::vector<PlatformTag> tags_to_judge(const WheelName& wheel) const final;
  std::unique_ptr<Platform> platform_of(const PlatformTag& tag, const Needs& needs,
                                        const PlatformOptions& options) const final;
  std::unique_ptr<const Needs> find_needs(const Surroundings& surroundings,
                                          const Strings& exclude) const final;
  std::unique_ptr<Loader> loader(const Surroundings& surroundings, const Platform& platform) const final;
  const SystemRules& rules() const final { return *this; }
  bool is_on_every_machine(std::string_view library) const final { return promises(library); }

  // Those of checks.hpp that all of them have, and then its own.
  std::vector<Check> checks() const final;
  std::string describe_outcome(const Platform& platform, const Attempt& attempt) const override;
  std::vector<std::string_view> left_to_python(const Load& load, const LoadedObject& object) const override;

  // These are known only of Linux.
  std::vector<Opening> find_openings(const Surroundings& /*surroundings*/, const Platform& /*platform*/,
                                     const LoadGraph& /*graph*/) const final {
    return {};
  }
  Residents find_residents(std::span<const Tenant> /*tenants*/) const final { return {}; }
  std::vector<OpenedLibrary> opened_by(const File& /*file*/, const Tree& /*tree*/) const final { return {}; }
  int cpu_level_implied_by(std::string_view /*member*/) const final { return 0; }
  Strings distributions_served(const Strings& /*platform_tags*/, const Strings& /*versions*/) const final {
    return {};
  }

 protected:
  // The tag has one CPU.
  virtual std::unique_ptr<TagPlatform> make_platform(const PlatformTag& tag) const = 0;
  virtual std::unique_ptr<PlainLoader> make_loader(const Surroundings& surroundings,
                                                   const TagPlatform& platform) const = 0;
  virtual LoaderHabits habits_for(const Package& wheel) const = 0;
  virtual std::vector<Check> own_checks() const = 0;
};

}  // namespace wheelaudit
