#include "driver/platform_check.hpp"

#include "driver/findings.hpp"
#include "driver/run_rules.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"

namespace wheelaudit::driver {

namespace {

analysis::NativeEntryPoints entry_points_of(const rules::InputContext& input, const rules::Needs& needs,
                                            const analysis::Platform& platform, Against against) {
  if (against == Against::nothing || (!needs.tags.empty() && !input.tree.is_complete()))
    return analysis::find_entry_points(input.tree, platform);
  if (!needs.platform || (needs.tags.empty() && against != Against::target)) return {};
  return analysis::find_used_entry_points(input.installation, platform);
}

// Of two faults in Python, the replay knows which comes first. Of a crash in a binary, it does not.
void doubt_what_python_says(Findings& findings) {
  std::set<std::string_view> stopped_by_binaries;
  for (const Finding& finding : findings)
    if (finding.python_says.text.empty() && finding.severity == Severity::error &&
        !finding.member.ends_with(".py"))
      stopped_by_binaries.insert(finding.stops.begin(), finding.stops.end());
  for (Finding& finding : findings)
    if (std::ranges::any_of(finding.stops,
                            [&](const std::string& name) { return stopped_by_binaries.contains(name); }))
      finding.python_says.is_certain = false;
}

}  // namespace

PlatformCheck::PlatformCheck(const systems::System& system, const rules::InputContext& input,
                             const rules::Needs& needs, std::shared_ptr<const analysis::Platform> platform,
                             Against against, analysis::Impacts impacts)
    : system_(system),
      platform_(std::move(platform)),
      loader_(system.loader(input.installation, *platform_)),
      reach_(input.installation, *platform_, *loader_, entry_points_of(input, needs, *platform_, against),
             {platform_->kind, needs.conventions, input.settings.exclude,
              analysis::markers_for(input.tree, platform_.get())},
             impacts),
      context_{input, needs, *platform_, reach_.graph(), reach_, openings_, system.rules(), against} {
  if (against == Against::target)
    openings_ = system.find_dlopen_candidates(input.installation, *platform_, reach_.graph());
}

Findings PlatformCheck::run_rules() const {
  Findings findings = with_impact(run_platform_rules(context_), &context_);
  for (std::unique_ptr<analysis::Platform>& variant : platform_->variants(context_.tree)) {
    const PlatformCheck there(system_, context_, context_.needs, std::move(variant), context_.against);
    add_findings_of_variant(findings, with_impact(run_platform_rules(there.context_), &there.context_),
                            there.platform_->condition);
  }
  doubt_what_python_says(findings);
  return findings;
}

const LoadsToDescribe& PlatformCheck::loads_to_describe() const {
  return to_describe_
             ? *to_describe_
             : to_describe_.emplace(context_, system_.find_dlopen_candidates(context_.installation,
                                                                             *platform_, reach_.graph()));
}

}  // namespace wheelaudit::driver
