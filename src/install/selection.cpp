#include "wheelaudit/install/selection.hpp"

#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/scan/delivery.hpp"

namespace wheelaudit::install {

namespace {

std::optional<MissingWheel> refusal_by(const PinList& list, const TargetEnvironment& environment) {
  for (const auto& [subject, specifier] : list.requires_python)
    if (!environment.admits(specifier))
      return MissingWheel{MissingWheel::Cause::python, list.name, subject, environment.title(), specifier};
  const auto may_hold = [&](const std::string& marker) {
    return packaging::marker_holds(marker, environment.markers, list.sets) != Answer::no;
  };
  if (list.environments.empty() || std::ranges::any_of(list.environments, may_hold)) return std::nullopt;
  return MissingWheel{MissingWheel::Cause::other_machine, list.name, "the lock file", environment.title(),
                      listed(list.environments, 3, "or")};
}

// Two lists may pin one release, but no lock file may do so twice.
void add_choice(Choice choice, const TargetEnvironment& environment, Selection& selection) {
  const auto [place, is_new] = selection.choices.emplace(choice.pin->project, choice);
  if (is_new) return;
  Choice& other = place->second;
  const bool is_same = packaging::same_version(other.pin->version, choice.pin->version);
  const std::string both = fmt::format("{} and {}", other.pin->title(), choice.pin->title());
  if ((!is_same || other.list == choice.list) && other.is_certain && choice.is_certain)
    throw Failure(
        fmt::format("{}: {} cannot both be installed on {}", choice.list->name, both, environment.title()));
  if (!is_same && !other.is_certain && !choice.is_certain) throw undecided(*choice.list, both, environment);
  if (choice.is_certain && !other.is_certain) std::swap(choice, other);
  if (is_same) append(other.extras, choice.extras);
}

std::optional<MissingWheel> choose_file(Choice& choice, const TargetEnvironment& environment) {
  using enum MissingWheel::Cause;
  const Pin& pin = *choice.pin;
  const auto missing = [&](MissingWheel::Cause cause, const std::string& path,
                           const std::string& reason = "") {
    return MissingWheel{cause, path, pin.title(), environment.title(), reason, pin.project, pin.version};
  };
  if (!choice.contradiction.empty())
    return missing(contradiction, pin.as_requirement(), choice.contradiction);
  if (!environment.admits(pin.requires_python))
    return missing(python, pin.as_requirement(), pin.requires_python);
  if (pin.source == Pin::Source::repository) return missing(repository, pin.location);
  if (pin.source == Pin::Source::folder || !pin.error.empty()) return std::nullopt;
  choice.file = best_file(pin.files, environment, choice.criteria);
  if (choice.file == nullptr)
    return missing(no_file, pin.as_requirement(),
                   pin.files.empty() && !pin.ruled_out.empty()
                       ? pin.ruled_out
                       : why_none_installs(pin.files, environment) +
                             (pin.ruled_out.empty() ? "" : ", and " + pin.ruled_out));
  if (choice.file->is_wheel() || !choice.file->input.error.empty()) return std::nullopt;
  const std::vector<scan::ExpectedHash> pinned = choice.input().hashes;
  const scan::Input& offered = std::exchange(choice.file, nullptr)->input;
  if (const auto problem = scan::find_wrong_hash(offered, pinned))
    return missing(wrong_hash, offered.path, problem->cause.message);
  return missing(sdist, offered.path);
}

void add_unlisted(const PinList& list, const TargetEnvironment& environment, Unlisted& unlisted) {
  if (list.overrides_requirements) return;
  unlisted.needs_hash = unlisted.needs_hash || (list.requires_hashes && !list.is_only_for_uv);
  for (const auto& [requirement, version, has_hash] : list.spare_constraints) {
    const Answer holds = packaging::applies(requirement, environment.markers, {});
    if (holds == Answer::yes && !version.empty()) unlisted.versions[requirement.project] = version;
    if (holds != Answer::no && has_hash) unlisted.with_hash.insert(requirement.project);
  }
}

void add_list(const PinList& list, const TargetEnvironment& environment, Selection& selection) {
  if (auto refusal = refusal_by(list, environment)) {
    selection.missing_wheels.push_back(std::move(*refusal));
    selection.is_for_elsewhere = true;
    return;
  }
  add_unlisted(list, environment, selection.unlisted);
  Strings without_hash;
  for (Choice& choice : (list.is_lock_file() ? follow_dependencies : combine_lines)(list, environment)) {
    if (!choice.without_hash.empty()) without_hash.push_back(choice.without_hash);
    add_choice(std::move(choice), environment, selection);
  }
  if (!without_hash.empty())
    selection.missing_wheels.push_back(
        {MissingWheel::Cause::no_hash, list.name, listed(without_hash), environment.title()});
}

}  // namespace

Selection select_pins(std::span<const PinList> lists, const TargetEnvironment& environment) {
  Selection selection;
  try {
    for (const PinList& list : lists) add_list(list, environment, selection);
    for (auto& [project, choice] : selection.choices) {
      sort_unique(choice.extras);
      if (auto missing = choose_file(choice, environment))
        selection.missing_wheels.push_back(std::move(*missing));
    }
  } catch (const Failure& error) {
    return {.error = error.what()};
  }
  return selection;
}

}  // namespace wheelaudit::install
