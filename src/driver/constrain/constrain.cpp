#include "wheelaudit/driver/constrain.hpp"

#include "driver/constrain/bisection.hpp"
#include "driver/constrain/trials.hpp"
#include "driver/offered_releases.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::driver {

namespace {

// A project of which another release may mend a fault.
struct Suspect {
  std::string project;
  bool may_go_back = true;
};

// What Python has dropped, and what was left undeclared, is mended by later releases if at all. No release
// brings a library of the system, or a requirement that is absent.
std::vector<Suspect> suspects_of(const Fault& fault) {
  const FindingReport& finding = fault.finding;
  if (fault.holder.empty()) return {};
  if (finding.culprit == Culprit::python || finding.rule == "import-undeclared")
    return {{fault.holder, false}};
  if (finding.culprit == fault.holder || finding.rule == "not-installable") return {{fault.holder}};
  if (finding.culprit.empty()) return {};
  return {{finding.culprit}, {fault.holder}};
}

// "import flask and flask_cors", or commands. Without either, the project.
std::string what_is_broken(const std::vector<Fault>& faults, const std::string& project) {
  for (const Impact impact : {Impact::import, Impact::program}) {
    Strings broken;
    for (const Fault& fault : faults)
      if (fault.finding.impact == impact) append(broken, fault.finding.breaks);
    if (!broken.empty())
      return (impact == Impact::import ? "import " : "") + listed(report::outermost_modules(broken));
  }
  return project;
}

std::string described(const Fault& fault) {
  const std::string& message = fault.finding.message;
  return fmt::format("in {}: {}", fault.holder.empty() ? "the installation" : fault.holder, message);
}

class Constrainer {
 public:
  Constrainer(const Setup& setup, Plan& plan, const ConstrainOptions& options)
      : options_(options),
        trials_(make_trials(setup, plan)),
        environments_(trials_->environments()),
        is_narrowed_(!setup.options.settings.imports.empty()) {
    Trial first = trials_->run({}, {});
    for (const Fault& fault : first.faults)
      if (fault.finding.severity != Severity::error) tolerated_.insert(fault.identity());
    std::erase_if(first.faults, [&](const Fault& fault) { return is_tolerated(fault); });
    move_on_to(std::move(first));
  }

  Constraints run() {
    if (now_.faults.empty()) options_.tell("no error was found, so nothing needs a pin");
    const std::map<std::string, std::string> at_first = now_.versions;
    while (mend_one()) {
    }
    // A project may be the user's own. An index that has none of them is the wrong one.
    if (unlisted_ && !has_index_answered_) throw Failure(unlisted_->what());
    tell_what_is_left();
    // A later pin may have brought a project back to where it was.
    std::erase_if(found_.pins,
                  [&](const auto& pin) { return at_first.at(pin.first) == now_.versions.at(pin.first); });
    found_.install_command = trials_->command_for(found_.pins);
    found_.is_whole = now_.faults.empty();
    return std::move(found_);
  }

 private:
  struct Candidate {
    std::string pin;
    std::string version;
    std::vector<scan::Input> wheels;
  };

  // A fault with a proven cure goes first, and then one that breaks an import.
  bool mend_one() {
    std::vector<Fault> faults = now_.faults;
    std::ranges::stable_sort(faults, {}, [](const Fault& fault) {
      return std::pair(fault.finding.breaks.empty(), fault.finding.cure.empty());
    });
    for (const Fault& fault : faults)
      for (const Suspect& suspect : suspects_of(fault))
        if (searched_.emplace(suspect.project, fault.finding.culprit, fault.is_unmet_requirement()).second &&
            now_.versions.contains(suspect.project) && pin(suspect, fault))
          return true;
    return false;
  }

  // Newest first, and without the one that is installed. Each has a wheel for every target.
  std::vector<Candidate> candidates_of(const Suspect& suspect, const Fault& fault,
                                       size_t& without_wheel) const {
    Requirement wanted{.project = suspect.project};
    for (const auto& [requirer, specifier] : demands_on(suspect.project)) wanted.specifier += specifier + ",";
    if (fault.finding.culprit == suspect.project && !fault.finding.cure.empty())
      wanted.specifier += packaging::parse_requirement(fault.finding.cure).specifier;
    add_constraints(wanted, options_.pips_constraints,
                    transformed(environments_, &install::TargetEnvironment::markers), options_.tell);
    const auto wheels_among = [&](std::span<const install::OfferedFile> files) {
      std::vector<scan::Input> wheels;
      for (const install::TargetEnvironment& environment : environments_)
        if (const install::OfferedFile* file = install::best_file(files, environment);
            file != nullptr && file->is_wheel())
          wheels.push_back(file->input);
      return wheels.size() == environments_.size() ? wheels : std::vector<scan::Input>();
    };
    const std::vector<OfferedRelease> releases =
        offered_releases(options_.index, wanted, [&](auto files) { return !wheels_among(files).empty(); });
    std::vector<Candidate> candidates;
    for (const OfferedRelease& release : releases) {
      const bool is_of_use = release.obstacle.empty() &&
                             (is_newer(suspect.project, release.version) ||
                              (suspect.may_go_back && !is_installed(suspect.project, release.version)));
      if (!is_of_use) continue;
      if (std::vector<scan::Input> wheels = wheels_among(release.files); !wheels.empty())
        candidates.push_back(
            {pin_for(suspect.project, release, releases), release.version, std::move(wheels)});
      else
        ++without_wheel;
    }
    return candidates;
  }

  Trial::Demands demands_on(const std::string& project) const { return value_or(now_.demands, project, {}); }

  bool is_installed(const std::string& project, const std::string& version) const {
    return packaging::same_version(version, now_.versions.at(project));
  }
  bool is_newer(const std::string& project, const std::string& version) const {
    return packaging::ProjectVersion::parse(version) >
           packaging::ProjectVersion::parse(now_.versions.at(project));
  }

  // A release answers for what is laid to it, for the faults that it is to mend, and for any new one that has
  // no other culprit. A fault with another culprit is next, as is a project that the release requires in
  // another version.
  bool counts_against(const std::string& project, const Fault& fault) const {
    const std::string& culprit = fault.finding.culprit;
    if (culprit == project) return true;
    if (fault.is_absent_requirement()) return false;
    if (fault.holder == project && searched_.contains({project, culprit, fault.is_unmet_requirement()}))
      return true;
    return (culprit.empty() || culprit == Culprit::python || culprit == fault.holder) && !is_known(fault);
  }

  bool is_known(const Fault& fault) const { return known_.contains(fault.identity()); }
  bool is_tolerated(const Fault& fault) const {
    return fault.finding.severity != Severity::error && tolerated_.contains(fault.identity());
  }

  // Returns the faults that are mended.
  std::vector<Fault> move_on_to(Trial next) {
    std::vector<Fault> mended = std::exchange(now_, std::move(next)).faults;
    known_.clear();
    for (const Fault& fault : now_.faults) known_.insert(fault.identity());
    std::erase_if(mended, [&](const Fault& each) { return is_known(each); });
    return mended;
  }

  FaultNames faults_against(const std::string& project, const Trial& trial) const {
    FaultNames names;
    for (const Fault& fault : trial.faults)
      if (counts_against(project, fault)) names.insert(fault.identity());
    return names;
  }

  Trial try_release(const std::string& project, const Candidate& candidate,
                    const std::set<std::string>& left_out) {
    Swaps swaps = swaps_;
    swaps[project] = candidate.wheels;
    Trial trial = trials_->run(swaps, left_out);
    std::erase_if(trial.faults, [&](const Fault& fault) {
      // A part of the installation may have faults that the whole has not.
      return is_tolerated(fault) ||
             (!left_out.empty() && fault.finding.culprit != project && !is_known(fault));
    });
    const auto first =
        std::ranges::find_if(trial.faults, [&](const Fault& each) { return counts_against(project, each); });
    options_.tell_trials(fmt::format("{} {}: {}", project, candidate.version,
                                     first == trial.faults.end() ? "works" : described(*first)));
    return trial;
  }

  // The projects that neither the suspect nor the holders of its faults require. None if that would save
  // little, or if the fault could not show without them.
  std::set<std::string> bystanders_of(const std::string& project, const Fault& fault) const {
    if (is_narrowed_ || fault.finding.culprit != project) return {};
    std::set<std::string> bystanders;
    for (const auto& [name, version] : now_.versions) bystanders.insert(name);
    Strings pending{project};
    for (const Fault& each : now_.faults)
      if (counts_against(project, each)) pending.push_back(each.holder);
    while (!pending.empty()) {
      const std::string name = std::move(pending.back());
      pending.pop_back();
      if (bystanders.erase(name) > 0) append(pending, value_or(now_.required, name, {}));
    }
    std::erase_if(bystanders, [&](const std::string& name) { return swaps_.contains(name); });
    return 4 * bystanders.size() > now_.versions.size() ? bystanders : std::set<std::string>();
  }

  struct Outcome {
    const Candidate* candidate = nullptr;
    Trial trial;
  };

  // Following Python costs more than a wheel's scan. So the search leaves the bystanders out, and only what
  // it finds is tried with them. If they do not take that release, it is done again with all.
  Outcome search(const std::string& project, const std::vector<Candidate>& candidates,
                 const std::set<std::string>& left_out, std::set<std::string>& read) {
    const auto newer = std::ranges::count_if(
        candidates, [&](const Candidate& each) { return is_newer(project, each.version); });
    std::map<size_t, Trial> tried;
    const std::optional<size_t> sound = find_sound_release(
        candidates.size(), static_cast<size_t>(newer), faults_against(project, now_), [&](size_t i) {
          for (const scan::Input& wheel : candidates[i].wheels) read.insert(wheel.path);
          return faults_against(project, tried[i] = try_release(project, candidates[i], left_out));
        });
    if (!sound) return {};
    const Candidate& found = candidates[*sound];
    Trial whole = left_out.empty() ? std::move(tried.at(*sound)) : try_release(project, found, {});
    if (!faults_against(project, whole).empty()) return search(project, candidates, {}, read);
    return {&found, std::move(whole)};
  }

  bool pin(const Suspect& suspect, const Fault& fault) try {
    const std::string& project = suspect.project;
    size_t without_wheel = 0;
    const std::vector<Candidate> candidates = candidates_of(suspect, fault, without_wheel);
    has_index_answered_ = true;
    std::set<std::string> read;
    auto [found, next] = search(project, candidates, bystanders_of(project, fault), read);
    const std::string cost = fmt::format("{} read", counted(read.size(), "wheel"));
    if (found == nullptr) {
      Strings remarks{
          listed(transformed(demands_on(project),
                             [&](const auto& demand) {
                               return fmt::format("{} requires {}{}", demand.first, project, demand.second);
                             }),
                 3),
          without_wheel > 0 ? counted(without_wheel, "release") + " with no wheel for the target" : "", cost};
      std::erase(remarks, "");
      options_.tell(fmt::format("found no {} release of {} that helps ({})",
                                suspect.may_go_back ? "other" : "newer", project, join(remarks, "; ")));
      return false;
    }
    const std::vector<Fault> mended = move_on_to(std::move(next));
    options_.tell(fmt::format("{} mends {} ({}; {})", found->pin, what_is_broken(mended, fault.holder),
                              described(fault), cost));
    if (const std::string other_way = fault.finding.detail("install");
        !other_way.empty() && project == fault.holder)
      options_.tell(fmt::format("to keep the release of {} that you have, add {} in place of that pin",
                                project, other_way));
    swaps_[project] = found->wheels;
    found_.pins[project] = found->pin;
    return true;
  } catch (const install::NoSuchProject& absence) {
    options_.tell(suspect.project + " is not on the index, so no other release of it is tried");
    unlisted_ = absence;
    return false;
  }

  void tell_what_is_left() {
    std::map<std::string, Strings> lacking;
    std::set<std::string> told;
    for (const Fault& fault : now_.faults) {
      const FindingReport& finding = fault.finding;
      if (fault.is_unmet_requirement() && swaps_.contains(fault.holder)) {
        add_unique(lacking[fault.holder], finding.detail("requirement"));
        continue;
      }
      if (!told.insert(finding.help.empty() ? fault.identity() : finding.help).second) continue;
      // The help may send its reader here.
      const std::string_view help =
          std::string_view(finding.help).substr(0, finding.help.find(" (`wheelaudit"));
      options_.tell(fmt::format("no pin mends the fault {}{}", described(fault),
                                help.empty() ? "" : fmt::format("; help: {}", help)));
    }
    for (const auto& [project, requirements] : lacking)
      options_.tell(fmt::format("{} also requires {}, which the installation lacks", found_.pins.at(project),
                                listed(requirements, 6)));
    found_.needs_locking = !lacking.empty();
  }

  const ConstrainOptions& options_;
  std::unique_ptr<Trials> trials_;
  std::vector<install::TargetEnvironment> environments_;
  bool is_narrowed_;  // by --import
  Trial now_;
  FaultNames known_;  // its faults
  std::optional<install::NoSuchProject> unlisted_;
  bool has_index_answered_ = false;
  Swaps swaps_;
  FaultNames tolerated_;  // unmet requirements that were only warnings from the start
  // A project, the culprit for whose faults its releases were searched, and whether those were requirements.
  std::set<std::tuple<std::string, std::string, bool>> searched_;
  Constraints found_;
};

}  // namespace

Constraints find_constraints(const Setup& setup, Plan& plan, const ConstrainOptions& options) {
  return Constrainer(setup, plan, options).run();
}

}  // namespace wheelaudit::driver
