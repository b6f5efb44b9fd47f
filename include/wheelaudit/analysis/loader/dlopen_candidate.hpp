// Libraries that a binary is inferred to open by name while it runs.
#pragma once

#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

struct OpenedLibrary {
  Strings names;  // any one will do; the likeliest comes first
  std::string evidence;
  std::string project;  // the wheel that has it, where the table tells
};

// One of those, and where the loader would find it.
struct DlopenCandidate {
  const File* file;
  OpenedLibrary library;
  std::optional<Candidate> found;
};

}  // namespace wheelaudit::analysis
