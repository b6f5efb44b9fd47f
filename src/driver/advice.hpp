// What to do about a finding, in the words of its reader's world. A builder changes the build. Whoever
// installs changes what is installed, with the tool that installed it.
#pragma once

#include "wheelaudit/model/finding.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::driver {

class Advisor {
 public:
  // The input may be one wheel of an installation. Without a tree, the advice is general.
  Advisor(const Tree* input, std::string path, bool is_installation);

  std::string for_builder(const Finding& finding) const;
  std::string for_installer(const Finding& finding);
  // The wheel, or the distribution of an environment, that the finding is about. Null if there is none.
  const Package* holder_of(const Finding& finding) const;
  // A library that a package of conda lacks should come from conda, and not from the system.
  bool is_library_of_conda(const Finding& finding) const;

 private:
  const Package* installed(std::string_view project) const;
  std::string how_to_install(const std::string& requirement, const Package* holder);
  std::string by_conda(const Finding& finding);
  std::string conda_package_with(const std::string& member);
  std::string with_search(std::string remedy, const Finding& finding, const Package* holder) const;

  const Tree* input_;
  std::string path_;  // as the user gave it
  bool is_installation_;
  std::map<std::string, const Package*> projects_;
  std::map<std::string, std::string> conda_packages_;  // by member
};

}  // namespace wheelaudit::driver
