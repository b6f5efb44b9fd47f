#include "wheelaudit/stack/selection.hpp"

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/scan/delivery.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

std::optional<WheelGap> refusal_by(const PinList& list, const Destination& destination) {
  for (const auto& [subject, specifier] : list.requires_python)
    if (!destination.admits(specifier))
      return WheelGap{WheelGap::Cause::python, list.name, subject, destination.title(), specifier};
  const auto may_hold = [&](const std::string& marker) {
    return marker_holds(marker, destination.markers, list.sets) != Answer::no;
  };
  if (list.environments.empty() || std::ranges::any_of(list.environments, may_hold)) return std::nullopt;
  return WheelGap{WheelGap::Cause::environment, list.name, "the lock file", destination.title(),
                  listed(list.environments, 3, "or")};
}

// Two lists may pin one release, but no lock file may do so twice.
void add_choice(Choice choice, const Destination& destination, Selection& selection) {
  const auto [place, is_new] = selection.choices.emplace(choice.pin->project, choice);
  if (is_new) return;
  Choice& other = place->second;
  const bool is_same = same_version(other.pin->version, choice.pin->version);
  const std::string both = fmt::format("{} and {}", other.pin->title(), choice.pin->title());
  if ((!is_same || other.list == choice.list) && other.is_certain && choice.is_certain)
    throw Failure(
        fmt::format("{}: {} cannot both be installed on {}", choice.list->name, both, destination.title()));
  if (!is_same && !other.is_certain && !choice.is_certain) throw undecided(*choice.list, both, destination);
  if (choice.is_certain && !other.is_certain) std::swap(choice, other);
  if (is_same) append(other.extras, choice.extras);
}

std::optional<WheelGap> choose_file(Choice& choice, const Destination& destination) {
  using enum WheelGap::Cause;
  const Pin& pin = *choice.pin;
  const auto gap = [&](WheelGap::Cause cause, const std::string& path, const std::string& reason = "") {
    return WheelGap{cause, path, pin.title(), destination.title(), reason, pin.project, pin.version};
  };
  if (!choice.contradiction.empty()) return gap(contradiction, pin.as_requirement(), choice.contradiction);
  if (!destination.admits(pin.requires_python)) return gap(python, pin.as_requirement(), pin.requires_python);
  if (pin.source == Pin::Source::repository) return gap(repository, pin.location);
  if (pin.source == Pin::Source::folder || !pin.error.empty()) return std::nullopt;
  choice.file = best_file(pin.files, destination, choice.criteria);
  if (choice.file == nullptr)
    return gap(no_file, pin.as_requirement(),
               pin.files.empty() && !pin.ruled_out.empty()
                   ? pin.ruled_out
                   : why_none_installs(pin.files, destination) +
                         (pin.ruled_out.empty() ? "" : ", and " + pin.ruled_out));
  if (choice.file->is_wheel() || !choice.file->input.error.empty()) return std::nullopt;
  const std::vector<ExpectedHash> pinned = choice.input().hashes;
  const Input& offered = std::exchange(choice.file, nullptr)->input;
  if (const auto problem = find_wrong_hash(offered, pinned))
    return gap(wrong_hash, offered.path, problem->cause.message);
  return gap(sdist, offered.path);
}

void add_unlisted(const PinList& list, const Destination& destination, Unlisted& unlisted) {
  if (list.overrides_requirements) return;
  unlisted.needs_hash = unlisted.needs_hash || (list.requires_hashes && !list.is_only_for_uv);
  for (const auto& [requirement, version, has_hash] : list.spare_constraints) {
    const Answer holds = applies(requirement, destination.markers, {});
    if (holds == Answer::yes && !version.empty()) unlisted.versions[requirement.project] = version;
    if (holds != Answer::no && has_hash) unlisted.with_hash.insert(requirement.project);
  }
}

void add_list(const PinList& list, const Destination& destination, Selection& selection) {
  if (auto refusal = refusal_by(list, destination)) {
    selection.gaps.push_back(std::move(*refusal));
    selection.is_for_elsewhere = true;
    return;
  }
  add_unlisted(list, destination, selection.unlisted);
  Strings without_hash;
  for (Choice& choice : (list.is_lock_file() ? follow_dependencies : combine_lines)(list, destination)) {
    if (!choice.without_hash.empty()) without_hash.push_back(choice.without_hash);
    add_choice(std::move(choice), destination, selection);
  }
  if (!without_hash.empty())
    selection.gaps.push_back(
        {WheelGap::Cause::no_hash, list.name, listed(without_hash), destination.title()});
}

}  // namespace

Selection select_pins(std::span<const PinList> lists, const Destination& destination) {
  Selection selection;
  try {
    for (const PinList& list : lists) add_list(list, destination, selection);
    for (auto& [project, choice] : selection.choices) {
      sort_unique(choice.extras);
      if (auto gap = choose_file(choice, destination)) selection.gaps.push_back(std::move(*gap));
    }
  } catch (const Failure& error) {
    return {.error = error.what()};
  }
  return selection;
}

}  // namespace wheelaudit
