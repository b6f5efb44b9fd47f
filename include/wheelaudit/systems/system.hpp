// All that the audit and `diff` ask of an operating system. Each folder beside this file implements it, and
// registry.cpp lists them.
#pragma once

#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/load.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/rules/needs.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

struct PlatformOptions {
  const analysis::FileSource& disk;
  Strings library_path;
  python::PythonInstallation python;  // from --python-version
  std::vector<Cpu> cpus;              // from --cpu
};

class System {
 public:
  virtual ~System() = default;

  // Whether it can check a wheel against the tag.
  virtual bool audits(const PlatformTag& tag) const = 0;
  // If not, it is asked nothing more about the input.
  virtual bool is_concerned_with(const Tree& tree) const = 0;
  // Those of a wheel's tags that it must be tried on. A tag that an older one covers is left out.
  virtual std::vector<PlatformTag> tags_to_check(const WheelName& wheel) const = 0;
  virtual std::unique_ptr<analysis::Platform> platform_of(const PlatformTag& tag, const rules::Needs& needs,
                                                          const PlatformOptions& options) const = 0;

  // It finds nothing in an input for another system.
  virtual std::unique_ptr<const rules::Needs> find_needs(const analysis::Installation& installation,
                                                         const Strings& exclude) const = 0;
  // The platform is one of its own.
  virtual std::unique_ptr<analysis::Loader> loader(const analysis::Installation& installation,
                                                   const analysis::Platform& platform) const = 0;
  virtual std::vector<analysis::DlopenCandidate> find_dlopen_candidates(
      const analysis::Installation& installation, const analysis::Platform& platform,
      const analysis::LoadGraph& graph) const = 0;

  virtual const rules::SystemRules& rules() const = 0;

  // For choosing siblings: what a file may open by name, and what no sibling has to supply.
  virtual std::vector<analysis::OpenedLibrary> opened_by(const File& file, const Tree& tree) const = 0;
  virtual bool promises(std::string_view library) const = 0;

  // For `diff`, which has only results. First, whether every machine has a library.
  virtual bool is_on_every_machine(std::string_view library) const = 0;
  // The x86-64 level that a CPU has if the loader picks this member at all.
  virtual int cpu_level_implied_by(std::string_view member) const = 0;
  // The named distributions where pip installs one of the tags, and which have all the versions.
  virtual Strings distributions_served(const Strings& platform_tags, const Strings& versions) const = 0;
};

struct TargetOptions {
  std::optional<Strings> library_path;
  python::PythonInstallation python;  // from --python-version
  bool find_python = true;            // worth the time only if there are wheels to check
  std::vector<Cpu> cpus;              // from --cpu
};

// What `--target` names.
class Target {
 public:
  virtual ~Target() = default;

  virtual const System& system() const = 0;
  virtual const std::string& name() const = 0;
  virtual TargetReport describe(const analysis::FileSource& disk) const = 0;
  // A target that names no CPU takes that of the input's tags.
  virtual std::shared_ptr<const analysis::Platform> platform_for(std::span<const PlatformTag> tags,
                                                                 const analysis::FileSource& disk) const = 0;

  // For the cache: all that is known of it beyond --cpu, --python-version and the files that are read on
  // demand.
  virtual std::string fingerprint() const = 0;
  // Those files. Null if it has none.
  virtual const analysis::FileSystem* live_files() const = 0;
};

// What `--plat` names: a tag, perhaps without its CPU.
class Plat {
 public:
  virtual ~Plat() = default;

  virtual const System& system() const = 0;
  // The whole tag to check against in place of one of an input's own. Empty if it does not apply to that.
  virtual std::optional<PlatformTag> in_place_of(const PlatformTag& own) const = 0;
  // What to throw if it applies to no input.
  virtual Failure unused() const = 0;
};

}  // namespace wheelaudit::systems
