// Which imports fail for want of a project that is required.
#pragma once

#include "wheelaudit/analysis/imports/requests.hpp"
#include "wheelaudit/install/stack.hpp"
#include "wheelaudit/python/code.hpp"

namespace wheelaudit::install {

struct FailingImport {
  std::string module;
  analysis::Breakage breakage;
  bool is_taken_from_namespace = false;  // as in `from google import protobuf`
  bool may_be_hidden = false;            // by an earlier fault, or by the error of a handler
};

// By project. Only the package's own code counts, and only what no `try` or condition guards. `absences` are
// what the imports from the top come to in that code.
std::map<std::string, FailingImport> find_failing_imports(
    python::Code& code, const Package& package, const Strings& absent_projects,
    std::span<const analysis::Requests::Absent* const> absences);

}  // namespace wheelaudit::install
