// A rule is a pure function from facts to findings, with the text that explains it. Loaders give it causes,
// and it finds the words.
#pragma once

#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/analysis/loader/dlopen_candidate.hpp"
#include "wheelaudit/install/selection.hpp"
#include "wheelaudit/install/stack.hpp"
#include "wheelaudit/pypi/description.hpp"
#include "wheelaudit/rules/needs.hpp"
#include "wheelaudit/rules/release.hpp"

namespace wheelaudit::rules {

struct RuleSettings {
  bool upload = false;
  std::uint64_t upload_size_limit = 100 * limits::mib;
  Strings exclude;
  std::vector<formats::GpuCard> gpus;
  Version gpu_driver;
  python::PythonInstallation python;  // of --python-version, if no target, --plat or stack takes it
  bool has_targets = false;
  bool blames_all = false;
  bool shows_notes = true;  // if not, a rule may leave one out, or its evidence
  pypi::DescriptionRenderer* renderer = nullptr;
};

// One input, whatever it is checked against.
struct InputContext {
  const Tree& tree;
  const analysis::Installation& installation;
  const RuleSettings& settings;
  // Those that it is part of. With targets, only a target's context has any.
  std::span<const install::Stack* const> stacks;
  bool is_installed_with_others = false;  // it is a wheel, whose imports are followed in its stacks
};

class SystemRules;

// One installation, loaded on one platform. Where one wheel of a stack is the input, the loads are the
// stack's.
struct PlatformContext : InputContext {
  enum class Against : std::uint8_t {
    own_tag,
    plat,
    target,
    nothing
  };  // with the last, it is only described

  const Needs& needs;
  const analysis::Platform& platform;
  const analysis::LoadGraph& graph;
  const analysis::Reachability& reach;
  const std::vector<analysis::DlopenCandidate>& openings;  // only on a target
  const SystemRules& system_rules;
  Against against;
};

// An environment's own CPython, or all that a wheel's tags allow.
std::vector<python::PythonInstallation> cpythons_of(const Tree& tree);
// Those of them that import the input on a platform, which may have only one.
std::vector<python::PythonInstallation> pythons_of(const PlatformContext& context);

// The parts of the shared rules that each system has to write for itself.
class SystemRules {
 public:
  // One system's check for a rule that several have.
  struct Check {
    std::string_view rule;
    void (*run)(const PlatformContext&, Findings&);
  };

  virtual ~SystemRules() = default;

  virtual std::vector<Check> checks() const = 0;

  // What the loader prints.
  virtual std::string not_found_message(const analysis::Platform& platform,
                                        const analysis::MissingLibrary& library,
                                        const File& requester) const = 0;
  // Empty if the file is simply not there.
  virtual std::string describe_outcome(const analysis::Platform& platform,
                                       const analysis::Attempt& attempt) const = 0;
  virtual std::string how_to_bundle(const analysis::Platform& platform) const = 0;
  // Better advice for an absent library of a well-known kind. Empty for the rest.
  virtual std::string advice_on(const analysis::MissingLibrary& /*library*/) const { return ""; }
  // How to make the search lead to the library's stand-in.
  virtual std::string how_to_reach(const analysis::MissingLibrary& library, const File& requester) const = 0;

  // The imports of a loaded binary that have names like CPython's. Empty if the loader has looked them up
  // in a real interpreter.
  virtual std::vector<std::string_view> left_to_python(const analysis::Load& load,
                                                       const analysis::LoadedObject& object) const = 0;
  virtual std::string undefined_message(const analysis::Platform& platform, const File& file,
                                        std::string_view symbol) const = 0;
};

struct Rule {
  // Anything but `freely` marks a rule whose errors mean that a file could not be read.
  enum class Ignoring : std::uint8_t { freely, by_member, never };
  struct Example {
    std::string_view fault;
    std::string_view fix;
  };

  std::string_view id;
  std::string_view summary;
  std::string_view severity;
  std::string_view explanation;
  Example example;
  // What someone who installs can do, unless the finding says. Without either, its help serves them too.
  std::string_view remedy;
  // In place of the help, for a library that the builder only copied into the wheel.
  std::string_view help_for_copy;
  // Of its errors and warnings, unless the check gives one. Without either, it is that of losing the member.
  std::optional<Impact> impact;
  // True if the platform is not hurt after all, so that only a promise is broken.
  bool (*spares)(const PlatformContext&, const Finding&) = nullptr;
  Ignoring ignoring = Ignoring::freely;
  // In a table of targets, its error is the one to name, since nothing else would get the chance to fail.
  bool fails_first = false;
  // A few words for a cell of that table, from a finding's details. Without it, the id serves.
  std::string (*label)(const FindingReport&) = nullptr;

  // A rule has any of these. They run once, once for each system, and once for each platform.
  void (*check_input)(const InputContext&, Findings&) = nullptr;
  void (*check_needs)(const InputContext&, const Needs&, Findings&) = nullptr;
  void (*check_platform)(const PlatformContext&, Findings&) = nullptr;
  // For each platform too, but for each wheel of a stack by itself.
  void (*check_wheel)(const PlatformContext&, Findings&) = nullptr;
  // With --upload: for each sdist, and for the files of each project that has several.
  void (*check_sdist)(const scan::Sdist&, const RuleSettings&, Findings&) = nullptr;
  void (*check_release)(std::span<const ReleaseFile>, ReleaseFindings&) = nullptr;
  // For each project that gives no wheel to audit.
  void (*check_missing_wheel)(const install::MissingWheel&, Findings&) = nullptr;
};

constexpr std::string_view use_another_build = "use another release of the project";
constexpr std::string_view bundle_another_build = "this library was copied in, so bundle another build of it";

// Null if the tree has no file of the finding's member.
const File* member_of(const Tree& tree, const Finding& finding);
// Whether it takes loading to tell: the impact is that of losing the finding's member.
bool depends_on_member(const Rule& rule, const Finding& finding);

// Without a platform, a member is taken to be imported.
void assign_impact(const Rule& rule, const PlatformContext* context, Finding& finding);

}  // namespace wheelaudit::rules
