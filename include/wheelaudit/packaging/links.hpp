#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::packaging {

// The projects that an installer may put beside one another, by Requires-Dist.
class ProjectLinks {
 public:
  void add(const std::string& project, const std::string& requirement);

  // What `project` requires, what requires it, and all that those require, directly or not.
  // A plug-in often declares the libraries of a package that it depends on.
  std::set<std::string> linked_to(const std::string& project) const;

 private:
  std::map<std::string, std::set<std::string>> requirements_;
  std::map<std::string, std::set<std::string>> dependents_;
};

}  // namespace wheelaudit::packaging
