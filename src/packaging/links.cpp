#include "wheelaudit/packaging/links.hpp"

namespace wheelaudit::packaging {

namespace {

void extend(std::set<std::string>& reached, const std::map<std::string, std::set<std::string>>& edges) {
  Strings pending(reached.begin(), reached.end());
  while (!pending.empty()) {
    const auto next = edges.find(pending.back());
    pending.pop_back();
    if (next == edges.end()) continue;
    for (const std::string& project : next->second)
      if (reached.insert(project).second) pending.push_back(project);
  }
}

}  // namespace

void ProjectLinks::add(const std::string& project, const std::string& requirement) {
  requirements_[project].insert(requirement);
  dependents_[requirement].insert(project);
}

std::set<std::string> ProjectLinks::linked_to(const std::string& project) const {
  std::set<std::string> linked{project};
  extend(linked, dependents_);
  extend(linked, requirements_);
  linked.erase(project);
  return linked;
}

}  // namespace wheelaudit::packaging
