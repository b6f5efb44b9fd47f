// Libraries that a site or another package supplies by custom.
#pragma once

#include "wheelaudit/packaging/marker.hpp"

namespace wheelaudit::analysis {

struct SiteLibrary {
  enum class Kind : std::uint8_t { driver, cuda, rocm, mpi, redistributable, mingw, debug, package };

  // "the GPU driver".
  std::string_view supplier() const;

  std::string pattern;
  Kind kind;
  Strings projects;
  Strings export_patterns;  // empty if it may have any name
};

// Null if the table does not have it.
const SiteLibrary* find_site_library(const std::string& name);
// The same, but null for one that a project supplies, and not the site.
const SiteLibrary* find_left_to_site(const std::string& name);
// Whether a library that cannot be read might have the symbol, going by its name. The symbol is spelt as in
// C.
bool may_export(std::string_view library, std::string_view symbol);
// One that comes with a compiler, and that no user has.
bool is_developer_runtime(const std::string& name);

// Each gives the first requirement that applies and would supply a library, or null. One goes by the table,
// and one only by the likeness of the names: libtorch_cpu belongs to torch, and libcudf to libcudf-cu12.
const Requirement* tabled_requirement_for(const std::string& library, const Package* package,
                                          const packaging::MarkerValues& markers);
const Requirement* requirement_named_for(const std::string& library, const Package* package,
                                         const packaging::MarkerValues& markers);
// Either of those, wherever the package can be installed.
const Requirement* requirement_for(const std::string& library, const Package* package);

// "tvm_ffi" for libtvm_ffi.so.
std::string module_named_like(std::string_view library);
// "cudf" for libcudf.so, libcudf-cu12 and cudf_kafka. Empty if that is too common to mean anything.
std::string first_word_of(std::string_view name);

}  // namespace wheelaudit::analysis
