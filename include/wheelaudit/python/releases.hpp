// The releases of CPython and NumPy, and what their C interfaces offer. policies/python-symbols.tsv and
// policies/numpy-releases.tsv were made from the real ones.
#pragma once

#include "wheelaudit/model/package.hpp"
#include "wheelaudit/python/installation.hpp"

namespace wheelaudit::python {

// "3.13" or "3.13t".
std::string series_of(const PythonInstallation& python);

// The 15 of 3.15, if that is the last that the tables have.
std::uint32_t newest_cpython_minor();

// The CPythons for which pip installs a wheel, between two minor versions. Oldest first.
std::vector<PythonInstallation> cpythons_served_by(const Package& wheel, std::uint32_t oldest = 6,
                                                   std::uint32_t newest = newest_cpython_minor());

// The patch releases of one series that export a symbol.
struct PatchRange {
  bool has(std::uint32_t patch) const { return patch >= first && patch <= last; }

  std::uint32_t first = 0;
  std::uint32_t last = UINT32_MAX;
};

class CPythonSymbol {
 public:
  explicit CPythonSymbol(std::string_view name);

  // Whether the table has the series of that Python, from 3.8 on.
  static bool is_known(const PythonInstallation& python);
  bool was_ever_exported() const { return !cells_.empty(); }
  // Empty if no release of the series has it.
  std::optional<PatchRange> patches_in(const PythonInstallation& python) const;
  // "added in 3.13", "removed after 3.9", and so on, as seen from a Python that lacks it.
  std::string history_for(const PythonInstallation& python) const;

 private:
  std::vector<std::string_view> cells_;
};

struct NumpyRelease {
  bool is_numpy_2() const { return abi >= 0x2000000; }

  std::string version;
  std::uint32_t abi = 0;
  std::uint32_t api = 0;
  Strings pythons;  // the series that it has wheels for
};

// Oldest first.
const std::vector<NumpyRelease>& numpy_releases();
// One that the table lacks is taken to be like the last before it. Empty if there is none.
std::optional<NumpyRelease> numpy_release(const std::string& version);

}  // namespace wheelaudit::python
