#include "rules/imports/import_faults.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject> raises_on_import{"raises", "raises {} as it is imported",
                                              "try the import, whose error says why"};

}  // namespace

std::optional<Finding> describe_raise(const FaultContext& context, const analysis::ImportFault& fault) {
  if (!context.tree.is_complete()) return std::nullopt;
  const bool is_fault = context.stops_what_is_wanted(fault);
  return Finding{.cause = raises_on_import(fault.name),
                 .severity = is_fault ? Severity::error : Severity::note,
                 .details = {{"exception", fault.name}},
                 .fails_by_design = !is_fault,
                 .rule = import_raises.id};
}

extern const Rule import_raises{
    .id = "import-raises",
    .summary = "a module of an installation raises an exception on purpose as it is imported",
    .severity = "error if it stops an import that you need, else note",
    .explanation =
        "The import is sure to come to a `raise` that nothing catches, as after a test of Python's version "
        "or of the platform. Some modules are there only to say that they have moved. So it is an error "
        "only if it stops an import that you need, as for `import-undeclared`. Environment variables are "
        "taken to be unset.",
    .example = {"A package raises `RuntimeError` on any Python after 3.11, and is installed for 3.12.",
                "Use a newer release of it, or Python 3.11."},
};

}  // namespace wheelaudit::rules
