#include "wheelaudit/stack/pins.hpp"

#include <set>

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/installable.hpp"
#include "wheelaudit/wheel/name.hpp"
#include "wheelaudit/wheel/project_version.hpp"
#include "wheelaudit/wheel/requires_python.hpp"

namespace wheelaudit {

namespace {

bool admits(const std::string& requires_python, const Destination& destination) {
  return destination.python.version.empty() ||
         admits_python(requires_python, destination.python.exact_version());
}

bool is_wheel(const OfferedFile& file) { return file.input.kind == InputKind::wheel; }

// The pins that the roots lead to, by index.
std::map<size_t, Selection::Choice> reached_in(const PinList& list, const MarkerValues& markers) {
  std::map<size_t, Selection::Choice> reached;
  std::set<std::tuple<size_t, std::string, bool>> followed;
  std::vector<std::pair<const std::vector<Pin::Dependency>*, bool>> due{{&list.roots, true}};
  while (!due.empty()) {
    const auto [dependencies, is_way_certain] = due.back();
    due.pop_back();
    for (const Pin::Dependency& dependency : *dependencies) {
      const Answer holds = marker_holds(dependency.marker, markers, list.sets);
      if (holds == Answer::no) continue;
      const bool is_certain = is_way_certain && holds == Answer::yes;
      const Pin& pin = list.pins[dependency.pin];
      Selection::Choice& choice = reached.try_emplace(dependency.pin, &pin, Strings(), false).first->second;
      choice.is_certain = choice.is_certain || is_certain;
      Strings parts{""};
      append(parts, dependency.extras);
      for (const std::string& part : parts) {
        if (!followed.emplace(dependency.pin, part, is_certain).second) continue;
        if (!part.empty()) choice.extras.push_back(part);
        if (pin.dependencies.contains(part)) due.emplace_back(&pin.dependencies.at(part), is_certain);
      }
    }
  }
  return reached;
}

std::optional<WheelGap> refusal_by(const PinList& list, const Destination& destination) {
  if (!admits(list.requires_python, destination))
    return WheelGap{WheelGap::Cause::python, destination, nullptr, list.name, list.requires_python};
  const auto may_hold = [&](const std::string& marker) {
    return marker_holds(marker, destination.markers, list.sets) != Answer::no;
  };
  if (list.environments.empty() || std::ranges::any_of(list.environments, may_hold)) return std::nullopt;
  return WheelGap{WheelGap::Cause::environment, destination, nullptr, list.name,
                  listed(list.environments, 3, "or")};
}

void add_choice(const PinList& list, Selection::Choice choice, const Destination& destination,
                Selection& selection) {
  const auto [place, is_new] = selection.choices.emplace(choice.pin->project, choice);
  if (is_new) return;
  Selection::Choice& other = place->second;
  const bool is_same = same_version(other.pin->version, choice.pin->version);
  const std::string both = fmt::format("{} and {}", other.pin->title(), choice.pin->title());
  if (!is_same && other.is_certain && choice.is_certain)
    selection.error =
        fmt::format("{}: {} cannot both be installed on {}", list.name, both, destination.title());
  if (!is_same && !other.is_certain && !choice.is_certain)
    selection.error = fmt::format(
        "{}: which of {} is installed depends on more than \"{}\"; give --target and --python-version, with "
        "a release such as 3.12.4 if need be",
        list.name, both, destination.title());
  if (choice.is_certain && !other.is_certain) std::swap(choice, other);
  if (is_same) append(other.extras, choice.extras);
}

std::optional<WheelGap> choose_file(Selection::Choice& choice, const Destination& destination) {
  using enum WheelGap::Cause;
  const Pin& pin = *choice.pin;
  if (!admits(pin.requires_python, destination))
    return WheelGap{python, destination, &pin, pin.as_requirement(), pin.requires_python};
  if (pin.source == Pin::Source::repository) return WheelGap{repository, destination, &pin, pin.location};
  if (pin.source == Pin::Source::folder || !pin.error.empty()) return std::nullopt;
  choice.file = best_file(pin.files, destination);
  if (choice.file == nullptr) return WheelGap{no_file, destination, &pin, pin.as_requirement()};
  if (is_wheel(*choice.file) || !choice.file->input.error.empty()) return std::nullopt;
  return WheelGap{sdist, destination, &pin, std::exchange(choice.file, nullptr)->input.path};
}

}  // namespace

bool are_all_yanked(std::span<const OfferedFile> files) {
  return std::ranges::all_of(files, [](const OfferedFile& file) { return file.yanked.has_value(); });
}

std::string describe_yanking(const OfferedFile& file) {
  const std::string reason = file.yanked.value_or("");
  return reason.empty() ? "yanked" : "yanked: " + reason;
}

const OfferedFile* best_file(std::span<const OfferedFile> files, const Destination& destination) {
  constexpr TagRank of_sdist{SIZE_MAX};
  const OfferedFile* best = nullptr;
  TagRank best_rank{};
  // A lower rank is better, so each file is ordered by the other's.
  const auto order = [](const OfferedFile& file, const TagRank& other_rank) {
    return std::tuple(file.has_wanted_hash, !file.yanked, ProjectVersion::parse(file.version), other_rank,
                      build_order(file.name));
  };
  for (const OfferedFile& file : files) {
    const std::optional<TagRank> rank =
        is_wheel(file) ? rank_tags(file.name, destination.python, destination.platform_tags) : of_sdist;
    if (!rank || !admits(file.requires_python, destination)) continue;
    if (best != nullptr && order(file, best_rank) <= order(*best, *rank)) continue;
    best = &file;
    best_rank = *rank;
  }
  return best;
}

std::string why_none_installs(std::span<const OfferedFile> files, const Destination& destination) {
  Strings pythons;
  Strings platforms;
  Strings near_platforms;
  const auto machine = destination.markers.find("platform_machine");
  for (const OfferedFile& file : files) {
    if (!admits(file.requires_python, destination)) return "it requires Python " + file.requires_python;
    if (!is_wheel(file)) continue;
    append(pythons, file.name.pythons);
    if (!rank_tags(file.name, destination.python, file.name.platforms)) continue;
    append(platforms, file.name.platforms);
    for (const PlatformTag& tag : file.name.platform_tags())
      if (tag.is_linux() && machine != destination.markers.end() && tag.architecture == machine->second)
        near_platforms.push_back(tag.text);
  }
  Strings& tags = !near_platforms.empty() ? near_platforms : !platforms.empty() ? platforms : pythons;
  sort_unique(tags);
  if (tags.empty()) return "it has no wheel";
  return fmt::format("its wheels {}are tagged {}", &tags == &pythons ? "" : "for that Python ",
                     listed(tags, 6));
}

Selection select_pins(std::span<const PinList> lists, const Destination& destination) {
  Selection selection;
  MarkerValues markers = destination.markers;
  markers["extra"] = "";
  for (const PinList& list : lists) {
    if (auto refusal = refusal_by(list, destination))
      selection.gaps.push_back(std::move(*refusal));
    else
      for (auto& [index, choice] : reached_in(list, markers))
        add_choice(list, std::move(choice), destination, selection);
  }
  for (auto& [project, choice] : selection.choices) {
    sort_unique(choice.extras);
    if (auto gap = choose_file(choice, destination)) selection.gaps.push_back(std::move(*gap));
  }
  return selection;
}

}  // namespace wheelaudit
