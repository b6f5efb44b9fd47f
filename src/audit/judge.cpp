#include "wheelaudit/audit/judge.hpp"

#include "wheelaudit/audit/describe.hpp"
#include "wheelaudit/audit/merger.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/reach/entry_points.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

namespace {

Strings unaudited_parts(const Tree& tree) {
  Strings parts;
  if (tree.wheel() == nullptr || !tree.listed) return parts;
  for (const PlatformTag& tag : tree.wheel()->name.platform_tags()) {
    const auto audits_it = [&](const System* system) { return system->audits(tag); };
    if (tag.system == PlatformTag::System::any || std::ranges::any_of(all_systems(), audits_it)) continue;
    add_unique(parts, tag.system == PlatformTag::System::macos ? "its macOS libraries were not audited"
                      : tag.system == PlatformTag::System::windows
                          ? "its Windows libraries were not audited"
                          : fmt::format("its libraries for {} were not audited", tag.text));
  }
  return parts;
}

Result start_result(const Tree& tree, const Criteria& criteria) {
  Result result{.kind = tree.kind, .gpu = gpu_targets_of(tree), .unaudited = unaudited_parts(tree)};
  if (const Package* wheel = tree.wheel()) {
    result.name = wheel->name.project;
    result.version = wheel->name.version;
    result.tags = wheel->name.tags();
  }
  Strings unreadable;
  for (const Problem& problem : tree.problems)
    if (problem.kind == Problem::Kind::unreadable) unreadable.push_back(problem.message);
  result.error = listed(unreadable, 2);
  for (const Target* target : criteria.targets) result.targets.emplace_back(target->name(), Verdict::pass);
  if (tree.kind == InputKind::environment)
    for (const auto& package : tree.packages)
      result.distributions.push_back({package->name.project, package->name.version});
  return result;
}

template <class Check, class... Facts>
Findings run_rules(Check Rule::* check, const Facts&... facts) {
  Findings all;
  for (const Rule* rule : all_rules()) {
    if (rule->*check == nullptr) continue;
    Findings found;
    (rule->*check)(facts..., found);
    for (Finding& finding : found) all.emplace_back(std::move(finding)).rule = rule->id;
  }
  return all;
}

// In an environment, a finding belongs to the distribution that installed its member.
void name_distributions(const Tree& tree, Findings& findings) {
  for (Finding& finding : findings) {
    const File* file = tree.find(join_path(tree.root, finding.member));
    if (finding.distribution.empty() && file != nullptr && file->package != nullptr)
      finding.distribution = file->package->name.project;
  }
}

// Tries one input on the platforms of one system.
class SystemJudge {
 public:
  SystemJudge(const System& system, const Subject& subject, const Criteria& criteria, FindingMerger& merger,
              Judged& judged)
      : system_(system),
        subject_(subject),
        criteria_(criteria),
        merger_(merger),
        judged_(judged),
        needs_(system.find_needs(subject.surroundings, subject.settings.exclude)),
        described_(!criteria.describe) {}

  void run() {
    record_needs();
    merger_.add_for_input(run_rules(&Rule::check_needs, subject_, *needs_));
    for (const Target* target : criteria_.targets)
      if (&target->system() == &system_)
        merger_.add_for_target(try_all_variants(*target->platform_for(*needs_, criteria_.tag_options.disk),
                                                Trial::Against::target),
                               target->name());
    if (const Package* wheel = subject_.tree.wheel())
      for (const PlatformTag& tag : system_.tags_to_judge(wheel->name)) try_tag(tag, Trial::Against::own_tag);
    for (const Plat* plat : criteria_.plats)
      if (&plat->system() == &system_) try_plat(*plat);
    if (!described_ && needs_->platform)
      describe(*needs_->platform, *needs_->graph, supplies_on(*needs_->platform, *needs_->graph));
  }

 private:
  void record_needs() {
    if (!needs_->platform) return;
    Result& result = judged_.result;
    result.symbol_tag = needs_->symbol_tag;
    result.lowest_tag = needs_->lowest_tag;
    for (const auto& [family, version] : needs_->highest) result.needs[family] = version.text();
  }

  void try_plat(const Plat& plat) {
    for (const PlatformTag& own : needs_->tags) {
      const std::optional<PlatformTag> tag = plat.in_place_of(own);
      if (!tag) continue;
      add_unique(judged_.plats_applied, &plat);
      try_tag(*tag, Trial::Against::plat);
    }
  }

  void try_tag(const PlatformTag& tag, Trial::Against against) {
    merger_.add_for_tag(try_all_variants(*system_.platform_of(tag, *needs_, criteria_.tag_options), against));
  }

  Findings try_all_variants(const Platform& platform, Trial::Against against) {
    Findings findings = try_on(platform, against);
    for (const auto& variant : platform.variants(subject_.tree))
      add_findings_of_variant(findings, try_on(*variant, against), variant->condition);
    return findings;
  }

  Findings try_on(const Platform& platform, Trial::Against against) {
    const NativeEntryPoints entry_points =
        needs_->tags.empty() ? NativeEntryPoints() : find_entry_points(subject_.tree, platform);
    const std::unique_ptr<const LoadGraph> graph =
        system_.load(subject_.surroundings, platform, entry_points);
    const Supplies supplies = supplies_on(platform, *graph);
    const auto openings = against == Trial::Against::target
                              ? system_.find_openings(subject_.surroundings, platform, *graph)
                              : std::vector<Opening>();
    if (!described_ && !graph->loads.empty()) describe(platform, *graph, supplies);
    return run_rules(&Rule::check_platform, Trial{subject_, *needs_, platform, *graph, supplies, openings,
                                                  system_.rules(), against});
  }

  Supplies supplies_on(const Platform& platform, const LoadGraph& graph) const {
    return {subject_.surroundings, graph, {platform.kind, needs_->habits, subject_.settings.exclude}};
  }

  // A result shows the binaries as they are on the first platform where any of them loads.
  void describe(const Platform& platform, const LoadGraph& graph, const Supplies& supplies) {
    describe_loads({subject_.surroundings, *needs_, platform, graph, supplies,
                    system_.find_openings(subject_.surroundings, platform, graph)},
                   judged_.result);
    described_ = true;
  }

  const System& system_;
  const Subject& subject_;
  const Criteria& criteria_;
  FindingMerger& merger_;
  Judged& judged_;
  std::unique_ptr<const Needs> needs_;
  bool described_;
};

}  // namespace

Judged judge(const Surroundings& surroundings, const Criteria& criteria) {
  const Tree& tree = surroundings.tree();
  const Subject subject{tree, surroundings, criteria.rules};
  Judged judged{start_result(tree, criteria)};
  if (criteria.describe) judged.result.binaries = describe_binaries(tree);

  Strings targets;
  for (const Target* target : criteria.targets) targets.push_back(target->name());
  FindingMerger merger(std::move(targets), criteria.rules.upload || !criteria.plats.empty());
  merger.add_for_input(run_rules(&Rule::check_input, subject));
  for (const System* system : all_systems()) SystemJudge(*system, subject, criteria, merger, judged).run();
  judged.result.findings = merger.take_sorted();
  if (tree.kind == InputKind::environment) name_distributions(tree, judged.result.findings);
  return judged;
}

}  // namespace wheelaudit
