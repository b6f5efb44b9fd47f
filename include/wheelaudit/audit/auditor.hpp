// The one entry point: inputs go in, and results come out in order.
#pragma once

#include "wheelaudit/audit/baseline.hpp"
#include "wheelaudit/audit/ignore.hpp"
#include "wheelaudit/audit/judge.hpp"
#include "wheelaudit/audit/releases.hpp"
#include "wheelaudit/audit/stacks.hpp"
#include "wheelaudit/platform/file_system.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

struct AuditOptions {
  RunSettings settings;
  std::optional<Strings> library_path;
  Strings with;
  std::uint64_t upload_size_limit = RuleSettings().upload_size_limit;
  bool shows_notes = true;
  bool describe = true;  // fill in each result's binaries
  std::vector<Result> baseline;
};

class Auditor {
 public:
  // `inputs` is the whole list, even for a shard. Throws Failure for a bad option.
  Auditor(AuditOptions options, std::vector<Input> inputs, ScanContext& context);

  // Audits the inputs whose index is `first`, `first + step` and so on, several at a time.
  void run(const std::function<void(Result)>& sink, size_t first = 0, size_t step = 1);
  // Audits a tree that is already read.
  Result audit(const Tree& tree, const std::string& path);

  // With --stack, only those that are picked.
  const std::vector<Input>& inputs() const { return inputs_; }
  Strings target_names() const;
  // The targets, and this machine if an environment is judged against it.
  std::vector<TargetReport> describe_targets() const;
  // Call after the run.
  Leftovers leftovers() const;

 private:
  struct GivenPlat {
    std::unique_ptr<const Plat> plat;
    std::atomic<bool> applied = false;
  };

  void open_targets(bool has_wheels, bool has_others);
  void pick_stacks(const std::vector<Input>& spare);
  Result audit_input(size_t index);
  Result audit_in_stacks(const Tree& tree, const Input& input);
  Result conclude(std::span<const Company> companies, const Criteria& criteria, const std::string& path);
  Result settle(Result result, const std::string& path);
  FailOn fail_on(InputKind kind) const;
  Criteria criteria_for(InputKind kind) const;

  AuditOptions options_;
  std::vector<Input> inputs_;
  ScanContext& context_;
  DescriptionRenderer renderer_;
  RuleSettings rule_settings_;
  std::vector<Ignore> ignores_;
  PythonInstallation python_;
  std::vector<Cpu> cpus_;
  std::deque<GivenPlat> plats_;
  std::vector<std::unique_ptr<const Target>> targets_;
  std::unique_ptr<const Target> default_host_;  // for all but wheels, if there is no target and no --plat
  std::optional<SiblingIndex> siblings_;
  FileSystem disk_;
  std::optional<Stacks> stacks_;
  std::optional<Releases> releases_;
  Strings not_picked_;
  Baseline baseline_;
  std::mutex mutex_;
  std::set<std::string> used_ignores_;
};

}  // namespace wheelaudit
