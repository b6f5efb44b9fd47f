
#include "rules/crashes/loaded_code.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/install/absent_projects.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/culprit.hpp"

namespace wheelaudit::rules {

namespace {

// A requirement that the stack does not meet, and how that shows.
struct Unmet {
  enum class Outcome : std::uint8_t { unseen, marker_unknown, conflict, constrained, no_hash, import_fails };

  const Requirement& requirement;
  Outcome outcome = Outcome::unseen;
  const install::Stack::Project* installed = nullptr;  // in another version
  const install::FailingImport* failing = nullptr;
};

class RequirementCheck {
  using enum Unmet::Outcome;

 public:
  RequirementCheck(const InputContext& input, const PlatformContext* context, const install::Stack& stack,
                   Findings& out)
      : input_(input),
        tree_(input.tree),
        context_(context),
        stack_(stack),
        out_(out),
        markers_(markers_there()),
        code_(input.installation.code(
            analysis::markers_for(tree_, context != nullptr ? &context->platform : nullptr))) {
    if (context == nullptr) {
      analysis::ImportMemo memo;
      size_t steps_left = limits::replay_steps;
      analysis::walk_top_roots({code_, nullptr, without_platform_, memo, steps_left},
                               analysis::find_top_roots(code_));
    }
    for (const analysis::Requests::Absent& absent :
         context != nullptr ? context->reach.absences() : without_platform_.absent)
      absences_[absent.step->at.file->package].push_back(&absent);
  }

  void check(const Package& package) {
    const install::Stack::Project* own = installed(normal_project_name(package.name.project));
    if (own == nullptr) return;
    std::vector<const Requirement*> absent;
    Strings absent_projects;
    std::set<std::string_view> seen;
    for (const Requirement& requirement : package.requirements) {
      const Answer answer = packaging::applies(requirement, markers_, own->extras);
      const install::Stack::Project* project = installed(requirement.project);
      if (answer == Answer::no || (project != nullptr && is_met(requirement, *project))) continue;
      if (answer == Answer::unknown) {
        add(package, {requirement, marker_unknown, project});
      } else if (project != nullptr) {
        add(package, {requirement, project->overrides_requirements ? unseen : conflict, project});
      } else {
        absent.push_back(&requirement);
        if (seen.insert(requirement.project).second) absent_projects.push_back(requirement.project);
      }
    }
    std::map<std::string, install::FailingImport> failing =
        install::find_failing_imports(code_, package, absent_projects, absences_[&package]);
    if (context_ != nullptr && !absent.empty()) add_failing_binaries(package, absent_projects, failing);
    for (const Requirement* requirement : absent)
      if (const auto found = failing.find(requirement->project); found != failing.end())
        add(package, {*requirement, import_fails, nullptr, &found->second});
      else
        add(package, {*requirement, outcome_on_index(*requirement)});
  }

 private:
  packaging::MarkerValues markers_there() const {
    packaging::MarkerValues values = stack_.environment.markers;
    values.merge(analysis::markers_for(tree_, context_ != nullptr ? &context_->platform : nullptr));
    return values;
  }

  const install::Stack::Project* installed(const std::string& project) const {
    const auto found = stack_.projects.find(project);
    return found != stack_.projects.end() && found->second.is_installable ? &found->second : nullptr;
  }

  // A project that is built from source has no version.
  static bool is_met(const Requirement& requirement, const std::string& version) {
    return version.empty() || packaging::meets(version, requirement.specifier);
  }

  // pip takes the file at a requirement's address, and so refuses another version. `pip check` does not look.
  static bool is_met(const Requirement& requirement, const install::Stack::Project& project) {
    if (!requirement.has_url || project.overrides_requirements) return is_met(requirement, project.version);
    const WheelName named =
        packaging::parse_wheel_name(net::percent_decoded(base_name(before(requirement.text, "?#"))));
    return !named.fault.empty() || project.version.empty() ||
           packaging::meets(project.version, "==" + named.version);
  }

  // A binary needs a project for its libraries, or for what it imports as it starts: NumPy's C API, or the
  // back end of cffi (`_cffi_init` in its _cffi_include.h).
  void add_failing_binaries(const Package& package, const Strings& absent,
                            std::map<std::string, install::FailingImport>& failing) {
    const auto add_loss = [&](const std::string& project, const std::string& module,
                              const analysis::Breakage& breakage) {
      if (!is_breakage(breakage.impact) || breakage.is_inferred) return;
      if (const auto [known, is_new] = failing.emplace(project, install::FailingImport{module, breakage});
          !is_new)
        known->second.breakage.merge(breakage);
    };
    const auto is_due = [&](const std::string& project) { return contains(absent, project); };
    for_each_loaded_code(
        *context_, [&](const analysis::Load& /*load*/, const File& file, const Slice& slice) {
          if (file.package != &package) return;
          if (slice.code.numpy && is_due("numpy"))
            add_loss("numpy", "numpy", context_->reach.breakage_of(file));
          if (is_due("cffi") && python::is_extension_module(file) && code_.may_mention(file, "_cffi_backend"))
            add_loss("cffi", "_cffi_backend", context_->reach.breakage_of(file));
        });
    for (const analysis::Load& load : context_->graph.loads) {
      for (const analysis::MissingLibrary& library : load.missing_libraries)
        if (const analysis::Provider& provider = context_->reach.providers().of(load, library);
            provider.requirement != nullptr && load.at(library.requester).file->package == &package &&
            is_due(provider.requirement->project))
          add_loss(provider.requirement->project, "", context_->reach.breakage_of(load));
    }
  }

  // pip would look for it on the index, unless the files that it was given rule that out.
  Unmet::Outcome outcome_on_index(const Requirement& requirement) const {
    const std::string& project = requirement.project;
    const install::Unlisted& unlisted = stack_.unlisted;
    if (stack_.projects.contains(project)) return unseen;
    if (unlisted.versions.contains(project) && !is_met(requirement, unlisted.versions.at(project)))
      return constrained;
    return unlisted.needs_hash && !unlisted.with_hash.contains(project) && !requirement.has_url ? no_hash
                                                                                                : unseen;
  }

  // A release that meets it, and of which no file installs there.
  static const std::string* refused_version(const Unmet& unmet) {
    if (unmet.installed == nullptr) return nullptr;
    for (const std::string& version : unmet.installed->refused_versions | std::views::reverse)
      if (is_met(unmet.requirement, version)) return &version;
    return nullptr;
  }

  // Nothing is known to stand in the way of installing what it asks for.
  bool has_plain_cure(const Unmet& unmet) const {
    return !contains(std::array{marker_unknown, constrained, no_hash}, unmet.outcome) &&
           !unmet.requirement.has_url && refused_version(unmet) == nullptr &&
           (unmet.installed != nullptr || !stack_.projects.contains(unmet.requirement.project));
  }

  std::string help_for(const Unmet& unmet) const {
    const std::string& project = unmet.requirement.project;
    if (unmet.outcome == marker_unknown)
      return markers_.contains("python_full_version") && markers_.contains("platform_machine")
                 ? "no target tells whether that condition holds, so look on the machine"
                 : "to settle whether it applies, give --python-version and --target, or a profile";
    if (unmet.outcome == constrained)
      return fmt::format("a constraint pins {} {}, which does not meet it; change the constraint", project,
                         stack_.unlisted.versions.at(project));
    if (unmet.outcome == no_hash) return "compile the requirements file again";
    if (unmet.installed == nullptr)
      return tree_.is_on_disk() ? "install " + project
                                : fmt::format("add a wheel of {} to the stack", project);
    if (const std::string* version = refused_version(unmet))
      return fmt::format(
          "{} {} would do, but none of its files installs there; find another build of it, or another "
          "release of what requires it",
          project, *version);
    const std::string obstacle = Demands(input_, markers_, project).obstacle_to(unmet.requirement.specifier);
    return obstacle.empty() ? fmt::format("use another release of {}, or of what requires it", project)
                            : fmt::format("{}, so use another release of one of the two", obstacle);
  }

  static std::string consequence_of(const Unmet& unmet) {
    if (unmet.outcome == conflict || unmet.outcome == constrained)
      return "pip will say: ResolutionImpossible";
    if (unmet.outcome == no_hash) return "pip will refuse, since every project needs a hash once one has";
    return "";
  }

  static Quote python_says(const install::FailingImport& failing) {
    const std::string& module = failing.module;
    const size_t dot = module.rfind('.');
    if (module.empty()) return {};
    return {failing.is_taken_from_namespace ? fmt::format("cannot import name '{}' from '{}'",
                                                          module.substr(dot + 1), module.substr(0, dot))
                                            : fmt::format("No module named '{}'", module),
            !failing.may_be_hidden};
  }

  Cause cause_of(const Unmet& unmet) const {
    const Requirement& requirement = unmet.requirement;
    const std::string& project = requirement.project;
    const std::string place =
        tree_.is_on_disk() ? "installed"
                           : "in the stack" + (stack_.has_rivals ? " for " + stack_.environment.title() : "");
    const std::string condition = unmet.outcome == marker_unknown ? ", where " + requirement.marker : "";
    if (unmet.installed != nullptr) {
      const std::string& version = unmet.installed->version;
      return {
          "version",
          {project},
          fmt::format("requires {}, but {} {} is {}{}", requirement.text, project, version, place, condition),
          help_for(unmet),
          consequence_of(unmet),
          "",
          fmt::format("does not accept {} {}, which is {}{}", project, version, place, condition)};
    }
    const std::string absence =
        (stack_.projects.contains(project) ? "has no file for " + stack_.environment.title()
                                           : "is not " + place) +
        condition;
    return {"absent",
            {project},
            fmt::format("requires {}, which {}", requirement.text, absence),
            help_for(unmet),
            consequence_of(unmet),
            "",
            fmt::format("requires {}, which {}", project, absence)};
  }

  void add(const Package& package, const Unmet& unmet) {
    const Requirement& requirement = unmet.requirement;
    const bool is_unknown = unmet.outcome == marker_unknown && context_ != nullptr &&
                            context_->against == PlatformContext::Against::target && tree_.is_stack();
    const auto [severity, impact] =
        unmet.outcome == unseen || is_unknown ? std::pair(Severity::warning, Impact::use)
        : unmet.outcome == marker_unknown     ? std::pair(Severity::note, Impact::none)
                                              : std::pair(Severity::error, Impact::install);
    Finding& finding = out_.emplace_back(
        Finding{.cause = cause_of(unmet),
                .member = join_path(package.dist_info, "METADATA"),
                .severity = severity,
                .impact = impact,
                .evidence = {"requires " + requirement.text +
                             (requirement.is_extra ? "; " + requirement.marker : "")},
                .details = {{"project", requirement.project}, {"requirement", requirement.text}},
                .flags = {.unknown = is_unknown},
                .distribution = package.name.project});
    finding.culprit = Culprit();
    if (unmet.installed != nullptr) {
      finding.details["installed"] = unmet.installed->version;
      finding.culprit = {requirement.project, unmet.installed->version};
    }
    if (has_plain_cure(unmet))
      finding.cure = Demands(input_, markers_, requirement.project).cure_within(requirement.specifier);
    if (!finding.cure.empty() && !requirement.extras.empty())
      finding.cure.insert(requirement.project.size(), fmt::format("[{}]", join(requirement.extras, ",")));
    if (const install::FailingImport* failing = unmet.failing) {
      failing->breakage.apply_to(finding, {failing->module.empty() ? requirement.project : failing->module});
      finding.python_says = python_says(*failing);
    }
  }

  const InputContext& input_;
  const Tree& tree_;
  const PlatformContext* context_;
  const install::Stack& stack_;
  Findings& out_;

  packaging::MarkerValues markers_;
  python::Code& code_;
  analysis::Requests without_platform_;
  std::map<const Package*, std::vector<const analysis::Requests::Absent*>> absences_;
};

void check_requirements(const InputContext& input, const PlatformContext* context, Findings& out) {
  if (!input.tree.is_complete() || input.stacks.empty()) return;
  RequirementCheck check(input, context, *input.stacks[0], out);
  for (const auto& package : input.tree.packages) check.check(*package);
}

}  // namespace

extern const Rule requirement_unmet{
    .id = "requirement-unmet",
    .summary = "a stack or an environment lacks a requirement, or has a version that it excludes",
    .severity = "error if an import needs the absent project or installers refuse the versions, else warning",
    .explanation =
        "This is what `pip check` reports, before anything is installed. Markers are those of the target. An "
        "absent project is an error if a module imports it with no guard, or a binary needs its libraries. "
        "A version that is excluded is an error in a stack and in a requirements file, which pip and uv "
        "refuse to install. It is only a warning in an environment and in a lock file, since those are "
        "installed as they stand. A requirements file with hashes must list every project. "
        "In a stack, the extras that one wheel asks of another count too. If too little is known to tell "
        "whether a marker holds, a target is shown as unknown, and otherwise the finding is a note.",
    .example = {"torch 2.6.0 requires `sympy==1.13.1`, and the stack has sympy 1.14.",
                "Install `sympy==1.13.1`."},
    .label =
        [](const FindingReport& finding) {
          const std::string version = finding.detail("installed");
          return version.empty() ? "no " + finding.detail("project")
                                 : finding.detail("project") + " " + version;
        },
    .check_needs =
        [](const InputContext& input, const Needs& needs, Findings& out) {
          if (needs.tags.empty()) check_requirements(input, nullptr, out);  // it is loaded on no platform
        },
    .check_platform = [](const PlatformContext& context,
                         Findings& out) { check_requirements(context, &context, out); }};

}  // namespace wheelaudit::rules
