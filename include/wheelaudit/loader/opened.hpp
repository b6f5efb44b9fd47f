#pragma once

#include "wheelaudit/loader/resolution.hpp"
#include "wheelaudit/platform/opened_by_name.hpp"

namespace wheelaudit {

// A library that a binary is inferred to open by name, and where the loader would find it.
struct Opening {
  const File* file;
  OpenedLibrary library;
  std::optional<Candidate> found;
};

std::vector<Opening> resolve_openings(const Scene& scene, const Platform& platform,
                                      const Resolution& resolution);

}  // namespace wheelaudit
