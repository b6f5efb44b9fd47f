// The Python that wheels will be installed into.
#pragma once

#include "wheelaudit/base/version.hpp"

namespace wheelaudit::python {

struct PythonInstallation {
  // The ABI tags of its own, best first.
  Strings abi_tags() const;
  // The most exact version that is known.
  const Version& exact_version() const { return release.empty() ? version : release; }

  std::string executable;
  std::string implementation = "cp";  // as tags spell it
  Version version;                    // 3.12; empty if the Python is unknown
  bool free_threaded = false;
  Version release;                      // 3.12.4, where it is known
  std::string abi;                      // cp312d or pypy311_pp73, where it is known
  bool is_asked_for = false;            // by --python-version
  std::string library_differences;      // see standard_modules.hpp
  std::vector<Version> refused_glibcs;  // the manylinux tags that its _manylinux module turns off
};

// Runs a Python of this machine. Its version is empty if it gives no answer. Throws Failure.
PythonInstallation ask_python(const std::string& executable, std::string_view architecture);

// Takes 3.12, 3.12.4 or 3.14t. Nothing gives an unknown Python. Throws Failure.
PythonInstallation parse_python_version(const std::string& text);

}  // namespace wheelaudit::python
