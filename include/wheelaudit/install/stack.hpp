// What an installer knows of the projects that are installed together: those that --stack or pins pick for
// one target environment, or those of an environment.
#pragma once

#include "wheelaudit/install/target_environment.hpp"

namespace wheelaudit::install {

// What pip makes of a project that a wheel requires, and that no requirements file lists.
struct Unlisted {
  std::map<std::string, std::string> versions;  // that constraints pin
  bool needs_hash = false;
  std::set<std::string> with_hash;  // from a constraint
};

struct Stack {
  struct Project {
    std::string version;                  // empty if only its build will tell
    Strings extras;                       // that are asked of it
    bool is_installable = true;           // if not, it is absent all the same
    Strings refused_versions;             // of the files that do not install
    bool overrides_requirements = false;  // it is installed even if another's requirement excludes it
  };

  TargetEnvironment environment;
  std::map<std::string, Project> projects;  // by name, in normal form
  Unlisted unlisted;
  bool has_rivals = false;  // its target has other stacks, as for other Pythons
};

// As for `pip check`, no extras count: an environment does not record which were asked for.
Stack stack_of_environment(const Tree& environment);

}  // namespace wheelaudit::install
