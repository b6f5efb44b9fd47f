#pragma once

#include "wheelaudit/base/io/process.hpp"

namespace wheelaudit::python {

// Runs a script in a Python of this machine. It can import what pip could, apart from what is audited, but no
// .pth file or sitecustomize is run, since those may lead anywhere. Its one argument is `sys.argv[1]`.
ProcessOutput run_python(const std::string& python, std::string_view script, const std::string& argument,
                         std::string_view standard_input = {});

}  // namespace wheelaudit::python
