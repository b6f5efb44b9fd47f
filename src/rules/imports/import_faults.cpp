#include "rules/imports/import_faults.hpp"

#include "wheelaudit/analysis/imports/promised_pythons.hpp"
#include "wheelaudit/analysis/imports/walk.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::rules {

namespace {

using analysis::ImportFault;
using python::Minors;

// The Pythons that a wheel's makers have stood up for. Past the bounds of its tags and of Requires-Python,
// its classifiers tell. They may be older than the tables.
Minors vouched_minors(const Package& wheel) {
  constexpr std::uint32_t far_ahead = 30;
  constexpr std::string_view classifier = "Programming Language :: Python :: 3.";
  const Headers fields = wheel.metadata.value_or(Headers());
  Minors classified = 0;
  for (const std::string& each : fields.all("Classifier"))
    if (const auto minor =
            each.starts_with(classifier) ? parse_number(each.substr(classifier.size())) : std::nullopt;
        minor && *minor < far_ahead)
      classified |= Minors{1} << *minor;
  Minors admitted = 0;
  for (const python::PythonInstallation& python : python::cpythons_served_by(wheel, 0, far_ahead))
    admitted |= Minors{1} << python.version[1];
  const Minors start = (admitted & 1) == 0 ? admitted : classified;
  if (start == 0) return 0;
  const auto first = static_cast<std::uint32_t>(std::countr_zero(start));
  const Minors end = (admitted >> far_ahead) == 0 ? admitted : classified | (Minors{1} << first);
  return admitted & python::minors_between(first, static_cast<std::uint32_t>(std::bit_width(end)) - 1);
}

// A fault that these Pythons do not have is at most a note.
Minors deciding_minors(const Package& wheel, Minors served) {
  const Minors vouched = served & vouched_minors(wheel);
  return vouched != 0 ? vouched : served & -served;
}

// A fault on every Python that was tried may yet spare an older one.
bool is_beyond_the_promise(const FaultContext& context, const ImportFault& fault) {
  if (fault.minors == 0 || context.markers.contains("python_version")) return false;
  const Minors vouched = vouched_minors(*context.tree.wheel());
  const bool depends_on_python = fault.minors != context.tried ||
                                 fault.lack == python::Step::Lack::standard_module ||
                                 (fault.lack == python::Step::Lack::name && fault.provider == nullptr);
  return (fault.minors & vouched) == 0 &&
         (depends_on_python || (vouched != 0 && fault.lack == python::Step::Lack::syntax));
}

std::optional<Finding> describe(const FaultContext& context, const ImportFault& fault) {
  using enum python::Step::Lack;
  switch (fault.lack) {
    case submodule:
      return describe_absent_submodule(context, fault);
    case project:
      return describe_absent_project(context, fault);
    case standard_module:
      return describe_absent_standard_module(context, fault);
    case name:
      return describe_absent_name(context, fault);
    case syntax:
      return describe_syntax(context, fault);
    case consent:
      break;
  }
  return describe_raise(context, fault);
}

void report(const FaultContext& context, const ImportFault& fault, Findings& out) {
  std::optional<Finding> finding = describe(context, fault);
  if (!finding) return;
  // Where another project would have served, as a backport does, the fault weighs as much as its absence.
  for (const std::string& module :
       fault.lack != python::Step::Lack::submodule ? fault.other_projects : Strings()) {
    ImportFault other = fault;
    other.name = module;
    const std::optional<Finding> absence = describe_absent_project(context, other);
    if (!absence) return;
    finding->severity = std::max(finding->severity, absence->severity);
    finding->fails_by_design = finding->fails_by_design || absence->fails_by_design;
  }
  const auto lower_to = [&](Severity severity) { finding->severity = std::max(finding->severity, severity); };
  if (!fault.is_reached) lower_to(Severity::note);
  if (fault.breakage.reach == Reach::plugin) lower_to(Severity::warning);
  if (is_beyond_the_promise(context, fault))
    lower_to(context.settings.upload ? Severity::warning : Severity::note);
  if (finding->severity != Severity::error) finding->python_says = {};
  finding->member = fault.member;
  if (fault.line > 0) {
    finding->evidence.insert(finding->evidence.begin(), fmt::format("line {}", fault.line));
    finding->details["line"] = std::int64_t{fault.line};
  }
  if (fault.minors != 0 && fault.minors != context.tried)
    finding->details["pythons"] = python::describe_minors(fault.minors);
  const bool names_a_module =
      fault.lack != python::Step::Lack::syntax && fault.lack != python::Step::Lack::consent;
  fault.breakage.apply_to(*finding, names_a_module ? Strings{fault.name} : Strings());
  out.push_back(std::move(*finding));
}

Findings findings_of(const FaultContext& context, const std::vector<ImportFault>& faults) {
  Findings findings;
  for (const ImportFault& fault : faults) report(context, fault, findings);
  return findings;
}

// A package may fall back on a project that it does not require, once its own binary has failed to load. That
// binary is then the cause, and the project would not be missed without it.
void excuse_fallbacks(const PlatformContext& context, Findings& findings) {
  const auto is_undeclared = [](const Finding& each) {
    return each.rule == import_undeclared.id && each.severity == Severity::error;
  };
  const auto fails = [](const analysis::Load& load) { return load.succeeds == false; };
  if (std::ranges::none_of(findings, is_undeclared) || std::ranges::none_of(context.graph.loads, fails))
    return;
  python::Code& code = context.reach.evidence().code();
  analysis::Requests if_all_load;
  analysis::ImportMemo memo;
  size_t steps_left = limits::replay_steps;
  analysis::walk_top_roots({code, nullptr, if_all_load, memo, steps_left}, context.reach.tops());
  for (Finding& finding : findings) {
    const auto is_it = [&](const analysis::Requests::Absent& absent) {
      return absent.step->at.file->member == finding.member && absent.step->name == finding.cause.subjects[0];
    };
    if (is_undeclared(finding) && std::ranges::none_of(if_all_load.absent, is_it))
      finding.severity = Severity::note;
  }
}

}  // namespace

std::vector<const Requirement*> FaultContext::requirements_of(const Package* package) const {
  std::vector<const Requirement*> applying;
  if (package == nullptr) return applying;
  const auto* project =
      stacks.empty() ? nullptr : find_in(stacks[0]->projects, normal_project_name(package->name.project));
  for (const Requirement& requirement : package->requirements)
    if (packaging::applies(requirement, markers, project != nullptr ? project->extras : Strings()) !=
        Answer::no)
      applying.push_back(&requirement);
  return applying;
}

bool FaultContext::stops_what_is_wanted(const ImportFault& fault) const {
  if (!wanted) wanted = find_wanted_imports(*platform, markers);
  return std::ranges::any_of(fault.breakage.stops,
                             [&](const std::string& name) { return wanted->contains(name); });
}

std::optional<Culprit> FaultContext::python_as_culprit() const {
  if (!tree.is_complete() && (platform == nullptr || !markers.contains("python_version")))
    return std::nullopt;
  return Culprit{std::string(Culprit::python), value_or(markers, "python_version", "")};
}

std::string_view FaultContext::place() const {
  return tree.is_on_disk() ? "installed" : tree.is_complete() ? "in any wheel" : "in the wheel";
}

std::string pythons_with(const FaultContext& context, const ImportFault& fault) {
  return "Python " + (fault.minors != 0 ? python::describe_minors(fault.minors)
                                        : value_or(context.markers, "python_version", "3"));
}

std::string advice_on_pythons(Minors having) {
  const int first = std::countr_zero(having);
  if (having == 0) return "no Python from 3.8 on has it, so correct the name or use what replaces it";
  if (having == python::known_minors()) return "import it only where it is needed, or under a `try`";
  return std::bit_width(having) == std::bit_width(python::known_minors())
             ? fmt::format(
                   "it came with Python 3.{0}, so say Requires-Python: >=3.{0}, or use a backport before "
                   "that",
                   first)
             : fmt::format(
                   "Python 3.{0} has removed it, so use what replaces it, or say Requires-Python: <3.{0}",
                   std::bit_width(having));
}

std::string remedy_by_python(Minors having) {
  if (having == 0) return "use a newer release of the project";
  const bool is_removed = std::bit_width(having) < std::bit_width(python::known_minors());
  return fmt::format("use Python {}, or {} release of the project", python::describe_minors(having, "or"),
                     is_removed ? "a newer" : "an older");
}

Quote python_error_of(const ImportFault& fault) {
  const size_t dot = fault.name.rfind('.');
  if (fault.is_told_by_code) return {};
  return {fault.errors == python::module_not_found_error ? fmt::format("No module named '{}'", fault.name)
          : fault.errors == python::import_error
              ? fmt::format("cannot import name '{}'", fault.name.substr(dot + 1))
              : fmt::format("module '{}' has no attribute '{}'", fault.name.substr(0, dot),
                            fault.name.substr(dot + 1)),
          !fault.may_be_hidden};
}

void check_imports(const InputContext& input, const PlatformContext* context, Findings& out) {
  const Tree& tree = input.tree;
  FaultContext there{input, context,
                     analysis::markers_for(tree, context != nullptr ? &context->platform : nullptr)};
  const bool wants_all = context != nullptr || input.settings.shows_notes || input.settings.upload;
  python::Code code(tree, there.markers);
  const std::vector<ImportFault> faults =
      context != nullptr ? context->reach.import_faults()
                         : analysis::find_suspected_faults(
                               code, nullptr, wants_all ? analysis::Extent::all : analysis::Extent::reached);
  if (context != nullptr && tree.is_complete()) {
    Findings findings = findings_of(there, faults);
    excuse_fallbacks(*context, findings);
    return append(out, findings);
  }

  analysis::PromisedPythons promised(tree, there.markers);
  if (context != nullptr) promised.dlopen_model = context->reach.model_for_replays();
  const auto findings_on = [&](Minors minors) {
    std::vector<ImportFault> all = faults;
    there.tried = promised.minors = minors;
    // The rules of the input run as a task that may not wait for others.
    promised.add_faults(all, context != nullptr ? context->reach.evidence().code() : code,
                        input.settings.upload, context != nullptr ? input.installation.pool() : nullptr);
    return findings_of(there, all);
  };
  const Minors served = promised.minors;
  const Minors deciding = wants_all ? served : deciding_minors(*tree.wheel(), served);
  const auto is_note = [](const Finding& finding) { return finding.severity == Severity::note; };
  if (deciding == served || !std::ranges::all_of(findings_on(deciding), is_note))
    append(out, findings_on(served));
}

}  // namespace wheelaudit::rules
