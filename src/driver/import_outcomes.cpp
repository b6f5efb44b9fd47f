#include "driver/import_outcomes.hpp"

#include "wheelaudit/report/key.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

bool stops_every_import(const Finding& finding) {
  return finding.impact == Impact::import && systems::rule_named(finding.rule)->fails_first;
}

// A warning tells of an import only if it says that the load may fail.
ImportOutcome outcome_by(const Finding& finding) {
  if ((finding.severity == Severity::error && !finding.flags.inferred) || finding.fails_by_design)
    return ImportOutcome::fails;
  const bool may_fail =
      finding.flags.unknown || !finding.loader_says.text.empty() || finding.severity == Severity::error;
  return may_fail && finding.severity != Severity::note ? ImportOutcome::unknown : ImportOutcome::works;
}

class OutcomeFinder {
 public:
  OutcomeFinder(const rules::PlatformContext& context, std::span<const Finding* const> findings)
      : context_(context) {
    for (const Finding* finding : findings) {
      if (outcome_by(*finding) == ImportOutcome::works) continue;
      if (stops_every_import(*finding)) of_all_.push_back(finding);
      for (const std::string& name : finding->stops) by_import_[name].push_back(finding);
      if (finding->impact != Impact::promise) by_member_[finding->member].push_back(finding);
    }
  }

  OwnedImport of(const analysis::Root& root) {
    const analysis::Loads* trouble = context_.reach.trouble_of(root);
    std::vector<const Finding*> causes = by_import_[root.name];
    append(causes, of_all_);
    if (root.kind == analysis::Root::Kind::incidental) append(causes, causes_for_helper(root, trouble));
    const bool is_unfollowed = root.module == nullptr && root.script == nullptr &&
                               !python::is_standard_module(before(root.name, "."));
    ImportReport report{
        root.name, context_.against == rules::PlatformContext::Against::target ? context_.platform.name : "",
        trouble != nullptr || is_unfollowed ? ImportOutcome::unknown : ImportOutcome::works};
    for (const Finding* cause : causes) report.outcome = std::max(report.outcome, outcome_by(*cause));
    for (const Finding* cause : causes)
      if (outcome_by(*cause) == report.outcome)
        report.causes.push_back(report::key_of(cause->rule, cause->cause, cause->member));
    sort_unique(report.causes);
    return {root.module != nullptr ? root.module->owner() : nullptr, std::move(report)};
  }

 private:
  // No finding names a private module as broken, unless users are meant to import it.
  std::vector<const Finding*> causes_for_helper(const analysis::Root& root, const analysis::Loads* failing) {
    std::vector<const Finding*> causes;
    for (const File* build : root.module->builds)
      std::ranges::copy_if(by_member_[build->member], std::back_inserter(causes),
                           [](const Finding* each) { return each->severity == Severity::error; });
    for (const analysis::Load* load : failing != nullptr ? *failing : analysis::Loads())
      for (const analysis::LoadedObject& object : load->added())
        append(causes, by_member_[object.file->member]);
    return causes;
  }

  const rules::PlatformContext& context_;
  std::vector<const Finding*> of_all_;
  std::unordered_map<std::string_view, std::vector<const Finding*>> by_import_;
  std::unordered_map<std::string_view, std::vector<const Finding*>> by_member_;
};

}  // namespace

std::vector<OwnedImport> find_import_outcomes(const rules::PlatformContext& context,
                                              std::span<const Finding* const> findings) {
  OutcomeFinder finder(context, findings);
  const analysis::TopRoots& tops = context.reach.tops();
  std::map<std::string_view, OwnedImport> by_name;
  for (const auto* roots : {&tops.packages, &tops.helpers, &tops.asked})
    for (const analysis::Root& root : *roots)
      by_name.insert_or_assign(root.name, finder.of(root)).first->second.is_asked = roots == &tops.asked;
  return transformed(by_name, [](const auto& named) { return named.second; });
}

void narrow_to_asked(const Strings& asked, Findings& findings) {
  for (Finding& finding : findings) {
    const bool is_damage =
        finding.flags.unread || systems::rule_named(finding.rule)->ignoring != rules::Rule::Ignoring::freely;
    const bool stops_one =
        stops_every_import(finding) ||
        std::ranges::any_of(asked, [&](const std::string& name) { return finding.stops.contains(name); });
    if (finding.severity == Severity::error && finding.impact != Impact::install && !is_damage && !stops_one)
      finding.severity = Severity::warning;
  }
}

}  // namespace wheelaudit::driver
