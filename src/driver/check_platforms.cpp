#include "driver/check_platforms.hpp"

#include "driver/describe.hpp"
#include "driver/loaded_tree.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"

namespace wheelaudit::driver {

namespace {

using Against = rules::PlatformContext::Against;

// Findings about the input itself. What some of them break depends on the platform, so those wait for one.
class InputFindings {
 public:
  InputFindings(PendingFindings pending, Findings& ready, Stopwatch& watch)
      : pending_(std::move(pending)), ready_(ready), watch_(watch) {}

  void add(const Findings& findings) { append(unsorted_, findings); }

  // Each target gives them an impact of its own, and gets them. Without any, the first tag does, or else
  // none.
  Findings assign_impact(const rules::PlatformContext* context) {
    sort_out();
    const bool is_first = !std::exchange(have_impact_, true);
    if (context != nullptr && context->against == Against::target) return with_impact(waiting_, context);
    if (is_first) append(ready_, with_impact(waiting_, context));
    return {};
  }

 private:
  void sort_out() {
    Findings findings = pending_.valid() ? std::exchange(pending_, {}).get() : Findings();
    watch_.restart();  // those rules timed themselves
    append(findings, std::exchange(unsorted_, {}));
    for (Finding& finding : findings) {
      const rules::Rule& rule = *systems::rule_named(finding.rule);
      if (rules::depends_on_member(rule, finding))
        waiting_.push_back(std::move(finding));
      else
        rules::assign_impact(rule, nullptr, ready_.emplace_back(std::move(finding)));
    }
  }

  PendingFindings pending_;
  Findings& ready_;
  Stopwatch& watch_;
  Findings unsorted_;
  Findings waiting_;
  bool have_impact_ = false;
};

// Checks one input on the platforms of one system.
struct SystemCheck : PlatformCheck {
  void run() {
    describe_needs(needs, result);
    for (const Placement& placement : placements.all)
      if (placement.target != nullptr && &placement.target->system() == &system) check_target(placement);
    if (const Package* wheel = input.tree.wheel())
      for (const PlatformTag& tag : system.tags_to_check(wheel->name)) check_tag(tag, Against::own_tag);
    for (const auto& plat : setup.plats)
      if (&plat->system() == &system) check_plat(*plat);
    if (!needs.platform || !wants_loads()) return;
    const auto entry_points = analysis::find_entry_points(input.tree, *needs.platform);
    describe(
        input.installation, *needs.platform,
        *load_tree(system, input.installation, *needs.platform, entry_points, needs, input.settings.exclude)
             .reach);
  }

  void check_target(const Placement& placement) {
    const auto& [target, installation, stacks] = placement;
    // A pure wheel has no CPU of its own, but its stack has.
    std::vector<PlatformTag> tags = needs.tags;
    if (tags.empty() && !stacks.empty() && !stacks[0]->environment.platform_tags.empty())
      tags = {PlatformTag::parse(stacks[0]->environment.platform_tags[0])};
    const rules::InputContext there{input.tree, *installation, input.settings, stacks};
    checked.findings.on_targets.emplace_back(
        target->name(), check_variants(there, *target->platform_for(tags, setup.disk), Against::target));
  }

  void check_plat(const systems::Plat& plat) {
    for (const PlatformTag& own : needs.tags) {
      const std::optional<PlatformTag> tag = plat.in_place_of(own);
      if (!tag) continue;
      add_unique(checked.plats_applied, &plat);
      check_tag(*tag, Against::plat);
    }
  }

  void check_tag(const PlatformTag& tag, Against against) {
    checked.findings.on_tags.push_back(
        check_variants(input, *system.platform_of(tag, needs, criteria.platform), against));
  }

  Findings check_variants(const rules::InputContext& there, const analysis::Platform& platform,
                          Against against) {
    Findings findings = check(there, platform, against);
    for (const auto& variant : platform.variants(input.tree))
      add_findings_of_variant(findings, check(there, *variant, against), variant->condition);
    return findings;
  }

  analysis::NativeEntryPoints entry_points_on(const analysis::Platform& platform, Against against) const {
    if (!needs.tags.empty()) return analysis::find_entry_points(input.tree, platform);
    if (against != Against::target || !needs.platform) return {};
    return analysis::find_used_entry_points(input.tree, platform);
  }

  Findings check(const rules::InputContext& there, const analysis::Platform& platform, Against against) {
    const LoadedTree loaded = load_tree(system, there.installation, platform,
                                        entry_points_on(platform, against), needs, there.settings.exclude);
    const analysis::Reachability& reach = *loaded.reach;
    std::vector<analysis::DlopenCandidate> openings;
    if (against == Against::target)
      openings = system.find_dlopen_candidates(there.installation, platform, reach.graph());
    watch.lap("load");
    const rules::PlatformContext context{there, needs,    platform,       reach.graph(),
                                         reach, openings, system.rules(), against};
    Findings findings = platform.condition.empty() ? of_input.assign_impact(&context) : Findings();
    append(findings, with_impact(run_platform_rules(context), &context));
    watch.lap("rules");
    if (!reach.graph().loads.empty() && wants_loads()) describe(there.installation, platform, reach);
    return findings;
  }

  // A result shows the binaries as they are on the first platform where any of them loads.
  bool wants_loads() const {
    const auto has_reach = [](const BinaryReport& binary) { return binary.reach.has_value(); };
    return setup.options.describe && std::ranges::none_of(result.binaries, has_reach);
  }

  void describe(const analysis::Installation& installation, const analysis::Platform& platform,
                const analysis::Reachability& reach) {
    describe_loads({installation, needs, platform, reach,
                    system.find_dlopen_candidates(installation, platform, reach.graph())},
                   result);
    watch.lap("describe");
  }

  const systems::System& system;
  const rules::Needs& needs;
  InputFindings& of_input;
  Checked& checked;
  Result& result;
};

void check_system(const PlatformCheck& check, const systems::System& system, InputFindings& of_input,
                  Checked& checked, Result& result) try {
  const std::unique_ptr<const rules::Needs> needs =
      system.find_needs(check.input.installation, check.input.settings.exclude);
  of_input.add(run_rules(&rules::Rule::check_needs, check.input, *needs));
  check.watch.lap("needs");
  SystemCheck{check, system, *needs, of_input, checked, result}.run();
} catch (const LimitExceeded& error) {
  of_input.add({limit_finding(error.what())});
}

}  // namespace

PendingFindings check_input(const rules::InputContext& input, const Setup& setup) {
  return std::async(std::launch::deferred, [&] {
    Stopwatch watch(setup.options.timings);
    Findings findings = run_rules(&rules::Rule::check_input, input);
    watch.lap("input");
    return findings;
  });
}

// The rules of the input alone read Python, so a spare thread runs them while the binaries are loaded.
Checked check_platforms(const PlatformCheck& check, const PendingFindings& of_input, Result& result) {
  Checked checked{{.targets = check.placements.targets()}};
  InputFindings findings(of_input, checked.findings.of_input, check.watch);
  check.setup.context.pool.for_each(2, [&](size_t half) {
    if (half == 1) return of_input.wait();
    for (const systems::System* system : systems::all_systems())
      if (system->is_concerned_with(check.input.tree))
        check_system(check, *system, findings, checked, result);
  });
  findings.assign_impact(nullptr);
  return checked;
}

}  // namespace wheelaudit::driver
