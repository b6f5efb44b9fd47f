#include "systems/common/system.hpp"

#include "systems/common/checks.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

namespace {

struct TagNeeds final : rules::Needs {
  std::map<const File*, std::vector<VersionReport>> describe_versions() const override {
    std::map<const File*, std::vector<VersionReport>> reports;
    for (const auto& [file, demand] : demands)
      reports[file].push_back(
          {.version = fmt::format("{}_{}", tags[0].family(), demand.release.text()),
           .symbols = demand.cause == OsDemand::Cause::symbol ? Strings{demand.what} : Strings()});
    return reports;
  }

  // A universal wheel's later CPU counts only where it asks for more than its oldest release.
  void add_demands(const Tree& tree, const TagPlatform& of_cpu, bool is_first) {
    for (const File* file : tree.binaries) {
      const Slice* slice = of_cpu.slice_of(*file);
      if (slice == nullptr) continue;
      for (const OsDemand& demand : of_cpu.demands_of(*slice)) {
        if (demand.release.empty() || (!is_first && demand.release <= of_cpu.tag.release)) continue;
        if (OsDemand& known = demands[file]; demand.release > known.release) known = demand;
        Version& top = highest[std::string(of_cpu.tag.family())];
        top = std::max(top, demand.release);
      }
    }
  }

  std::map<const File*, OsDemand> demands;  // the highest of each
};

}  // namespace

bool TagSystem::is_concerned_with(const Tree& tree) const {
  return tree.tagged_like() != nullptr && !tags_to_check(tree.tagged_like()->name).empty();
}

std::vector<PlatformTag> TagSystem::tags_to_check(const WheelName& wheel) const {
  std::vector<PlatformTag> oldest;
  for (const PlatformTag& whole : wheel.platform_tags()) {
    if (!audits(whole)) continue;
    for (const PlatformTag& tag : whole.by_cpu()) {
      const auto same = std::ranges::find(oldest, tag.architecture, &PlatformTag::architecture);
      if (same == oldest.end())
        oldest.push_back(tag);
      else if (tag.release < same->release)
        *same = tag;
    }
  }
  return oldest;
}

std::unique_ptr<analysis::Platform> TagSystem::platform_of(const PlatformTag& tag,
                                                           const rules::Needs& /*needs*/,
                                                           const PlatformOptions& options) const {
  std::unique_ptr<TagPlatform> platform = make_platform(tag);
  platform->assume_python(options.python);
  platform->cpu = cpu_for(options.cpus, usual_spelling_of(platform->cpu_in_binaries));
  return platform;
}

std::unique_ptr<const rules::Needs> TagSystem::find_needs(const analysis::Installation& installation,
                                                          const Strings& /*exclude*/) const {
  const Tree& tree = installation.tree();
  auto needs = std::make_unique<TagNeeds>();
  needs->graph = std::make_unique<analysis::LoadGraph>();
  if (!is_concerned_with(tree)) return needs;
  needs->tags = tags_to_check(tree.tagged_like()->name);
  needs->conventions = conventions_for(*tree.tagged_like());
  for (const PlatformTag& tag : needs->tags) {
    std::unique_ptr<TagPlatform> platform = make_platform(tag);
    needs->add_demands(tree, *platform, !needs->platform);
    if (needs->platform) continue;
    const analysis::NativeEntryPoints entry_points = analysis::find_entry_points(tree, *platform);
    if (entry_points.empty()) continue;
    const std::unique_ptr<PlainLoader> loader = make_loader(installation, *platform);
    loader->skip_symbols();
    needs->graph = loader->graph_of(analysis::load_each(entry_points, *loader));
    needs->platform = std::move(platform);
  }
  return needs;
}

std::unique_ptr<analysis::Loader> TagSystem::loader(const analysis::Installation& installation,
                                                    const analysis::Platform& platform) const {
  return make_loader(installation, dynamic_cast<const TagPlatform&>(platform));
}

rules::SystemRules::Check TagSystem::cpu_check() const { return {"architecture-mismatch", check_cpus}; }

std::vector<rules::SystemRules::Check> TagSystem::checks() const {
  std::vector<Check> all{cpu_check(),
                         {"libpython-linked", check_absent_libpython},
                         {"os-version", check_os_versions},
                         {"symbol-undefined", check_bound_symbols}};
  append(all, own_checks());
  return all;
}

std::string TagSystem::describe_outcome(const analysis::Platform& platform,
                                        const analysis::Attempt& attempt) const {
  using enum analysis::Attempt::Outcome;
  if (attempt.outcome == ignored) return "not used on " + platform.name;
  return attempt.outcome == needs_working_directory ? "depends on the working directory"
         : attempt.outcome == varies_by_machine     ? "differs between machines"
                                                    : "";
}

std::vector<std::string_view> TagSystem::left_to_python(const analysis::Load& /*load*/,
                                                        const analysis::LoadedObject& object) const {
  return object.file->is_native() ? object.file->native()->python_imports() : std::vector<std::string_view>();
}

}  // namespace wheelaudit::systems
