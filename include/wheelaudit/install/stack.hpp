// A stack is what is installed together: the wheels that --stack picks for one target environment, or an
// environment.
#pragma once

#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/install/target_environment.hpp"

namespace wheelaudit::install {

// One tree, loaded on the stack's platform.
struct LoadedDistribution {
  const analysis::LoadGraph& graph;
  const analysis::Reachability& reach;
};

// A library that one distribution brings into the process, where it may trouble another: a different library
// goes by the same name, or together they take more static TLS than there is.
struct ProcessLibrary {
  const File* file;
  const Package* owner;              // whose code loads it
  Strings contested_names;           // under which another distribution loads something else
  std::vector<const File*> brought;  // all the libraries that it needs
  std::uint64_t static_tls = 0;
  std::uint64_t optional_tls_share =
      0;                  // if it can do without: how much all such libraries may take together
  std::string needed_as;  // if it takes static TLS, and is not opened by its path
  analysis::Breakage breakage;
};

// Those of one process, with what every wheel of a stack asks about them.
struct ProcessLibraries {
  using List = std::vector<const ProcessLibrary*>;

  // The static TLS that distributions take together, where a failure would break something.
  struct SharedTls {
    std::uint64_t total = 0;
    Strings projects;
    List takers;
    std::map<const Package*, List> takers_by_owner;
  };

  std::vector<std::unique_ptr<const ProcessLibrary>> all;
  std::map<std::string_view, List> by_contested_name;
  SharedTls shared_tls;
};

// The names that can be imported: top-level ones, and those in namespace packages.
class ProvidedModules {
 public:
  void add(const Tree& tree);
  // As python::FindAbsent.
  std::string_view absent_part(std::string_view module) const;

 private:
  std::set<std::string, std::less<>> whole_;
  std::set<std::string, std::less<>> namespaces_;
};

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
  ProvidedModules modules;
  ProcessLibraries process_libraries;  // none for an environment, whose own loads show them
};

// As for `pip check`, no extras count: an environment does not record which were asked for.
Stack stack_of_environment(const Tree& environment);

}  // namespace wheelaudit::install
