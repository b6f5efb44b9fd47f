// What an audit says of one input. Every report format, `report` and `diff` work from this alone.
#pragma once

#include "wheelaudit/model/finding.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::inline model {

// `error` is for a path that could not be read, and `unknown` for a project that has nothing to read.
enum class Verdict : std::uint8_t { pass, fail, error, unknown };

// How a binary comes to be loaded, surest first.
enum class Reach : std::uint8_t { import, module, program, guarded, plugin };
// What an error needs.
enum class FailOn : std::uint8_t { promise, breakage };

enum class ImportOutcome : std::uint8_t { works, unknown, fails };

std::string_view name_of(ImportOutcome outcome);
std::string_view name_of(Impact impact);
std::string_view name_of(Reach reach);
std::string_view name_of(Severity severity);
std::string_view name_of(Verdict verdict);

// Where one needed library comes from.
struct LibraryReport {
  std::string name;
  std::string source;  // input, sibling, system, external, missing, unreachable or unknown
  std::string path;
  std::string via;
  Strings lost;  // other copies, later in the search
};

struct VersionReport {
  std::string library;
  std::string version;
  Strings symbols;
};

struct GpuTargetReport {
  std::string target;
  std::uint64_t containers = 0;
};

struct BinaryReport {
  std::string member;
  std::string architecture;
  std::string role;
  std::optional<Reach> reach;  // none where no loader was modelled
  std::string distribution;
  std::string soname;
  std::string interpreter;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  int isa_level = 0;
  Strings cpu_extensions;  // that its code uses with no test of the CPU
  Strings needed;
  Strings optional;
  std::vector<LibraryReport> libraries;
  std::vector<LibraryReport> opens;     // inferred to be opened by name
  std::vector<VersionReport> versions;  // the highest in each family that the system must supply
  std::optional<bool> loads;            // for an entry point, where the files settle it
  Strings load_order;
  std::vector<GpuTargetReport> gpu;
  std::uint64_t gpu_containers = 0;
  std::uint64_t gpu_link_inputs = 0;
  std::string gpu_unreadable;
};

struct DistributionReport {
  std::string name;
  std::string version;
  Verdict verdict = Verdict::pass;
};

// Whether a top-level module, or what --import names, can be imported.
struct ImportReport {
  std::string module;
  std::string target;
  ImportOutcome outcome = ImportOutcome::works;
  Strings causes;  // the keys of findings, which in a stack may be those of another result
};

// What `repair` would make of a wheel on this machine.
struct RepairForecast {
  std::string tag;  // empty if it would refuse
  Strings bundled;  // files of this machine
  std::string refusal;
};

struct Result {
  size_t count(Severity severity) const;
  Strings rules_with(Severity severity) const;
  // One for each of its tags.
  std::vector<PlatformTag> platform_tags() const;
  // A finding for which the target may fail, though it passes. Null if there is none.
  const FindingReport* unknown_on(const std::string& target) const;
  // It does not fail, but it was not read, or may fail on a target of which too little is known.
  bool is_unknown() const;

  std::uint64_t index = 0;
  std::string path;
  InputKind kind = InputKind::wheel;
  std::string name;
  std::string version;
  Strings tags;
  Verdict verdict = Verdict::pass;
  std::string error;  // why the path could not be read
  std::string symbol_tag;
  std::string lowest_tag;
  std::map<std::string, std::string> needs;
  std::string cpu_level;  // that its code needs; empty if none was read
  Strings cpu_extensions;
  Strings gpu;
  std::vector<std::pair<std::string, Verdict>> targets;
  std::vector<FindingReport> findings;
  std::uint64_t ignored = 0;
  Strings unaudited;  // what the audit did not cover
  std::vector<BinaryReport> binaries;
  std::vector<BinaryReport> outside_binaries;  // the libraries of siblings and of the target that get loaded
  std::vector<DistributionReport> distributions;
  std::vector<ImportReport> imports;
  std::uint64_t files_read = 0;
  std::uint64_t binaries_read = 0;
  std::optional<std::string> requires_python;  // of a wheel; results of the first release do not tell
  std::optional<RepairForecast> repair;
};

// What is known of a target. What is not is empty.
struct TargetReport {
  std::string name;
  std::string system;  // "Debian 12"
  std::string architecture;
  std::string libc;
  std::string libc_version;
  std::string python;
  std::string cpu_level;
  Strings gpus;
  std::string install_command;   // of its package manager
  bool knows_libraries = false;  // which it has, beyond those of the policy
  Strings stacks;                // with --stack, what the files were picked for: "Python 3.12 on x86_64"
};

struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
  std::uint64_t inputs = 0;  // in the whole list
  std::string digest;
};

// The settings of a run that its report shows.
struct RunSettings {
  bool operator==(const RunSettings&) const = default;

  bool strict = false;
  bool upload = false;
  Strings plat;
  Strings targets;
  std::string config;
  Strings gpu;
  std::string driver;
  std::string python_version;
  Strings exclude;
  Strings ignore;
  std::string fail_on;  // empty for the default
  Strings cpu;
  bool blame = false;
  bool stack = false;
  std::string baseline;
  Strings imports;
  Strings python_path;
};

// What a run finds of its own settings, rather than of one input.
struct Leftovers {
  Strings not_picked;      // the files that --stack passes over
  Strings stacks;          // what it picks for, if there is no target
  Strings stale_baseline;  // entries that match no finding
  Strings unused_ignores;
};

struct Summary {
  void add(const Result& result);
  int exit_status() const { return unreadable > 0 ? 2 : failed > 0 ? 1 : 0; }

  std::uint64_t inputs = 0;
  std::uint64_t wheels = 0;
  std::uint64_t sdists = 0;
  std::uint64_t failed = 0;
  std::uint64_t unreadable = 0;
  std::uint64_t errors = 0;
  std::uint64_t warnings = 0;
  std::uint64_t notes = 0;
  std::uint64_t ignored = 0;
  // Findings with one cause count once. A report fills these in.
  std::uint64_t error_causes = 0;
  std::uint64_t warning_causes = 0;
  std::uint64_t baselined_causes = 0;  // these are in neither of those
  std::uint64_t baselined = 0;
  std::uint64_t unknown = 0;  // inputs
  Leftovers leftovers;
};

}  // namespace wheelaudit::inline model
