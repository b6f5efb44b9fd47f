// The one entry point: inputs go in, and results come out in order.
#pragma once

#include "wheelaudit/audit/ignore.hpp"
#include "wheelaudit/audit/siblings.hpp"
#include "wheelaudit/audit/target.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

struct AuditOptions {
  RunSettings settings;
  std::optional<Strings> library_path;
  Strings with;
  std::uint64_t upload_size_limit = RuleSettings().upload_size_limit;
  bool describe = true;  // fill in each result's binaries
};

class Ledger;

class Auditor {
 public:
  // `inputs` is the whole list, even for a shard. Throws Failure for a bad option.
  Auditor(AuditOptions options, std::vector<Input> inputs, ScanContext& context);

  // Audits the inputs whose index is `first`, `first + step` and so on, several at a time.
  void run(const std::function<void(Result)>& sink, size_t first = 0, size_t step = 1);
  // Audits a tree that is already read.
  Result audit(const Tree& tree, const std::string& path);

  const std::vector<Input>& inputs() const { return inputs_; }
  Strings target_names() const;

 private:
  struct Plat {
    PlatformTag tag;
    std::atomic<bool> applied = false;
  };

  Result audit_input(size_t index);
  void add_plat(const std::string& text);
  std::vector<const Target*> targets_for(InputKind kind) const;
  std::unique_ptr<Platform> platform_for(const PlatformTag& tag, const Needs& needs,
                                         bool with_library_path) const;
  void judge(const Subject& subject, Ledger& ledger, Result& result);

  AuditOptions options_;
  std::vector<Input> inputs_;
  ScanContext& context_;
  RuleSettings rule_settings_;
  std::vector<Ignore> ignores_;
  std::deque<Plat> plats_;
  std::vector<Target> targets_;
  std::optional<Target> default_host_;
  std::optional<SiblingIndex> siblings_;
  FileSystem disk_;
};

}  // namespace wheelaudit
