#include "wheelaudit/install/pins.hpp"

namespace wheelaudit::install {

std::string ConflictItem::marker_value() const {
  return fmt::format("{}-{}-{}{}{}", kind, project.size(), project, name.empty() ? "" : "-", name);
}

std::string ConflictItem::title() const {
  if (name.empty()) return project;
  return fmt::format("the {} {} of {}", kind, name, project);
}

scan::Input Choice::input() const {
  scan::Input chosen = file->input;
  if (!hashes.empty()) chosen.hashes = hashes;
  return chosen;
}

void refuse_conflicts(const PinList& lock, const std::function<bool(const ConflictItem&)>& is_on) {
  for (const std::vector<ConflictItem>& conflict : lock.conflicts) {
    Strings on;
    for (const ConflictItem& item : conflict)
      if (is_on(item)) on.push_back(item.title());
    if (on.size() > 1)
      throw Failure(fmt::format("{}: {} are declared to conflict, so uv refuses to install them together",
                                lock.name, listed(on)));
  }
}

Failure undecided(const PinList& list, const std::string& rivals, const TargetEnvironment& environment) {
  return Failure{fmt::format(
      "{}: which of {} is installed depends on more than \"{}\"; give --target and --python-version, with a "
      "release such as 3.12.4 if need be",
      list.name, rivals, environment.title())};
}

}  // namespace wheelaudit::install
