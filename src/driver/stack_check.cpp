#include "driver/stack_check.hpp"

#include "driver/run_rules.hpp"
#include "wheelaudit/install/layout.hpp"
#include "wheelaudit/report/key.hpp"
#include "wheelaudit/rules/shared.hpp"

namespace wheelaudit::driver {

namespace {

const systems::System& system_of(const Stacks::Planned& planned, const Tree& stack) {
  if (planned.target != nullptr) return planned.target->system();
  for (const systems::System* system : systems::all_systems())
    if (stack.newest_wheel != nullptr && !system->tags_to_check(stack.newest_wheel->name).empty())
      return *system;
  return *systems::all_systems()[0];
}

// Without a target, it is the oldest machine on which all the wheels install.
std::shared_ptr<const analysis::Platform> platform_of(const Stacks::Planned& planned,
                                                      const systems::System& system,
                                                      const rules::Needs& needs, const Setup& setup) {
  const Strings& accepted = planned.stack.environment.platform_tags;
  std::vector<PlatformTag> tags = needs.tags;
  if (!accepted.empty()) {
    const PlatformTag machine = PlatformTag::parse(accepted[0]);
    std::ranges::stable_partition(
        tags, [&](const PlatformTag& tag) { return tag.architecture == machine.architecture; });
    if (tags.empty() && planned.target != nullptr) tags = {machine};
  }
  if (planned.target != nullptr) return planned.target->platform_for(tags, setup.disk);
  return system.platform_of(tags.empty() ? PlatformTag::parse("linux_x86_64") : tags[0], needs,
                            setup.criteria_for(InputKind::wheel).platform);
}

bool stops_an_import(const Finding& finding) {
  return finding.severity == Severity::error && !finding.stops.empty();
}

std::string key_of(const Finding& finding) {
  return report::key_of(finding.rule, finding.cause, finding.member);
}

// The errors that the other order of installing does not have.
std::vector<Finding*> errors_only_in(Findings& findings, const Findings& others) {
  std::set<std::string> keys;
  for (const Finding& other : others)
    if (other.severity == Severity::error) keys.insert(key_of(other));
  std::vector<Finding*> errors;
  for (Finding& finding : findings)
    if (stops_an_import(finding) && !keys.contains(key_of(finding))) errors.push_back(&finding);
  return errors;
}

}  // namespace

LaidOutStack::LaidOutStack(std::vector<const Tree*> in_order, const Stacks::Planned& planned,
                           const Setup& setup)
    : wheels(std::move(in_order)),
      tree(install::lay_out(wheels, planned.stack)),
      installation(*tree, setup.disk, {}, &setup.context.pool, setup.asked) {}

StackCheck::StackCheck(const Stacks::Planned& planned, const LaidOutStack& stack, const Setup& setup)
    : planned_(planned), stack_(&planned.stack), laid_out_(stack), setup_(setup) {}

void StackCheck::run() try {
  Stopwatch watch(setup_.options.timings);
  const Tree& tree = *laid_out_.tree;
  const rules::InputContext input{
      tree, laid_out_.installation, setup_.criteria_for(InputKind::wheel).rules, {&stack_, 1}};
  const systems::System& system = system_of(planned_, tree);
  needs_ = system.find_needs(input.installation, input.settings.exclude);
  check_.emplace(system, input, *needs_, platform_of(planned_, system, *needs_, setup_),
                 planned_.target != nullptr ? Against::target : Against::own_tag);
  watch.lap("load");
  findings_ = check_->run_rules();
  // No tag speaks for the binaries of a pure wheel.
  if (planned_.target == nullptr)
    std::erase_if(findings_, [&](const Finding& finding) {
      const File* file = rules::member_of(tree, finding);
      return file != nullptr && file->binary && file->package->is_pure();
    });
  watch.lap("rules");
} catch (const LimitExceeded& error) {
  give_up(error);
}

void StackCheck::give_up(const LimitExceeded& error) {
  check_.reset();
  findings_ = with_impact({limit_finding(error.what())}, nullptr);
}

// Installers keep to no order. An import that fails in only one is the fault of the conflict.
void StackCheck::compare_with_other_order() {
  if (laid_out_.tree->overwritten.empty() || std::ranges::none_of(findings_, stops_an_import)) return;
  const LaidOutStack reversed({laid_out_.wheels.rbegin(), laid_out_.wheels.rend()}, planned_, setup_);
  StackCheck other(planned_, reversed, setup_);
  other.run();
  if (!other.check_) return;
  const std::vector<Finding*> own_errors = errors_only_in(findings_, other.findings_);
  std::set<std::string> stopped_there;
  for (const Finding* error : errors_only_in(other.findings_, findings_))
    stopped_there.insert(error->stops.begin(), error->stops.end());
  std::set<std::string> stopped_here;
  for (Finding* error : own_errors) {
    stopped_here.insert(error->stops.begin(), error->stops.end());
    error->severity = Severity::warning;
    error->flags.unknown = stopped_there.empty();
    error->evidence.emplace_back("this depends on the order of installing");
  }
  for (Finding& conflict : findings_) {
    if (conflict.rule != rules::file_conflict.id || own_errors.empty() || stopped_there.empty()) continue;
    conflict.severity = Severity::error;
    conflict.impact = Impact::import;
    std::ranges::set_intersection(stopped_here, stopped_there,
                                  std::inserter(conflict.stops, conflict.stops.end()));
    conflict.breaks = {conflict.stops.begin(), conflict.stops.end()};
    conflict.evidence.emplace_back("an import fails whichever is installed first");
  }
}

// A wheel of --with is not judged, but the wheels whose imports it stops are.
const Package* StackCheck::wheel_for(const Finding& finding, const Wheels& wheels) const {
  const File* file = rules::member_of(*laid_out_.tree, finding);
  const Package* owner = !finding.distribution.empty()
                             ? laid_out_.installation.distribution(normal_project_name(finding.distribution))
                         : file != nullptr ? file->package
                                           : nullptr;
  if (wheels.contains(owner)) return owner;
  python::ModuleIndex& modules = check_->context().reach.evidence().code().modules();
  for (const std::string& name : finding.stops) {
    const python::Module* module = modules.look_up(name, nullptr).deepest;
    if (module != nullptr && wheels.contains(module->owner())) return module->owner();
    if (contains(setup_.options.settings.imports, name)) owner = nullptr;
  }
  return owner == nullptr || finding.rule == rules::file_conflict.id ? first_of(wheels) : nullptr;
}

const Package* StackCheck::first_of(const Wheels& wheels) const {
  return std::ranges::find_if(laid_out_.tree->packages,
                              [&](const auto& each) { return wheels.contains(each.get()); })
      ->get();
}

void StackCheck::hand_out(const Wheels& wheels) {
  if (wheels.empty()) return;
  std::map<const Package*, Findings> findings;
  std::map<const Package*, std::vector<ImportReport>> imports;
  try {
    if (check_) sort_out(wheels, findings, imports);
  } catch (const LimitExceeded& error) {
    give_up(error);
  }
  for (const auto& package : laid_out_.tree->packages)
    if (InputCheck* wheel = value_or(wheels, package.get(), nullptr))
      wheel->add_stack(planned_, check_ ? &*check_ : nullptr,
                       check_ ? std::move(findings[package.get()]) : findings_,
                       std::move(imports[package.get()]));
}

void StackCheck::sort_out(const Wheels& wheels, std::map<const Package*, Findings>& findings,
                          std::map<const Package*, std::vector<ImportReport>>& imports) {
  for (const auto& package : laid_out_.tree->packages)
    if (InputCheck* wheel = value_or(wheels, package.get(), nullptr))
      findings[package.get()] = wheel->findings_in(*check_);
  for (Finding& finding : findings_)
    if (const Package* owner = wheel_for(finding, wheels)) findings[owner].push_back(std::move(finding));
  std::vector<const Finding*> all;
  for (const auto& [owner, found] : findings)
    for (const Finding& finding : found) all.push_back(&finding);
  std::vector<OwnedImport> outcomes = find_import_outcomes(check_->context(), all);
  std::vector<OwnedImport> asked;
  std::ranges::copy_if(outcomes, std::back_inserter(asked), &OwnedImport::is_asked);
  for (const auto& [owner, wheel] : wheels) wheel->note_asked(asked);
  for (auto& [owner, report, is_asked] : outcomes)
    if (is_asked || wheels.contains(owner))
      imports[wheels.contains(owner) ? owner : first_of(wheels)].push_back(std::move(report));
}

}  // namespace wheelaudit::driver
