#include "wheelaudit/driver/runner.hpp"

#include "driver/in_order.hpp"
#include "driver/input_check.hpp"
#include "wheelaudit/report/redact.hpp"
#include "wheelaudit/scan/disk.hpp"

namespace wheelaudit::driver {

Runner::Runner(const Setup& setup, const Plan& plan, const Shard& shard) : setup_(setup), plan_(plan) {
  for (const Job& job : plan.jobs)
    if (job.index % shard.count == shard.index) jobs_.push_back(&job);
  Stopwatch watch(setup.options.timings);
  if (setup.options.cache) cache_.emplace(setup, plan, jobs_);
  if (plan.stacks && !(cache_ && cache_->has_all_of_stacks())) {
    stacks_.emplace(plan, setup);
    may_cache_stacks_ = cache_ && cache_->are_unchanged(*plan.stacks, *stacks_);
    watch.restart();
  }
  if (setup.options.settings.upload) {
    releases_.emplace(plan.inputs, setup.criteria_for(InputKind::wheel).rules, setup.context.pool);
    watch.lap("releases");
  }
}

Analysis Runner::run_passes(const Job& job) {
  if (!job.stacks.empty() && stacks_->tree_of(job.input)) return stacks_->take(job.input);
  Stopwatch watch(setup_.options.timings);

  // Each file is read once. From here on, the tree's facts do not change.
  std::shared_ptr<const Tree> tree(std::shared_ptr<void>(), job.tree);  // its owner outlives the job
  if (job.tree == nullptr)
    tree = job.input.kind == InputKind::wheel
               ? scan::scan_wheel(job.input, setup_.context)
               : scan::scan_disk(job.input.path, job.input.kind, setup_.context,
                                 setup_.options.settings.python_path);
  watch.lap("scan");

  // What will be installed beside it is known.
  InputCheck check(job, setup_, tree, plan_.siblings->siblings_of(*tree));
  watch.lap("install");

  // The binaries were loaded on each target and tag, and all rules have run. Each finding has its impact.
  check.check_by_itself();
  return check.finish();
}

Analysis Runner::analyze(const Job& job) {
  if (job.without_wheel != nullptr) return {*job.without_wheel};
  if (job.input.kind == InputKind::sdist && releases_) return {releases_->check_sdist(job.input)};
  const bool is_cached = cache_ && job.input.kind == InputKind::wheel;
  Stopwatch watch(is_cached ? setup_.options.timings : nullptr);
  std::optional<Analysis> kept = is_cached ? cache_->find(job) : std::nullopt;
  watch.lap("cache");
  if (kept) return std::move(*kept);
  Analysis analysis = run_passes(job);
  report::redact(analysis.result);
  if (is_cached && (job.stacks.empty() || may_cache_stacks_)) cache_->keep(job, analysis);
  return analysis;
}

Result Runner::run_or_throw(const Job& job) {
  Analysis analysis = analyze(job);
  Result& result = analysis.result;
  Stopwatch watch(setup_.options.timings);
  result.path = job.input.path;
  if (releases_) append(result.findings, releases_->findings_on(result.path));
  if (std::ranges::any_of(result.findings, &Flags::unchecked, &FindingReport::flags))
    result.unaudited.emplace_back("its description was not checked");
  const Criteria& criteria = setup_.criteria_for(result.kind);
  const VerdictPolicy policy{.ignores = setup_.ignores,
                             .strict = setup_.options.settings.strict,
                             .fail_on = criteria.fail_on,
                             .baseline = setup_.options.baseline.get(),
                             .for_installer = criteria.for_installer,
                             .is_of_installation = job.is_of_installation()};
  std::set<const Ignore*> used = apply_policy(policy, result);
  watch.lap("policy");
  const std::scoped_lock lock(mutex_);
  used_ignores_.merge(used);
  used_plats_.insert(analysis.plats_applied.begin(), analysis.plats_applied.end());
  return std::move(result);
}

Result Runner::run(const Job& job) {
  const scan::Input& input = job.input;
  Result result{.path = input.path, .kind = input.kind, .verdict = Verdict::error, .error = input.error};
  try {
    if (input.error.empty()) result = run_or_throw(job);
  } catch (const Failure& error) {
    result.error = error.what();
  } catch (const std::bad_alloc&) {
    result.error = input.path + ": " + out_of_memory();
  } catch (const std::exception& error) {
    result.error = fmt::format("{}: the audit broke off: {}", input.path, error.what());
  }
  if (result.targets.empty() && input.kind != InputKind::sdist)
    for (const std::string& target : setup_.target_names())
      result.targets.emplace_back(target, Verdict::error);
  result.index = job.index;
  report::redact(result);
  return result;
}

Leftovers Runner::run_all(const std::function<void(Result)>& sink) {
  bool has_read_all = jobs_.size() == plan_.jobs.size();
  const auto deliver = [&](Result result) {
    has_read_all = has_read_all && result.verdict != Verdict::error;
    sink(std::move(result));
  };
  run_in_order(jobs_, [this](const Job& job) { return run(job); }, setup_.context.pool, deliver);
  if (setup_.options.cache) setup_.options.cache->trim();
  for (const auto& plat : setup_.plats)
    if (has_read_all && !used_plats_.contains(plat.get())) throw plat->unused();

  Leftovers leftovers{.not_picked = plan_.not_picked};
  if (plan_.stacks) leftovers.stacks = plan_.stacks->titles_on(nullptr);
  if (setup_.options.baseline) leftovers.stale_baseline = setup_.options.baseline->stale_entries();
  for (const Ignore& ignore : setup_.ignores)
    if (!used_ignores_.contains(&ignore)) add_unique(leftovers.unused_ignores, ignore.text());
  return leftovers;
}

Result audit_tree(const RunSettings& settings, const Tree& tree, const std::string& path,
                  scan::ScanContext& context, bool describe) {
  const Setup setup({.settings = settings, .describe = describe}, {}, context);
  const Criteria& criteria = setup.criteria_for(tree.kind);
  const Plan plan = make_plan(setup, {});
  return Runner(setup, plan)
      .run_or_throw(
          {.input = {path, tree.kind}, .criteria = criteria, .targets = criteria.targets, .tree = &tree});
}

}  // namespace wheelaudit::driver
