// The one entry point: inputs go in, and results come out in order.
#pragma once

#include "wheelaudit/audit/audit_cache.hpp"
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
  std::vector<PinList> pins;    // each is a stack of its own, unless `settings.stack` joins all the inputs
  bool expects_wheels = false;  // for audit_on, though no input is one
  std::shared_ptr<Store> cache;
};

class Auditor {
 public:
  // `inputs` is the whole list, even for a shard. Throws Failure for a bad option.
  Auditor(AuditOptions options, std::vector<Input> inputs, ScanContext& context);

  // Audits the inputs whose index is `first`, `first + step` and so on, several at a time.
  void run(const std::function<void(Result)>& sink, size_t first = 0, size_t step = 1);
  // Audits a tree that is already read.
  Result audit(const Tree& tree, const std::string& path);

  // Audits a wheel that is none of the inputs, on some of the targets.
  Result audit_on(const Input& wheel, const std::vector<const Target*>& targets);

  Criteria criteria_for(InputKind kind) const;
  // With --stack, only those that are picked. What pins add comes last.
  const std::vector<Input>& inputs() const { return inputs_; }
  Strings target_names() const;
  // The targets, and this machine if an environment is judged against it.
  std::vector<TargetReport> describe_targets() const;
  // Call after the run.
  Leftovers leftovers() const;
  size_t results_from_cache() const { return cache_ ? cache_->results_found() : 0; }
  // `run` does this itself.
  void trim_cache();

 private:
  struct GivenPlat {
    std::unique_ptr<const Plat> plat;
    std::atomic<bool> applied = false;
  };

  void open_targets(bool has_wheels, bool has_others);
  void pick_stacks(const std::vector<Input>& spare, const Lister& lister);
  void collect_gaps();
  void read_stacks(Stacks& stacks, size_t first, size_t step);
  AuditCache::Case case_of(const Input& wheel, const Criteria& criteria);
  Result audit_input(const Input& input, const Criteria& criteria);
  Judged recall_or_judge(const Input& input, const Criteria& criteria);
  Judged judge_alone(const Tree& tree, const Siblings& siblings, const Criteria& criteria);
  Judged judge_in_stacks(const Tree& tree, const Input& input, Criteria criteria);
  Result conclude(Judged judged, const std::string& path);
  Result settle(Result result, const std::string& path);
  FailOn fail_on(InputKind kind) const;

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
  std::optional<AuditCache> cache_;
  std::optional<PinnedStacks> pinned_;
  std::optional<Stacks> stacks_;
  GapResults gaps_;
  std::optional<Releases> releases_;
  Strings not_picked_;
  Baseline baseline_;
  std::mutex mutex_;
  std::set<std::string> used_ignores_;
};

}  // namespace wheelaudit
