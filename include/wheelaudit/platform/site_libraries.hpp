// Libraries that a site or another package supplies by custom.
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit {

struct SiteLibrary {
  enum class Kind : std::uint8_t { driver, cuda, rocm, mpi, package };

  // "the GPU driver".
  std::string_view supplier() const;

  std::string pattern;
  Kind kind;
  Strings projects;
};

// Null if the table does not have it.
const SiteLibrary* find_site_library(const std::string& name);

// The requirement that supplies a library, going by the table or by the library's name. Null if none does.
const Requirement* requirement_for(const std::string& library, const Package* package);

}  // namespace wheelaudit
