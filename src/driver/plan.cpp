#include "wheelaudit/driver/plan.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit::driver {

namespace {

// Only the audit can tell for an input whose name has no tags.
bool may_apply(const systems::Plat& plat, const scan::Input& input) {
  const WheelName name = packaging::parse_wheel_name(base_name(input.path));
  return input.kind != InputKind::wheel || !name.fault.empty() ||
         std::ranges::any_of(plat.system().tags_to_check(name),
                             [&](const PlatformTag& own) { return plat.in_place_of(own).has_value(); });
}

std::vector<scan::Input> spare_wheels(const Strings& with) {
  std::vector<scan::Input> wheels;
  for (const scan::Input& input : scan::collect_inputs(with, [](const std::string&) {})) {
    if (is_absent(input.path)) throw Failure(fmt::format("--with {}: no such file", input.path));
    if (!input.error.empty()) throw Failure("--with " + input.error);
    if (input.kind != InputKind::wheel || type_of(input.path) != FileType::regular)
      throw Failure(fmt::format("--with {}: not a wheel or a folder of wheels", input.path));
    wheels.push_back(input);
  }
  return wheels;
}

// A file that is named twice must be what both say.
void merge_by_path(std::vector<scan::Input>& inputs) {
  std::map<std::string, size_t> places;
  std::vector<scan::Input> distinct;
  for (scan::Input& input : inputs) {
    const auto [place, is_new] = places.emplace(input.path, distinct.size());
    if (is_new)
      distinct.push_back(std::move(input));
    else
      distinct[place->second].expect_as_much_as(input);
  }
  inputs = std::move(distinct);
}

void pick_stacks(const Setup& setup, std::vector<install::PinList> pins,
                 const std::vector<scan::Input>& spare, Plan& plan) {
  const RunSettings& settings = setup.options.settings;
  const Criteria& criteria = setup.criteria_for(InputKind::wheel);
  std::vector<scan::Input>& inputs = plan.inputs;
  std::set<std::string> pinned;
  merge_by_path(inputs);
  const size_t given = inputs.size();
  if (!pins.empty()) {
    plan.pinned =
        std::make_unique<PinnedStacks>(std::move(pins), settings.stack, criteria.targets, criteria.platform);
    for (const scan::Input& input : plan.pinned->inputs()) pinned.insert(inputs.emplace_back(input).path);
    merge_by_path(inputs);
  }
  Stacks::Candidates candidates{.spare = spare};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const bool is_sdist = inputs[i].kind == InputKind::sdist;
    if (settings.stack && i < given && !(is_sdist && settings.upload)) candidates.given.push_back(inputs[i]);
    if (pinned.contains(inputs[i].path) && !is_sdist) candidates.pinned.push_back(inputs[i]);
  }
  plan.stacks = std::make_unique<Stacks>(candidates, plan.pinned.get(), setup);
  for (const scan::Input& input : inputs)
    if (plan.stacks->is_passed_over(input)) plan.not_picked.push_back(input.path);
  std::erase_if(inputs, [&](const scan::Input& input) { return plan.stacks->is_passed_over(input); });
  if (inputs.empty() && plan.pinned) throw Failure("nothing to audit: the pins install no wheel there");
  if (inputs.empty() && !plan.not_picked.empty())
    throw Failure("nothing to audit: all the wheels are for other machines");
}

MissingWheelResults find_missing_wheels(const Setup& setup, const Plan& plan) {
  MissingWheelResults missing_wheels;
  if (plan.pinned)
    for (const PinnedStacks::Planned& pinned : plan.pinned->planned())
      for (const install::MissingWheel& missing : pinned.selection.missing_wheels)
        missing_wheels.add(missing, pinned.target);
  if (plan.stacks)
    for (const Stacks::Planned& planned : plan.stacks->planned())
      for (const scan::Input* sdist : planned.sdists)
        missing_wheels.add_sdist(*sdist, planned.stack.environment.title(), planned.target);
  if (setup.options.settings.upload) return missing_wheels;
  for (const scan::Input& input : plan.inputs) {
    if (input.kind != InputKind::sdist || !input.error.empty() || missing_wheels.find(input.path) != nullptr)
      continue;
    missing_wheels.add_sdist(input, "", nullptr);
    for (const auto& target : setup.targets) missing_wheels.add_sdist(input, "", target.get());
  }
  return missing_wheels;
}

void add_jobs(const Setup& setup, Plan& plan) {
  for (const scan::Input& input : plan.inputs) {
    const Criteria& criteria = setup.criteria_for(input.kind);
    plan.jobs.push_back(
        {.input = input,
         .criteria = criteria,
         .targets = criteria.targets,
         .stacks = plan.stacks ? plan.stacks->stacks_with(input) : std::span<const Stacks::Planned* const>(),
         .without_wheel = plan.missing_wheels.find(input.path),
         .index = plan.jobs.size()});
  }
}

}  // namespace

Setup::Expected expected_of(const std::vector<scan::Input>& inputs,
                            const std::vector<install::PinList>& pins) {
  return {.wheels = !pins.empty() || contains(inputs, InputKind::wheel, &scan::Input::kind),
          .others = !std::ranges::all_of(inputs, is_distribution, &scan::Input::kind)};
}

Plan make_plan(const Setup& setup, std::vector<scan::Input> inputs, std::vector<install::PinList> pins) {
  for (const auto& plat : setup.plats)
    if (pins.empty() &&
        std::ranges::none_of(inputs, [&](const scan::Input& input) { return may_apply(*plat, input); }))
      throw plat->unused();
  const std::vector<scan::Input> spare = spare_wheels(setup.options.with);
  std::vector<scan::Input> wheels = inputs;
  std::erase_if(wheels, [](const scan::Input& input) { return input.kind != InputKind::wheel; });
  Plan plan{.inputs = std::move(inputs),
            .siblings = std::make_unique<SiblingIndex>(std::move(wheels), spare, setup.context,
                                                       setup.lister(), setup.options.cache != nullptr)};
  if (setup.options.settings.stack || !pins.empty()) pick_stacks(setup, std::move(pins), spare, plan);
  plan.missing_wheels = find_missing_wheels(setup, plan);
  add_jobs(setup, plan);
  return plan;
}

Plan with_releases(const Plan& plan, const Setup& setup, const Stacks::Replacements& replacements,
                   const std::set<std::string>& left_out) {
  Plan other = make_plan(setup, {});
  other.stacks = std::make_unique<Stacks>(*plan.stacks, replacements, left_out);
  other.shared_trees = plan.shared_trees;
  for (const scan::WheelListing* wheel : other.stacks->picked())
    if (!other.stacks->is_spare(*wheel)) other.inputs.push_back(wheel->input);
  std::ranges::sort(other.inputs, {}, &scan::Input::path);
  add_jobs(setup, other);
  return other;
}

std::vector<TargetReport> describe_targets(const Setup& setup, const Plan& plan) {
  std::vector<TargetReport> reports;
  for (const auto& target : setup.targets) {
    reports.push_back(target->describe(setup.disk));
    if (plan.stacks) reports.back().stacks = plan.stacks->titles_on(target.get());
  }
  if (setup.default_host && contains(plan.inputs, InputKind::environment, &scan::Input::kind))
    reports.push_back(setup.default_host->describe(setup.disk));
  return reports;
}

}  // namespace wheelaudit::driver
