// What is lost if a binary does not load.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::analysis {

struct Breakage {
  // Keeps the worse of the two, and all that either breaks. True if that is the other.
  bool merge(const Breakage& other);
  void add_broken(const std::string& name);
  // Gives a finding its impact. `onward` carries on the chain.
  void apply_to(Finding& finding, const Strings& onward = {}) const;

  Reach reach = Reach::plugin;
  Impact impact = Impact::optional;
  Strings breaks;
  Strings chain;                // from an import or a command to the binary
  bool is_inferred = false;     // nothing is seen to open it, though something may
  size_t centrality = 0;        // how many modules need the load in the chain; the most needed is shown
  std::set<std::string> stops;  // the top-level imports that are sure to come to it
};

void merge_into(std::optional<Breakage>& known, const Breakage& more);

}  // namespace wheelaudit::analysis
