// A user is a Python on a system. Each user of an old wheel gets one of the new wheels, or none. So two
// wheels may take the place of one, and one the place of many.
#include <tuple>

#include "report/diff/contents.hpp"
#include "wheelaudit/analysis/platform/audience.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::report {

namespace {

struct Wheel {
  explicit Wheel(const Result& of) : result(&of), audience(of) {}

  bool is_for(const std::string& system) const {
    return audience.systems.contains(system) || audience.systems.contains(analysis::Audience::any_system);
  }
  bool serves(const std::string& system, const analysis::Interpreter& python) const {
    return is_for(system) && audience.tag_for(python) != nullptr;
  }

  const Result* result;
  analysis::Audience audience;
};

using Wheels = std::vector<Wheel>;

// By project. Of several versions, the highest counts.
std::map<std::string, Wheels> newest_releases(const std::vector<Result>& wheels) {
  std::map<std::string, std::optional<packaging::ProjectVersion>> newest;
  for (const Result& wheel : wheels) {
    auto& version = newest[normal_project_name(wheel.name)];
    version = std::max(version, packaging::ProjectVersion::parse(wheel.version));
  }
  std::map<std::string, Wheels> releases;
  for (const Result& wheel : wheels)
    if (const std::string project = normal_project_name(wheel.name);
        packaging::ProjectVersion::parse(wheel.version) == newest[project])
      releases[project].emplace_back(wheel);
  return releases;
}

// Results of the first release do not tell Requires-Python, and then only tags can be compared.
void use_tags_alone_unless_known(Wheels& old_wheels, Wheels& new_wheels) {
  const auto is_unknown = [](const Wheel& wheel) { return !wheel.result->requires_python; };
  if (std::ranges::none_of(old_wheels, is_unknown) && std::ranges::none_of(new_wheels, is_unknown)) return;
  for (Wheels* wheels : {&old_wheels, &new_wheels})
    for (Wheel& wheel : *wheels) wheel.audience = analysis::Audience(wheel.result->tags, "");
}

// Higher is better. A release may hold two builds for one system, and then the nearer floor is the successor.
auto fit_as_successor(const Wheel& old_wheel, const Wheel& new_wheel, const std::string& system) {
  const auto own = new_wheel.audience.systems.find(system);
  const bool names_it = own != new_wheel.audience.systems.end();
  const Version was = old_wheel.audience.systems.at(system).floor();
  const Version now = names_it ? own->second.floor() : Version();
  return std::tuple(names_it, now == was, now < was,
                    new_wheel.audience.interpreters == old_wheel.audience.interpreters);
}

std::optional<Change> compare_floors(const PlatformTag& was, const PlatformTag& now) {
  if (now.floor() == was.floor()) return std::nullopt;
  // A linux_* tag is the weakest promise, not the oldest.
  const bool worse = now.floor().empty() || (!was.floor().empty() && now.floor() > was.floor());
  return Change{worse, "tag", fmt::format("tagged {}, where it was {}", now.text, was.text), was.text,
                now.text};
}

// Requires-Python may also leave out the first releases of a series.
std::optional<Change> compare_first_releases(const analysis::Audience& was, const analysis::Audience& now) {
  for (const analysis::Interpreter& python : was.interpreters) {
    if (now.tag_for(python) == nullptr) continue;
    const Version old_first = was.first_release_of(python);
    const Version new_first = now.first_release_of(python);
    if (new_first > old_first)
      return Change{true, "python",
                    fmt::format("needs Python {}, where {} would do", new_first.text(), old_first.text()),
                    old_first.text(), new_first.text()};
  }
  return std::nullopt;
}

class Pairing {
 public:
  // With `are_given`, the one old wheel and the one new are compared whatever their tags.
  Pairing(Wheels old_wheels, Wheels new_wheels, bool are_given)
      : old_wheels_(std::move(old_wheels)), new_wheels_(std::move(new_wheels)), are_given_(are_given) {
    use_tags_alone_unless_known(old_wheels_, new_wheels_);
  }

  std::vector<Comparison> run() {
    for (const Wheel& wheel : old_wheels_) follow(wheel);
    for (const Wheel& wheel : new_wheels_)
      if (!paired_.contains(&wheel)) comparisons_.push_back(addition(wheel));
    return std::move(comparisons_);
  }

 private:
  // What became of one old wheel's users.
  struct Fate {
    std::map<const Wheel*, std::set<std::string>> successors;  // each with the systems that it takes over
    Strings lost_systems;
    std::set<analysis::Interpreter> lost_pythons;  // on the other systems
  };

  const Wheel* successor_of(const Wheel& old_wheel, const std::string& system,
                            const analysis::Interpreter& python) const {
    const Wheel* best = nullptr;
    for (const Wheel& wheel : new_wheels_)
      if (wheel.serves(system, python) && (best == nullptr || fit_as_successor(old_wheel, wheel, system) >
                                                                  fit_as_successor(old_wheel, *best, system)))
        best = &wheel;
    return best;
  }

  Fate fate_of(const Wheel& old_wheel) const {
    Fate fate;
    if (are_given_) fate.successors[new_wheels_.data()];
    for (const auto& [system, tag] : old_wheel.audience.systems) {
      if (are_given_ && new_wheels_[0].is_for(system)) fate.successors[new_wheels_.data()].insert(system);
      if (std::ranges::none_of(new_wheels_, [&](const Wheel& wheel) { return wheel.is_for(system); })) {
        fate.lost_systems.push_back(system);
        continue;
      }
      for (const analysis::Interpreter& python : old_wheel.audience.interpreters) {
        if (const Wheel* successor = successor_of(old_wheel, system, python))
          fate.successors[successor].insert(system);
        else
          fate.lost_pythons.insert(python);
      }
    }
    return fate;
  }

  static std::vector<Change> losses_of(const Wheel& old_wheel, const Fate& fate) {
    std::vector<Change> losses;
    for (const std::string& system : fate.lost_systems)
      losses.push_back(
          {true, "platform",
           "dropped " +
               (system == analysis::Audience::any_system ? "every platform that it does not name" : system),
           old_wheel.audience.systems.at(system).text});
    if (!fate.lost_pythons.empty())
      losses.push_back({true, "python",
                        "dropped Python " + analysis::describe_interpreters(fate.lost_pythons),
                        fate.lost_pythons.begin()->version.text()});
    return losses;
  }

  // Users whom no old wheel served.
  std::vector<Change> gains_of(const Wheel& new_wheel) const {
    std::vector<Change> gains;
    std::set<analysis::Interpreter> pythons;
    for (const auto& [system, tag] : new_wheel.audience.systems) {
      if (std::ranges::none_of(old_wheels_, [&](const Wheel& wheel) { return wheel.is_for(system); })) {
        gains.push_back(
            {false, "platform",
             "added " + (system == analysis::Audience::any_system ? "every other platform" : system), "",
             tag.text});
        continue;
      }
      for (const analysis::Interpreter& python : new_wheel.audience.interpreters)
        if (std::ranges::none_of(old_wheels_,
                                 [&](const Wheel& wheel) { return wheel.serves(system, python); }))
          pythons.insert(python);
    }
    if (!pythons.empty())
      gains.push_back({false, "python", "added Python " + analysis::describe_interpreters(pythons), "",
                       pythons.begin()->version.text()});
    return gains;
  }

  void follow(const Wheel& old_wheel) {
    const Fate fate = fate_of(old_wheel);
    if (fate.successors.empty() && !old_wheel.audience.interpreters.empty()) {
      const std::string tags = join(old_wheel.result->tags, " ");
      comparisons_.push_back(
          {old_wheel.result->path,
           "",
           {{true, "platform", "dropped: no new wheel installs in place of " + tags, tags}}});
    }
    std::vector<Change> changes = losses_of(old_wheel, fate);
    for (const auto& [successor, systems] : fate.successors) {
      for (const std::string& system : systems) {
        const auto kept = successor->audience.systems.find(system);
        if (kept == successor->audience.systems.end()) continue;
        const std::optional<Change> change =
            compare_floors(old_wheel.audience.systems.at(system), kept->second);
        if (change && !contains(changes, change->message, &Change::message)) changes.push_back(*change);
      }
      if (const std::optional<Change> change =
              compare_first_releases(old_wheel.audience, successor->audience))
        changes.push_back(*change);
      if (paired_.insert(successor).second && successor->result->verdict == Verdict::pass)
        append(changes, gains_of(*successor));
      comparisons_.push_back(
          compare_contents(*old_wheel.result, *successor->result, std::exchange(changes, {})));
    }
  }

  // pip prefers any wheel to the sdist, so one that fails is worse than none.
  static Comparison addition(const Wheel& wheel) {
    const std::string tags = join(wheel.result->tags, " ");
    Change change{false, "platform", "added a wheel for " + tags, "", tags};
    const std::string allowed = wheel.result->requires_python.value_or("");
    if (wheel.audience.interpreters.empty() && !allowed.empty())
      change = {true, "python", fmt::format("installs nowhere, as its Requires-Python is '{}'", allowed), "",
                tags};
    else if (const Strings failures = wheel.result->rules_with(Severity::error); !failures.empty())
      change = {true, "platform", fmt::format("{}, which fails: {}", change.message, listed(failures)), "",
                tags};
    return {"", wheel.result->path, {change}};
  }

  Wheels old_wheels_;
  Wheels new_wheels_;
  bool are_given_;
  std::set<const Wheel*> paired_;
  std::vector<Comparison> comparisons_;
};

}  // namespace

Comparison compare_wheels(const Result& old_wheel, const Result& new_wheel) {
  return Pairing({Wheel(old_wheel)}, {Wheel(new_wheel)}, true).run().front();
}

std::vector<Comparison> compare_releases(const std::vector<Result>& old_wheels,
                                         const std::vector<Result>& new_wheels) {
  std::map<std::string, Wheels> old_releases = newest_releases(old_wheels);
  std::map<std::string, Wheels> new_releases = newest_releases(new_wheels);
  for (const auto& [project, wheels] : new_releases) old_releases.try_emplace(project);
  std::vector<Comparison> comparisons;
  for (auto& [project, wheels] : old_releases)
    append(comparisons, Pairing(std::move(wheels), std::move(new_releases[project]), false).run());
  return comparisons;
}

}  // namespace wheelaudit::report
