#include "rules/imports/import_faults.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text, Text> uncompilable{"invalid", "{} cannot compile it: {}", "{2}"};

}  // namespace

std::optional<Finding> describe_syntax(const FaultContext& context, const analysis::ImportFault& fault) {
  const bool spares_some = fault.minors != 0 && fault.minors != context.tried;
  return Finding{
      .cause = uncompilable(
          spares_some || context.markers.contains("python_version") ? pythons_with(context, fault) : "Python",
          fault.name,
          spares_some ? "write it so that they can, or leave them out of Requires-Python"
                      : "correct the file"),
      .rule = python_syntax.id};
}

extern const Rule python_syntax{
    .id = "python-syntax",
    .summary = "a Python that the wheel supports cannot compile one of its files",
    .severity =
        "error if a top-level import or a command reaches it, else note; note, or warning with --upload, on "
        "a Python that the wheel does not claim to support",
    .explanation =
        "The file is cut short, has null bytes or the markers of a merge conflict, is Python 2, or uses "
        "syntax that came after the oldest Python of Requires-Python. With --upload, every file is held to "
        "the grammar of each promised Python from 3.8 on, and one that no import reaches is a note. "
        "Otherwise only a file that an import reaches is reported.",
    .example = {"A file has a `match` statement, and Requires-Python is `>=3.9`.",
                "Write it with `if`, or require Python 3.10."},
    .remedy = use_another_build,
};

}  // namespace wheelaudit::rules
