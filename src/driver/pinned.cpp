#include "wheelaudit/driver/pinned.hpp"

namespace wheelaudit::driver {

namespace {

size_t lacking_in(const install::Selection& selection) {
  return selection.is_for_elsewhere ? SIZE_MAX
         : !selection.error.empty() ? SIZE_MAX - 1
                                    : selection.missing_wheels.size();
}

}  // namespace

std::vector<install::TargetEnvironment> environments_for_pins(
    const systems::Target* target, std::span<const WheelName* const> wheels,
    const systems::PlatformOptions& options,
    const std::function<size_t(const install::TargetEnvironment&)>& lacking) {
  const std::array machine{
      PlatformTag::parse("linux_" + (options.cpus.empty() ? "x86_64" : options.cpus.back().architecture))};
  const auto preference = [](const install::TargetEnvironment& each) {
    return std::tuple(each.python.implementation == "cp", !each.python.free_threaded, each.python.version);
  };
  std::vector<install::TargetEnvironment> best;
  size_t least = SIZE_MAX;
  for (install::TargetEnvironment& environment :
       target != nullptr ? install::environments_on(*target->platform_for(machine, options.disk), wheels)
                         : install::environments_anywhere(options.python, wheels)) {
    const size_t lacks = lacking(environment);
    if (lacks > least) continue;
    if (std::exchange(least, lacks) > lacks) best.clear();
    if (best.empty() || best.back().platform_tags != environment.platform_tags)
      best.push_back(std::move(environment));
    else if (preference(environment) > preference(best.back()))
      best.back() = std::move(environment);
  }
  return best;
}

PinnedStacks::PinnedStacks(std::vector<install::PinList> lists, bool together,
                           const std::vector<const systems::Target*>& targets,
                           const systems::PlatformOptions& options)
    : lists_(std::move(lists)) {
  const size_t at_once = together ? lists_.size() : 1;
  for (const systems::Target* target :
       targets.empty() ? std::vector<const systems::Target*>{nullptr} : targets)
    for (size_t first = 0; first < lists_.size(); first += at_once)
      plan(std::span(lists_).subspan(first, at_once), target, options);
}

void PinnedStacks::plan(std::span<const install::PinList> lists, const systems::Target* target,
                        const systems::PlatformOptions& options) {
  std::vector<const WheelName*> names;
  for (const install::PinList& list : lists)
    for (const install::Pin& pin : list.pins)
      for (const install::OfferedFile& file : pin.files) names.push_back(&file.name);
  const auto lacking = [&](const install::TargetEnvironment& environment) {
    return lacking_in(install::select_pins(lists, environment));
  };
  for (const install::TargetEnvironment& environment :
       environments_for_pins(target, names, options, lacking)) {
    install::Selection selection = install::select_pins(lists, environment);
    if (!selection.error.empty()) {
      inputs_.push_back({lists[0].name, InputKind::wheel, selection.error});
      continue;
    }
    for (const auto& [project, choice] : selection.choices) {
      if (choice.file != nullptr) inputs_.push_back(choice.input());
      if (!choice.pin->error.empty())
        inputs_.push_back({choice.pin->as_requirement(), InputKind::wheel, choice.pin->error});
    }
    for (const install::MissingWheel& missing : selection.missing_wheels)
      inputs_.push_back({missing.path, kind_of(missing)});
    planned_.push_back({target, environment, std::move(selection)});
  }
}

}  // namespace wheelaudit::driver
