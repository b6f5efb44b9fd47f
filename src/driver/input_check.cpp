#include "driver/input_check.hpp"

#include "driver/run_rules.hpp"

namespace wheelaudit::driver {

bool is_laid_out(const Tree& wheel, const Stacks::Planned& stack) {
  return wheel.listed && stack.picks.at(normal_project_name(wheel.wheel()->name.project)).is_installable;
}

InputCheck::InputCheck(const Job& job, const Setup& setup, std::shared_ptr<const Tree> tree,
                       ChosenSiblings siblings, std::span<const Stacks::Planned* const> stacks)
    : job_(job),
      setup_(setup),
      analysis_{.tree = std::move(tree), .siblings = std::move(siblings)},
      tree_(*analysis_.tree),
      installation_(tree_, setup.disk, analysis_.siblings, &setup.context.pool,
                    tree_.is_complete() ? setup.asked : analysis::AskedImports()),
      planned_(stacks),
      input_{tree_, installation_, job.criteria.rules},
      watch_(setup.options.timings) {
  if (tree_.is_complete()) stacks_.push_back(&environment_.emplace(install::stack_of_environment(tree_)));
  // A wheel is checked only on the targets that pick it.
  for (const Stacks::Planned* planned : stacks) {
    planned->target != nullptr ? add_unique(findings_.targets, planned->target->name())
                               : stacks_.push_back(&planned->stack);
    input_.is_installed_with_others = input_.is_installed_with_others || is_laid_out(tree_, *planned);
  }
  if (stacks.empty()) findings_.targets = transformed(job.targets, &systems::Target::name);
  if (findings_.targets.empty()) input_.stacks = stacks_;
  analysis_.result = describe_input(tree_, findings_.targets, setup.options.describe);
}

// The rules of the input alone read Python, so a spare thread runs them while the binaries are loaded.
void InputCheck::check_by_itself() {
  watch_.restart();
  const std::shared_future<Findings> of_input = of_input_rules_ = std::async(std::launch::deferred, [&] {
    Stopwatch watch(setup_.options.timings);
    Findings findings = run_rules(&rules::Rule::check_input, input_);
    watch.lap("input");
    return findings;
  });
  setup_.context.pool.for_each_brief(2, [&](size_t half) {
    if (half == 1) return of_input.wait();
    for (const systems::System* system : systems::all_systems())
      if (system->is_concerned_with(tree_)) check_system(*system);
  });
  take_input_findings();
}

void InputCheck::take_input_findings() {
  Findings findings = of_input_rules_.valid() ? std::exchange(of_input_rules_, {}).get() : Findings();
  watch_.restart();  // those rules timed themselves
  append(findings, std::exchange(of_needs_, {}));
  for (Finding& finding : findings) {
    const rules::Rule& rule = *systems::rule_named(finding.rule);
    if (rules::depends_on_member(rule, finding))
      waiting_.push_back(std::move(finding));
    else
      rules::assign_impact(rule, nullptr, findings_.of_input.emplace_back(std::move(finding)));
  }
}

void InputCheck::check_system(const systems::System& system) try {
  const SystemNeeds& on =
      needs_.emplace_back(&system, system.find_needs(installation_, input_.settings.exclude));
  append(of_needs_, run_rules(&rules::Rule::check_needs, input_, *on.needs));
  watch_.lap("needs");
  describe_needs(*on.needs, analysis_.result);
  check_targets(on);
  const auto check_tag = [&](const PlatformTag& tag, Against against) {
    findings_.on_tags.push_back(
        check(on, system.platform_of(tag, *on.needs, job_.criteria.platform), against, input_.stacks));
  };
  if (const Package* wheel = tree_.wheel(); wheel != nullptr && setup_.options.checks_tags)
    for (const PlatformTag& tag : system.tags_to_check(wheel->name)) check_tag(tag, Against::own_tag);
  for (const auto& plat : setup_.plats) {
    for (const PlatformTag& own : on.needs->tags) {
      const std::optional<PlatformTag> tag =
          &plat->system() == &system ? plat->in_place_of(own) : std::nullopt;
      if (!tag) continue;
      add_unique(analysis_.plats_applied, plat.get());
      check_tag(*tag, Against::plat);
    }
  }
} catch (const LimitExceeded& error) {
  of_needs_.push_back(limit_finding(error.what()));
}

void InputCheck::check_targets(const SystemNeeds& on) {
  const auto check_target = [&](const systems::Target& target, const install::Stack* stack) {
    if (&target.system() != on.system) return;
    // A pure wheel has no CPU of its own, but its stack has.
    std::vector<PlatformTag> tags = on.needs->tags;
    if (tags.empty() && stack != nullptr && !stack->environment.platform_tags.empty())
      tags = {PlatformTag::parse(stack->environment.platform_tags[0])};
    findings_.on_targets.emplace_back(target.name(),
                                      check(on, target.platform_for(tags, setup_.disk), Against::target,
                                            std::span(&stack, stack != nullptr ? 1 : 0)));
  };
  for (const Stacks::Planned* planned : planned_)
    if (planned->target != nullptr && !is_laid_out(tree_, *planned))
      check_target(*planned->target, &planned->stack);
  if (planned_.empty())
    for (const systems::Target* target : job_.targets)
      check_target(*target, environment_ ? &*environment_ : nullptr);
}

Findings InputCheck::check(const SystemNeeds& on, std::shared_ptr<const analysis::Platform> platform,
                           Against against, std::span<const install::Stack* const> stacks) {
  rules::InputContext there = input_;
  there.stacks = stacks;
  const bool is_for_stack = input_.is_installed_with_others && against != Against::target;
  // Beside a target, all that a false tag breaks is its promise.
  const bool is_promise =
      is_for_stack && !findings_.targets.empty() && job_.criteria.fail_on == FailOn::breakage;
  const PlatformCheck loaded(*on.system, there, *on.needs, std::move(platform), against,
                             is_promise ? analysis::Impacts::dropped : analysis::Impacts::wanted);
  watch_.lap("load");
  // Each target gives the input's own findings an impact of its own. Without any, the first tag does.
  take_input_findings();
  const bool is_first = !is_for_stack && !std::exchange(have_impact_, true);
  Findings findings =
      against == Against::target || is_first ? with_impact(waiting_, &loaded.context()) : Findings();
  const auto own = std::ssize(findings);
  append(findings, loaded.run_rules());
  if (tree_.is_complete() && (against == Against::target || (is_first && findings_.targets.empty()))) {
    std::vector<const Finding*> all = transformed(findings, [](const Finding& each) { return &each; });
    for (const Finding& each : findings_.of_input) all.push_back(&each);
    const std::vector<OwnedImport> imports = find_import_outcomes(loaded.context(), all);
    note_asked(imports);
    append(analysis_.result.imports, transformed(imports, &OwnedImport::report));
  }
  if (against != Against::target) {
    findings_.of_input.insert(findings_.of_input.end(), findings.begin(), findings.begin() + own);
    findings.erase(findings.begin(), findings.begin() + own);
  }
  watch_.lap("rules");
  if (!is_for_stack) describe(loaded, *on.needs);
  return findings;
}

Findings InputCheck::findings_in(const PlatformCheck& stack) {
  const auto on = std::ranges::find(needs_, &stack.system(), &SystemNeeds::system);
  const rules::PlatformContext& whole = stack.context();
  const rules::PlatformContext context{{tree_, installation_, input_.settings, whole.stacks, true},
                                       on != needs_.end() ? *on->needs : whole.needs,
                                       whole.platform,
                                       whole.graph,
                                       whole.reach,
                                       whole.openings,
                                       whole.system_rules,
                                       whole.against};
  have_impact_ = true;
  Findings findings = waiting_;
  append(findings, run_rules(&rules::Rule::check_wheel, context));
  return with_impact(std::move(findings), &context);
}

void InputCheck::add_stack(const Stacks::Planned& planned, const PlatformCheck* stack, Findings findings,
                           std::vector<ImportReport> imports) {
  findings_.on_targets.emplace_back(planned.target != nullptr ? planned.target->name() : "",
                                    std::move(findings));
  // A target may have a stack for each of several Pythons, and the worst counts.
  std::vector<ImportReport>& known = analysis_.result.imports;
  const bool may_repeat = !imports.empty() && contains(known, imports[0].target, &ImportReport::target);
  for (ImportReport& import : imports) {
    const auto same = !may_repeat ? known.end() : std::ranges::find_if(known, [&](const ImportReport& each) {
      return each.module == import.module && each.target == import.target;
    });
    if (same == known.end())
      known.push_back(std::move(import));
    else if (import.outcome > same->outcome)
      *same = std::move(import);
  }
  watch_.restart();
  for (const SystemNeeds& on : needs_)
    if (stack != nullptr && on.system == &stack->system()) describe(*stack, *on.needs);
}

void InputCheck::note_asked(std::span<const OwnedImport> imports) {
  for (const OwnedImport& import : imports) {
    is_narrowed_ = is_narrowed_ || import.is_asked;
    is_asked_unknown_ =
        is_asked_unknown_ || (import.is_asked && import.report.outcome == ImportOutcome::unknown);
  }
}

// A result shows the binaries as they are on the first platform where any of them loads.
bool InputCheck::wants_loads() const {
  const std::vector<BinaryReport>& binaries = analysis_.result.binaries;
  return !binaries.empty() &&
         std::ranges::none_of(binaries, [](const BinaryReport& binary) { return binary.reach.has_value(); });
}

void InputCheck::describe(const PlatformCheck& check, const rules::Needs& needs) {
  if (!wants_loads() || check.loads_to_describe().part_of(tree_).loads.empty()) return;
  describe_loads(check.loads_to_describe(), tree_, needs, analysis_.result);
  watch_.lap("describe");
}

Analysis InputCheck::finish() {
  watch_.restart();
  for (const auto& [system, needs] : needs_) {
    if (!needs->platform || !wants_loads()) continue;
    try {
      const PlatformCheck anywhere(*system, input_, *needs, {std::shared_ptr<void>(), needs->platform.get()},
                                   Against::nothing);
      describe_loads(anywhere.loads_to_describe(), tree_, *needs, analysis_.result);
    } catch (const LimitExceeded& error) {
      append(findings_.of_input, with_impact({limit_finding(error.what())}, nullptr));
    }
    watch_.lap("describe");
  }
  if (!have_impact_) append(findings_.of_input, with_impact(std::move(waiting_), nullptr));
  Findings findings = merge_findings(std::move(findings_), job_.criteria.fail_on);
  // What could not be followed may come to any of them.
  if (is_narrowed_ && !is_asked_unknown_) narrow_to_asked(setup_.options.settings.imports, findings);
  analysis_.result.findings = word_findings(std::move(findings), tree_, job_);
  watch_.lap("findings");
  return std::move(analysis_);
}

}  // namespace wheelaudit::driver
