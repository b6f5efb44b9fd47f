#include "wheelaudit/audit/pinned.hpp"

namespace wheelaudit {

namespace {

size_t lacking_in(const Selection& selection) {
  return selection.is_for_elsewhere ? SIZE_MAX
         : !selection.error.empty() ? SIZE_MAX - 1
                                    : selection.gaps.size();
}

}  // namespace

std::vector<Destination> destinations_for_pins(const Target* target, std::span<const WheelName* const> wheels,
                                               const PlatformOptions& options,
                                               const std::function<size_t(const Destination&)>& lacking) {
  const std::array machine{
      PlatformTag::parse("linux_" + (options.cpus.empty() ? "x86_64" : options.cpus.back().architecture))};
  const auto preference = [](const Destination& each) {
    return std::tuple(each.python.implementation == "cp", !each.python.free_threaded, each.python.version);
  };
  std::vector<Destination> best;
  size_t least = SIZE_MAX;
  for (Destination& destination : target != nullptr
                                      ? destinations_on(*target->platform_for(machine, options.disk), wheels)
                                      : destinations_anywhere(options.python, wheels)) {
    const size_t lacks = lacking(destination);
    if (lacks > least) continue;
    if (std::exchange(least, lacks) > lacks) best.clear();
    if (best.empty() || best.back().platform_tags != destination.platform_tags)
      best.push_back(std::move(destination));
    else if (preference(destination) > preference(best.back()))
      best.back() = std::move(destination);
  }
  return best;
}

PinnedStacks::PinnedStacks(std::vector<PinList> lists, bool together,
                           const std::vector<const Target*>& targets, const PlatformOptions& options)
    : lists_(std::move(lists)) {
  const size_t at_once = together ? lists_.size() : 1;
  for (const Target* target : targets.empty() ? std::vector<const Target*>{nullptr} : targets)
    for (size_t first = 0; first < lists_.size(); first += at_once)
      plan(std::span(lists_).subspan(first, at_once), target, options);
}

void PinnedStacks::plan(std::span<const PinList> lists, const Target* target,
                        const PlatformOptions& options) {
  std::vector<const WheelName*> names;
  for (const PinList& list : lists)
    for (const Pin& pin : list.pins)
      for (const OfferedFile& file : pin.files) names.push_back(&file.name);
  const auto lacking = [&](const Destination& destination) {
    return lacking_in(select_pins(lists, destination));
  };
  for (const Destination& destination : destinations_for_pins(target, names, options, lacking)) {
    Selection selection = select_pins(lists, destination);
    if (!selection.error.empty()) {
      inputs_.push_back({lists[0].name, InputKind::wheel, selection.error});
      continue;
    }
    for (const auto& [project, choice] : selection.choices) {
      if (choice.file != nullptr) inputs_.push_back(choice.input());
      if (!choice.pin->error.empty())
        inputs_.push_back({choice.pin->as_requirement(), InputKind::wheel, choice.pin->error});
    }
    for (const WheelGap& gap : selection.gaps) inputs_.push_back({gap.path, kind_of(gap)});
    planned_.push_back({target, destination, std::move(selection)});
  }
}

}  // namespace wheelaudit
