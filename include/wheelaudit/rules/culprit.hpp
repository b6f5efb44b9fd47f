// A fault often shows in one project and comes with the release of another. That one is the culprit, and the
// requirements of the installation may prove which release would cure it.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// What the distributions of an installation require of one project.
class Demands {
 public:
  Demands(const InputContext& input, const packaging::MarkerValues& markers, std::string project);

  // A requirement for the releases that meet both the specifier and every demand. Empty if there are none.
  std::string cure_within(const std::string& specifier) const;
  // The same, for a demand that the installed version breaks and that speaks for `user`.
  std::string cure_for(const Package& user, const std::string& installed) const;
  // "scipy 1.18.1 requires numpy>=2", for the first demand that rules the specifier out.
  std::string obstacle_to(const std::string& specifier) const;

 private:
  std::string project_;
  std::vector<analysis::Installation::Demand> demands_;
  bool is_past_limit_ = false;
};

// For a finding on `user`, which lacks something of `culprit`. In an installation, this also seeks the cure.
void lay_to(const InputContext& input, const packaging::MarkerValues& markers, const Package& culprit,
            const Package* user, Finding& finding);

// For a finding on a binary that lacks something of a library of the inputs.
void name_provider(const InputContext& input, const analysis::Platform& platform, const File& library,
                   const File& user, Finding& finding);

}  // namespace wheelaudit::rules
