#include "wheelaudit/rules/culprit.hpp"

#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::rules {

namespace {

bool is_pin(const std::string& specifier) {
  return std::ranges::any_of(packaging::clauses_of(specifier), &packaging::VersionClause::is_exact);
}

bool pins(const Package& requirer, const Package& required) {
  return std::ranges::any_of(requirer.requirements, [&](const Requirement& each) {
    return each.project == normal_project_name(required.name.project) && is_pin(each.specifier);
  });
}

}  // namespace

Demands::Demands(const InputContext& input, const packaging::MarkerValues& markers, std::string project)
    : project_(std::move(project)) {
  const std::span<const analysis::Installation::Demand> all = input.installation.demands_on(project_);
  is_past_limit_ = all.size() > limits::demands_weighed;
  for (const auto& [package, requirement] : is_past_limit_ ? all.first(0) : all) {
    if (requirement->specifier.empty()) continue;
    const auto* asked = input.stacks.empty() || !requirement->is_extra
                            ? nullptr
                            : find_in(input.stacks[0]->projects, normal_project_name(package->name.project));
    if (packaging::applies(*requirement, markers, asked != nullptr ? asked->extras : Strings()) ==
        Answer::yes)
      demands_.emplace_back(package, requirement);
  }
}

// An installer takes the newest release, so the lowest upper bound of all the demands has to be spelled out.
std::string Demands::cure_within(const std::string& specifier) const {
  const auto clauses_in = [](const std::string& text) { return split_any(replace_all(text, " ", ""), ","); };
  Strings cure = clauses_in(specifier);
  Strings all = cure;
  for (const auto& [requirer, requirement] : demands_) append(all, clauses_in(requirement->specifier));
  sort_unique(all);
  if (is_past_limit_ || !packaging::admits_any_version(join(all, ","))) return "";
  std::optional<std::pair<packaging::ProjectVersion, std::string>> ceiling;
  for (const std::string& text : is_pin(specifier) ? Strings() : all)
    if (const auto clause = text.starts_with('<') || text.starts_with("==") || text.starts_with('~')
                                ? packaging::VersionClause::parse(text)
                                : std::nullopt;
        clause && (!ceiling || clause->operand() < ceiling->first))
      ceiling = {clause->operand(), text};
  if (ceiling) add_unique(cure, ceiling->second);
  return project_ + join(cure, ",");
}

// A project that pins both has been tried with just those releases, as torch with its CUDA libraries.
std::string Demands::cure_for(const Package& user, const std::string& installed) const {
  for (const auto& [requirer, requirement] : demands_)
    if (!packaging::meets(installed, requirement->specifier) &&
        (requirer == &user || (is_pin(requirement->specifier) && pins(*requirer, user))))
      return cure_within(requirement->specifier);
  return "";
}

std::string Demands::obstacle_to(const std::string& specifier) const {
  for (const auto& [requirer, requirement] : demands_)
    if (!packaging::admits_any_version(specifier + "," + requirement->specifier))
      return fmt::format("{} {} requires {}", requirer->name.project, requirer->name.version,
                         requirement->text);
  return "";
}

void lay_to(const InputContext& input, const packaging::MarkerValues& markers, const Package& culprit,
            const Package* user, Finding& finding) {
  finding.culprit = {normal_project_name(culprit.name.project), culprit.name.version};
  if (user != nullptr)
    finding.cure = Demands(input, markers, finding.culprit->project).cure_for(*user, culprit.name.version);
}

void name_provider(const InputContext& input, const analysis::Platform& platform, const File& library,
                   const File& user, Finding& finding) {
  finding.details["provider"] = library.member;
  // As in conda's `lib`, it may belong to no Python project.
  if (library.package == nullptr && input.tree.is_complete()) finding.culprit = Culprit();
  if (library.package != nullptr && library.package != user.package)
    lay_to(input, analysis::markers_for(input.tree, &platform), *library.package, user.package, finding);
}

}  // namespace wheelaudit::rules
