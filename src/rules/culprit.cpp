#include "wheelaudit/rules/culprit.hpp"

#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::rules {

namespace {

bool is_pin(const std::string& specifier) {
  return std::ranges::any_of(packaging::clauses_of(specifier), &packaging::VersionClause::is_exact);
}

// `<3` takes nothing from `<2`.
bool excludes_some_of(const std::string& specifier, const std::string& clause) {
  return std::ranges::any_of(packaging::clauses_of(clause), [&](const packaging::VersionClause& each) {
    return packaging::admits_any_version(specifier +
                                         ",>=" + std::string(before(each.operand().normal_text(), "+")));
  });
}

bool pins(const Package& requirer, const Package& required) {
  return std::ranges::any_of(requirer.requirements, [&](const Requirement& each) {
    return each.project == normal_project_name(required.name.project) && is_pin(each.specifier);
  });
}

}  // namespace

Demands::Demands(const InputContext& input, const packaging::MarkerValues& markers, std::string project)
    : project_(std::move(project)) {
  if (!input.tree.is_complete()) return;
  for (const auto& package : input.tree.packages) {
    for (const Requirement& requirement : package->requirements) {
      if (requirement.project != project_ || requirement.specifier.empty()) continue;
      const auto* asked = input.stacks.empty() ? nullptr
                                               : find_in(input.stacks[0]->projects,
                                                         normal_project_name(package->name.project));
      if (packaging::applies(requirement, markers, asked != nullptr ? asked->extras : Strings()) ==
          Answer::yes)
        demands_.emplace_back(package.get(), &requirement);
    }
  }
}

// An installer takes the newest release, so the upper bounds of the other demands have to be spelled out.
std::string Demands::cure_within(const std::string& specifier) const {
  const auto clauses_in = [](const std::string& text) { return split_any(replace_all(text, " ", ""), ","); };
  Strings cure = clauses_in(specifier);
  Strings all = cure;
  for (const auto& [requirer, requirement] : demands_) append(all, clauses_in(requirement->specifier));
  if (!packaging::admits_any_version(join(all, ","))) return "";
  for (const std::string& clause : is_pin(specifier) ? Strings() : all)
    if (!clause.starts_with('>') && !clause.starts_with('!') && excludes_some_of(join(cure, ","), clause))
      add_unique(cure, clause);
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
