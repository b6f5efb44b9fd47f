#include "driver/check_platforms.hpp"

#include "driver/describe.hpp"
#include "driver/loaded_tree.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"

namespace wheelaudit::driver {

namespace {

using Against = rules::PlatformContext::Against;

bool has_reach(const BinaryReport& binary) { return binary.reach.has_value(); }

class PlatformChecker : PlatformCheck {
 public:
  PlatformChecker(const PlatformCheck& check, Result& result)
      : PlatformCheck(check), result_(result), checked_{{.targets = placements.targets()}} {}

  Checked run(Survey survey) {
    add_for_input(std::move(survey.findings));
    for (auto& [system, needs, findings] : survey.systems) try {
        add_for_input(std::move(findings));
        if (needs) check_system(*system, *needs);
      } catch (const LimitExceeded& error) {
        add_for_input({limit_finding(error.what())});
      }
    if (!have_impact_) append(checked_.findings.of_input, with_impact(std::move(waiting_), nullptr));
    return std::move(checked_);
  }

 private:
  // What some of them break depends on the platform, so they wait for one.
  void add_for_input(Findings findings) {
    Findings ready;
    for (Finding& finding : findings)
      (rules::depends_on_member(*systems::rule_named(finding.rule), finding) ? waiting_ : ready)
          .push_back(std::move(finding));
    append(checked_.findings.of_input, with_impact(std::move(ready), nullptr));
  }

  // Each target gives them an impact of its own. Without any, the first tag does.
  void add_waiting(const rules::PlatformContext& context, Findings& of_target) {
    if (context.against == Against::target)
      of_target = with_impact(waiting_, &context);
    else if (!have_impact_)
      append(checked_.findings.of_input, with_impact(waiting_, &context));
    have_impact_ = true;
  }

  void check_system(const systems::System& system, const rules::Needs& needs) {
    describe_needs(needs, result_);
    for (const Placement& placement : placements.all)
      if (placement.target != nullptr && &placement.target->system() == &system)
        check_target(placement, needs);
    const auto check_tag = [&](const PlatformTag& tag, Against against) {
      checked_.findings.on_tags.push_back(
          check_variants(system, needs, input, *system.platform_of(tag, needs, criteria.platform), against));
    };
    if (const Package* wheel = input.tree.wheel())
      for (const PlatformTag& tag : system.tags_to_check(wheel->name)) check_tag(tag, Against::own_tag);
    for (const auto& plat : setup.plats) {
      for (const PlatformTag& own : needs.tags) {
        const std::optional<PlatformTag> tag =
            &plat->system() == &system ? plat->in_place_of(own) : std::nullopt;
        if (!tag) continue;
        add_unique(checked_.plats_applied, plat.get());
        check_tag(*tag, Against::plat);
      }
    }
    if (const analysis::Platform* platform = needs.platform.get(); platform != nullptr && wants_loads())
      describe(system, needs, input, *platform,
               *load_tree(system, input.installation, *platform,
                          analysis::find_entry_points(input.tree, *platform), needs, input.settings.exclude)
                    .reach);
  }

  void check_target(const Placement& placement, const rules::Needs& needs) {
    const auto& [target, installation, stacks] = placement;
    // A pure wheel has no CPU of its own, but its stack has.
    std::vector<PlatformTag> tags = needs.tags;
    if (tags.empty() && !stacks.empty() && !stacks[0]->environment.platform_tags.empty())
      tags = {PlatformTag::parse(stacks[0]->environment.platform_tags[0])};
    Findings findings =
        check_variants(target->system(), needs, {input.tree, *installation, input.settings, stacks},
                       *target->platform_for(tags, setup.disk), Against::target);
    checked_.findings.on_targets.emplace_back(target->name(), std::move(findings));
  }

  Findings check_variants(const systems::System& system, const rules::Needs& needs,
                          const rules::InputContext& there, const analysis::Platform& platform,
                          Against against) {
    Findings findings = check_one(system, needs, there, platform, against);
    for (const auto& variant : platform.variants(input.tree))
      add_findings_of_variant(findings, check_one(system, needs, there, *variant, against),
                              variant->condition);
    return findings;
  }

  analysis::NativeEntryPoints entry_points_on(const analysis::Platform& platform, const rules::Needs& needs,
                                              Against against) const {
    if (!needs.tags.empty()) return analysis::find_entry_points(input.tree, platform);
    const bool may_be_used = against == Against::target && needs.platform;
    return may_be_used ? analysis::find_used_entry_points(input.tree, platform)
                       : analysis::NativeEntryPoints();
  }

  Findings check_one(const systems::System& system, const rules::Needs& needs,
                     const rules::InputContext& there, const analysis::Platform& platform, Against against) {
    const LoadedTree loaded =
        load_tree(system, there.installation, platform, entry_points_on(platform, needs, against), needs,
                  there.settings.exclude);
    const analysis::LoadGraph& graph = loaded.reach->graph();
    const auto openings = against == Against::target
                              ? system.find_dlopen_candidates(there.installation, platform, graph)
                              : std::vector<analysis::DlopenCandidate>();
    watch.lap("load");
    const rules::PlatformContext context{there,         needs,    platform,       graph,
                                         *loaded.reach, openings, system.rules(), against};
    Findings findings;
    if (platform.condition.empty()) add_waiting(context, findings);
    append(findings, with_impact(run_platform_rules(context), &context));
    watch.lap("rules");
    if (!graph.loads.empty() && wants_loads()) describe(system, needs, there, platform, *loaded.reach);
    return findings;
  }

  // A result shows the binaries as they are on the first platform where any of them loads.
  bool wants_loads() const {
    return setup.options.describe && std::ranges::none_of(result_.binaries, has_reach);
  }

  void describe(const systems::System& system, const rules::Needs& needs, const rules::InputContext& there,
                const analysis::Platform& platform, const analysis::Reachability& reach) {
    describe_loads({there.installation, needs, platform, reach,
                    system.find_dlopen_candidates(there.installation, platform, reach.graph())},
                   result_);
    watch.lap("describe");
  }

  Result& result_;
  Checked checked_;
  Findings waiting_;
  bool have_impact_ = false;
};

Survey::OfSystem survey_system(const systems::System& system, const rules::InputContext& input) try {
  std::unique_ptr<const rules::Needs> needs = system.find_needs(input.installation, input.settings.exclude);
  Findings findings = run_rules(&rules::Rule::check_needs, input, *needs);
  return {&system, std::move(needs), std::move(findings)};
} catch (const LimitExceeded& error) {
  return {&system, nullptr, {limit_finding(error.what())}};
}

}  // namespace

// The rules of the input alone read Python, so a spare thread runs them while the binaries are loaded.
Survey survey_input(const rules::InputContext& input, Pool& pool) {
  Survey survey;
  pool.for_each(2, [&](size_t half) {
    if (half == 1) survey.findings = run_rules(&rules::Rule::check_input, input);
    for (const systems::System* system : systems::all_systems())
      if (half == 0 && system->is_concerned_with(input.tree))
        survey.systems.push_back(survey_system(*system, input));
  });
  return survey;
}

Checked check_platforms(const PlatformCheck& check, Survey survey, Result& result) {
  return PlatformChecker(check, result).run(std::move(survey));
}

}  // namespace wheelaudit::driver
