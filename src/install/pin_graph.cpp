// The walk through a lock file. Where extras conflict, a marker may ask whether one is on, and a dependency
// such as `app[cpu]` turns it on for all markers, also for those that were passed before (uv's
// lock/installable.rs). So the walk starts again each time that one is turned on.

#include "wheelaudit/install/pins.hpp"

namespace wheelaudit::install {

namespace {

class LockWalk {
 public:
  LockWalk(const PinList& lock, const TargetEnvironment& environment)
      : lock_(lock), markers_(environment.markers), sets_(lock.sets) {
    markers_["extra"] = "";
    for (const std::vector<ConflictItem>& conflict : lock.conflicts)
      for (const ConflictItem& item : conflict) contested_.insert(item.marker_value());
  }

  std::vector<Choice> run() {
    // uv checks the roots, such as the members of a group, only once and in their order.
    for (const Pin::Dependency& root : lock_.roots) {
      turns_extra_on(root);
      if (const Answer holds = packaging::marker_holds(root.marker, markers_, sets_); holds != Answer::no)
        roots_.push_back({root.pin, holds == Answer::yes ? "" : root.marker, root.extras});
    }
    do {
      refuse_conflicts(lock_, [&](const ConflictItem& item) {
        return item.kind == "extra" && sets_["extra"].contains(item.marker_value());
      });
    } while (!walk());
    return transformed(reached_, [](const auto& by_index) { return by_index.second; });
  }

 private:
  // A dependency's own marker may ask for the extra that it turns on.
  bool turns_extra_on(const Pin::Dependency& dependency) {
    Strings added;
    for (const std::string& extra : dependency.extras)
      if (std::string value = ConflictItem{"extra", lock_.pins[dependency.pin].project, extra}.marker_value();
          contested_.contains(value) && sets_["extra"].insert(value).second)
        added.push_back(std::move(value));
    if (added.empty()) return false;
    if (packaging::marker_holds(dependency.marker, markers_, sets_) != Answer::no) return true;
    for (const std::string& value : added) sets_["extra"].erase(value);
    return false;
  }

  // False if it stopped to turn an extra on.
  bool walk() {
    reached_.clear();
    std::set<std::tuple<size_t, std::string, bool>> followed;
    std::deque<std::pair<const std::vector<Pin::Dependency>*, bool>> due{{&roots_, true}};
    for (; !due.empty(); due.pop_front()) {
      const auto [dependencies, is_way_certain] = due.front();
      for (const Pin::Dependency& dependency : *dependencies) {
        if (turns_extra_on(dependency)) return false;
        const Answer holds = packaging::marker_holds(dependency.marker, markers_, sets_);
        if (holds == Answer::no) continue;
        const bool is_certain = is_way_certain && holds == Answer::yes;
        const Pin& pin = lock_.pins[dependency.pin];
        Choice& choice = reached_.try_emplace(dependency.pin, &lock_, &pin, Strings(), false).first->second;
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
    return true;
  }

  const PinList& lock_;
  packaging::MarkerValues markers_;
  packaging::MarkerSets sets_;
  std::set<std::string> contested_;
  std::vector<Pin::Dependency> roots_;
  std::map<size_t, Choice> reached_;  // by the pin's index
};

}  // namespace

std::vector<Choice> follow_dependencies(const PinList& lock, const TargetEnvironment& environment) {
  return LockWalk(lock, environment).run();
}

}  // namespace wheelaudit::install
