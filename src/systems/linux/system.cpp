#include "wheelaudit/systems/linux/system.hpp"

#include "systems/linux/loader/opened.hpp"
#include "systems/linux/platform/hwcaps.hpp"
#include "systems/linux/platform/opened_by_name.hpp"
#include "systems/linux/rules/shared_rules.hpp"
#include "systems/linux/tags.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"
#include "wheelaudit/systems/linux/needs.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"

namespace wheelaudit::systems {

namespace {

const Policy& newest_policy() {
  static const Policy newest = Policy::tables(Libc::glibc, "x86_64").back();
  return newest;
}

std::map<std::string, std::vector<const Distribution*>> distributions_by_tag() {
  std::map<std::string, std::vector<const Distribution*>> by_tag;
  for (const Distribution& each : distributions()) {
    by_tag["any"].push_back(&each);
    for (const std::string& tag :
         make_table_platform(analysis::Platform::Kind::distribution, each.name, each.as_policy())
             ->supported_tags())
      by_tag[tag].push_back(&each);
  }
  return by_tag;
}

class Linux final : public System {
 public:
  bool audits(const PlatformTag& tag) const override { return has_linux_policy(tag); }

  // A target can be asked about any input.
  bool is_concerned_with(const Tree& /*tree*/) const override { return true; }

  std::vector<PlatformTag> tags_to_check(const WheelName& wheel) const override {
    return strictest_tags(wheel);
  }

  std::unique_ptr<analysis::Platform> platform_of(const PlatformTag& tag, const rules::Needs& needs,
                                                  const PlatformOptions& options) const override {
    const std::optional<Policy> policy = Policy::of(tag);
    const Libc libc = dynamic_cast<const LinuxNeeds&>(needs).libc;
    auto platform = policy ? make_table_platform(analysis::Platform::Kind::tag, tag.policy_name(), *policy,
                                                 &options.disk, options.library_path)
                           : make_any_linux_platform(libc == Libc::none ? Libc::glibc : libc,
                                                     *find_architecture(tag.architecture));
    if (policy) platform->assume_python(options.python);
    platform->assume_cpu(options.cpus);
    return platform;
  }

  std::unique_ptr<const rules::Needs> find_needs(const analysis::Installation& installation,
                                                 const Strings& exclude) const override {
    return find_linux_needs(installation, exclude);
  }

  std::unique_ptr<analysis::Loader> loader(const analysis::Installation& installation,
                                           const analysis::Platform& platform) const override {
    return make_linux_loader(installation, dynamic_cast<const LinuxPlatform&>(platform));
  }

  std::vector<analysis::DlopenCandidate> find_dlopen_candidates(
      const analysis::Installation& installation, const analysis::Platform& platform,
      const analysis::LoadGraph& graph) const override {
    return resolve_openings(installation, dynamic_cast<const LinuxPlatform&>(platform),
                            dynamic_cast<const LinuxLoadGraph&>(graph));
  }

  const rules::SystemRules& rules() const override { return linux_rules(); }

  std::vector<analysis::OpenedLibrary> opened_by(const File& file, const Tree& tree) const override {
    return libraries_opened_by(file, tree);
  }

  bool promises(std::string_view library) const override {
    return newest_policy().library(library) != nullptr || is_loader_name(library, Libc::musl);
  }

  bool is_on_every_machine(std::string_view library) const override {
    const PromisedLibrary* promised = newest_policy().library(library);
    return (promised != nullptr && promised->is_libc) || is_loader_name(library, Libc::musl);
  }

  int cpu_level_implied_by(std::string_view member) const override { return level_of_folder(member); }

  Strings distributions_served(const Strings& platform_tags, const Strings& versions) const override {
    static const std::map<std::string, std::vector<const Distribution*>> by_tag = distributions_by_tag();
    std::vector<const Distribution*> installing;
    for (const std::string& tag : platform_tags)
      if (const auto* found = find_in(by_tag, tag)) append(installing, *found);
    std::ranges::sort(installing);
    Strings served;
    for (const Distribution* distribution : installing) {
      const auto lacks = [&](const std::string& version) {
        return distribution->limits.allows(version) == Answer::no;
      };
      if (std::ranges::none_of(versions, lacks)) add_unique(served, distribution->name);
    }
    return served;
  }
};

}  // namespace

const System& linux_system() {
  static const Linux system;
  return system;
}

}  // namespace wheelaudit::systems
