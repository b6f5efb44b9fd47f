#include "wheelaudit/driver/passes.hpp"

#include "driver/check_platforms.hpp"
#include "driver/describe.hpp"
#include "driver/findings.hpp"
#include "wheelaudit/scan/disk.hpp"

namespace wheelaudit::driver {

namespace {

std::shared_ptr<const Tree> scan_input(const Job& job, const Shared& shared) {
  if (job.tree != nullptr) return {std::shared_ptr<const Tree>(), job.tree};  // its owner outlives the job
  if (job.input.kind != InputKind::wheel)
    return scan::scan_disk(job.input.path, job.input.kind, shared.setup.context);
  const std::shared_ptr<const Tree> in_stack =
      job.stacks.empty() ? nullptr : shared.stacks->tree_of(job.input);
  return in_stack ? in_stack : scan::scan_wheel(job.input, shared.setup.context);
}

}  // namespace

Analysis run_passes(const Job& job, const Shared& shared) {
  const Setup& setup = shared.setup;
  Stopwatch watch(setup.options.timings);

  // Each file is read once. From here on, the tree's facts do not change.
  std::shared_ptr<const Tree> tree = scan_input(job, shared);
  watch.lap("scan");

  // What will be installed beside it is known, for each target.
  Placements placements = place(*tree, job, shared);
  watch.lap("install");

  // The rules that need no platform are ready to run, beside the next pass.
  const rules::InputContext input = placements.context(job.criteria.rules);
  const PendingFindings of_input = check_input(input, setup);

  // The binaries were loaded on each target and tag, and all rules have run. Each finding has its impact.
  Result result = describe_input(*tree, placements.targets(), setup.options.describe);
  Checked checked = check_platforms({setup, job.criteria, placements, input, watch}, of_input, result);

  // Each cause is told once, in its final words.
  result.findings =
      word_findings(merge_findings(std::move(checked.findings), job.criteria.fail_on), *tree, job.criteria);
  watch.lap("findings");
  return {std::move(result), std::move(checked.plats_applied), std::move(tree),
          std::move(placements.siblings)};
}

}  // namespace wheelaudit::driver
