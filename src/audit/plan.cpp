#include "wheelaudit/audit/plan.hpp"

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/scan/arguments.hpp"
#include "wheelaudit/wheel/name.hpp"

namespace wheelaudit {

namespace {

// Only the audit can tell for an input whose name has no tags.
bool may_apply(const Plat& plat, const Input& input) {
  const WheelName name = parse_wheel_name(base_name(input.path));
  return input.kind != InputKind::wheel || !name.fault.empty() ||
         std::ranges::any_of(plat.system().tags_to_judge(name),
                             [&](const PlatformTag& own) { return plat.in_place_of(own).has_value(); });
}

std::vector<Input> spare_wheels(const Strings& with) {
  std::vector<Input> wheels;
  for (const Input& input : collect_inputs(with, [](const std::string&) {})) {
    if (is_absent(input.path)) throw Failure(fmt::format("--with {}: no such file", input.path));
    if (!input.error.empty()) throw Failure("--with " + input.error);
    if (input.kind != InputKind::wheel || type_of(input.path) != FileType::regular)
      throw Failure(fmt::format("--with {}: not a wheel or a folder of wheels", input.path));
    wheels.push_back(input);
  }
  return wheels;
}

// A file that is named twice must be what both say.
void merge_by_path(std::vector<Input>& inputs) {
  std::map<std::string, size_t> places;
  std::vector<Input> distinct;
  for (Input& input : inputs) {
    const auto [place, is_new] = places.emplace(input.path, distinct.size());
    if (is_new)
      distinct.push_back(std::move(input));
    else
      distinct[place->second].expect_as_much_as(input);
  }
  inputs = std::move(distinct);
}

void pick_stacks(const Setup& setup, std::vector<PinList> pins, const std::vector<Input>& spare, Plan& plan) {
  const RunSettings& settings = setup.options.settings;
  const Criteria& criteria = setup.criteria_for(InputKind::wheel);
  std::vector<Input>& inputs = plan.inputs;
  std::set<std::string> pinned;
  merge_by_path(inputs);
  const size_t given = inputs.size();
  if (!pins.empty()) {
    plan.pinned =
        std::make_unique<PinnedStacks>(std::move(pins), settings.stack, criteria.targets, criteria.platform);
    for (const Input& input : plan.pinned->inputs()) pinned.insert(inputs.emplace_back(input).path);
    merge_by_path(inputs);
  }
  Stacks::Candidates candidates{.spare = spare};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const bool is_sdist = inputs[i].kind == InputKind::sdist;
    if (settings.stack && i < given && !(is_sdist && settings.upload)) candidates.given.push_back(inputs[i]);
    if (pinned.contains(inputs[i].path) && !is_sdist) candidates.pinned.push_back(inputs[i]);
  }
  plan.stacks = std::make_unique<Stacks>(candidates, plan.pinned.get(), setup);
  for (const Input& input : inputs)
    if (plan.stacks->is_passed_over(input)) plan.not_picked.push_back(input.path);
  std::erase_if(inputs, [&](const Input& input) { return plan.stacks->is_passed_over(input); });
  if (inputs.empty() && plan.pinned) throw Failure("nothing to audit: the pins install no wheel there");
  if (inputs.empty() && !plan.not_picked.empty())
    throw Failure("nothing to audit: all the wheels are for other machines");
}

GapResults find_gaps(const Setup& setup, const Plan& plan) {
  GapResults gaps;
  if (plan.pinned)
    for (const PinnedStacks::Planned& pinned : plan.pinned->planned())
      for (const WheelGap& gap : pinned.selection.gaps) gaps.add(gap, pinned.target);
  if (plan.stacks)
    for (const Stacks::Planned& planned : plan.stacks->planned())
      for (const Input* sdist : planned.sdists)
        gaps.add_sdist(*sdist, planned.stack.destination.title(), planned.target);
  if (setup.options.settings.upload) return gaps;
  for (const Input& input : plan.inputs) {
    if (input.kind != InputKind::sdist || !input.error.empty() || gaps.find(input.path) != nullptr) continue;
    gaps.add_sdist(input, "", nullptr);
    for (const auto& target : setup.targets) gaps.add_sdist(input, "", target.get());
  }
  return gaps;
}

}  // namespace

Setup::Expected expected_of(const std::vector<Input>& inputs, const std::vector<PinList>& pins) {
  return {.wheels = !pins.empty() || std::ranges::count(inputs, InputKind::wheel, &Input::kind) > 0,
          .others = !std::ranges::all_of(inputs, is_distribution, &Input::kind)};
}

Plan make_plan(const Setup& setup, std::vector<Input> inputs, std::vector<PinList> pins) {
  for (const auto& plat : setup.plats)
    if (pins.empty() &&
        std::ranges::none_of(inputs, [&](const Input& input) { return may_apply(*plat, input); }))
      throw plat->unused();
  const std::vector<Input> spare = spare_wheels(setup.options.with);
  std::vector<Input> wheels = inputs;
  std::erase_if(wheels, [](const Input& input) { return input.kind != InputKind::wheel; });
  Plan plan{.inputs = std::move(inputs),
            .siblings = std::make_unique<SiblingIndex>(std::move(wheels), spare, setup.context,
                                                       setup.lister(), setup.options.cache != nullptr)};
  if (setup.options.settings.stack || !pins.empty()) pick_stacks(setup, std::move(pins), spare, plan);
  plan.gaps = find_gaps(setup, plan);
  for (const Input& input : plan.inputs) {
    const Criteria& criteria = setup.criteria_for(input.kind);
    plan.jobs.push_back(
        {.input = input,
         .criteria = criteria,
         .targets = criteria.targets,
         .stacks = plan.stacks ? plan.stacks->stacks_with(input) : std::span<const Stacks::Planned* const>(),
         .without_wheel = plan.gaps.find(input.path),
         .index = plan.jobs.size()});
  }
  return plan;
}

std::vector<TargetReport> describe_targets(const Setup& setup, const Plan& plan) {
  std::vector<TargetReport> reports;
  for (const auto& target : setup.targets) {
    reports.push_back(target->describe(setup.disk));
    if (plan.stacks) reports.back().stacks = plan.stacks->titles_on(target.get());
  }
  if (setup.default_host && std::ranges::count(plan.inputs, InputKind::environment, &Input::kind) > 0)
    reports.push_back(setup.default_host->describe(setup.disk));
  return reports;
}

}  // namespace wheelaudit
