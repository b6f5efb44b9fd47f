#include "wheelaudit/driver/siblings/related_wheels.hpp"

namespace wheelaudit::driver {

RelatedWheels::RelatedWheels(WheelGraph& graph, const scan::WheelListing& wheel, Strings* questions,
                             bool is_stack)
    : graph_(graph),
      questions_(questions),
      is_stack_(is_stack),
      own_(graph.describe(wheel)),
      view_(graph.view_of(own_)),
      own_picks_(view_.picks_for(own_)) {
  for (const WheelGraph::Pick& pick : own_picks_) required_[pick.project] = installed(pick);
}

void RelatedWheels::note(std::string_view relation, std::string_view name) const {
  if (questions_ != nullptr) questions_->push_back(fmt::format("{} {}", relation, name));
}

std::map<std::string, analysis::Siblings::Required> RelatedWheels::required_wheels() const {
  std::map<std::string, analysis::Siblings::Required> required;
  for (const auto& [project, wheel, newest] : own_picks_) {
    note("project", project->name);
    if (const Wheel* given = wheel != nullptr ? wheel : newest)
      required[project->name] = {given->listing->name.version, given == wheel};
  }
  return required;
}

std::string RelatedWheels::numpy_version() {
  Strings specifiers;
  for (const Requirement& each : own_.listing->requirements)
    if (each.project == "numpy" && !each.is_extra && packaging::may_apply(each, view_.markers()))
      specifiers.push_back(each.specifier);
  note("project", "numpy");
  for (const Wheel* candidate : graph_.project("numpy").wheels) {
    const auto admits_it = [&](const std::string& specifier) {
      return candidate->version->satisfies(specifier);
    };
    if (candidate->version && view_.admits(*candidate) &&
        (is_stack_ || specifiers.empty() || std::ranges::any_of(specifiers, admits_it)))
      return candidate->listing->name.version;
  }
  return "";
}

const WheelGraph::Wheel* RelatedWheels::linked_directly(const Project& project) {
  if (&project == own_.project) return &own_;
  note("project", project.name);
  if (const Wheel* dependent = view_.newest_that_accepts(project, own_)) return dependent;
  return value_or(required_, &project, nullptr);
}

const WheelGraph::Wheel* RelatedWheels::linked(const Project& project) {
  if (const Wheel* direct = linked_directly(project)) return direct;
  if (walked_.empty()) walk();
  return walked_[project.number];
}

// The nearest wheel to name a project settles its version.
void RelatedWheels::walk() {
  walked_.resize(graph_.project_count());
  WheelGraph::Wheels order;
  const auto choose = [&](const Wheel* wheel) {
    if (walked_[wheel->project->number] == nullptr) order.push_back(walked_[wheel->project->number] = wheel);
  };
  choose(&own_);
  const WheelGraph::Wheels own_dependents = view_.dependents_of(own_);
  for (size_t next = 0; next < order.size(); ++next) {
    note("requirement", order[next]->project->name);
    std::ranges::for_each(next == 0 ? own_dependents : view_.known_dependents_of(*order[next]), choose);
  }
  std::vector<bool> is_unsuitable(walked_.size());
  for (size_t next = 0; next < order.size(); ++next) {
    for (const WheelGraph::Pick& pick : next == 0 ? own_picks_ : view_.known_picks_for(*order[next])) {
      const Project* project = pick.project;
      const Wheel* wheel = installed(pick);
      if (walked_[project->number] != nullptr || is_unsuitable[project->number]) continue;
      note("project", project->name);
      if (wheel != nullptr) choose(wheel);
      is_unsuitable[project->number] = wheel == nullptr;
    }
  }
}

const scan::WheelListing* RelatedWheels::supplier_of(const std::string& library, bool is_opened_by_name) {
  note("library", library);
  const std::span<const WheelGraph::Holders> holders = graph_.holders_of(library);
  for (const auto find : {&RelatedWheels::linked_directly, &RelatedWheels::linked})
    for (const auto& [project, wheels] : holders)
      if (const Wheel* wheel = (this->*find)(*project); wheels.contains(wheel)) return wheel->listing;
  if (!is_opened_by_name) return nullptr;

  const Wheel* newest = nullptr;
  for (const WheelGraph::Holders& each : holders) {
    if (linked(*each.project) != nullptr || own_.specifiers.contains(each.project)) continue;
    const auto found = std::ranges::find_if(each.project->wheels, [&](const Wheel* wheel) {
      return each.wheels.contains(wheel) && view_.admits(*wheel);
    });
    if (found != each.project->wheels.end() && (newest == nullptr || (*found)->version > newest->version))
      newest = *found;
  }
  return newest != nullptr ? newest->listing : nullptr;
}

std::vector<const scan::WheelListing*> RelatedWheels::holders_of(const std::string& library) {
  std::vector<const scan::WheelListing*> others;
  for (const auto& [project, wheels] : graph_.holders_of(library))
    for (const Wheel* wheel : wheels)
      if (project != own_.project) others.push_back(wheel->listing);
  return others;
}

}  // namespace wheelaudit::driver
