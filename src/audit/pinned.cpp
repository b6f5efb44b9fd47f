#include "wheelaudit/audit/pinned.hpp"

#include "wheelaudit/audit/run_rules.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

size_t lacking_in(const Selection& selection) {
  const bool is_refused = std::ranges::count(selection.gaps, nullptr, &WheelGap::pin) > 0;
  return is_refused ? SIZE_MAX : !selection.error.empty() ? SIZE_MAX - 1 : selection.gaps.size();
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
      if (choice.file != nullptr) inputs_.push_back(choice.file->input);
      if (!choice.pin->error.empty())
        inputs_.push_back({choice.pin->as_requirement(), InputKind::wheel, choice.pin->error});
    }
    for (const WheelGap& gap : selection.gaps) add_gap(gap, target);
    planned_.push_back({target, destination, std::move(selection)});
  }
}

void PinnedStacks::add_gap(const WheelGap& gap, const Target* target) {
  Result& result = gaps_[gap.path];
  result.kind = gap.is_built() ? InputKind::sdist : InputKind::wheel;
  result.name = gap.pin != nullptr ? gap.pin->project : base_name(gap.path);
  if (gap.pin != nullptr) result.version = gap.pin->version;
  inputs_.push_back({gap.path, result.kind});
  if (target != nullptr) add_unique(result.targets, {target->name(), Verdict::pass});
  for (Finding& finding : weighed(run_rules(&Rule::check_gap, gap), nullptr)) {
    const auto same = std::ranges::find(result.findings, finding.identity(), &Finding::identity);
    Finding& told = same != result.findings.end() ? *same : result.findings.emplace_back(std::move(finding));
    if (target != nullptr) add_unique(told.targets, target->name());
  }
}

const Result* PinnedStacks::result_of_gap(const std::string& path) const {
  const auto found = gaps_.find(path);
  return found != gaps_.end() ? &found->second : nullptr;
}

}  // namespace wheelaudit
