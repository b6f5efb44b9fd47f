#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

void check_purity(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (wheel == nullptr || !contains(wheel->name.platforms, "any")) return;
  for (const File* file : subject.tree.binaries) {
    if (!file->is_native() && !file->binary->is_foreign()) continue;
    if (is_extension_module(*file))
      out.push_back({.member = file->member,
                     .message = "the wheel is tagged any, but holds an extension module",
                     .help = "give it a platform tag; with setuptools, declare the module in ext_modules"});
    else
      out.push_back({.severity = Severity::note,
                     .member = file->member,
                     .message = "the wheel is tagged any, and holds native code that was not audited"});
  }
}

// On a target that the module was built for, it is loaded like any other.
bool suits_the_target(const Trial& trial, const Finding& finding) {
  return trial.against == Trial::Against::target &&
         std::ranges::any_of(trial.graph.loads, [&](const Load& load) {
           return load.entry().member == finding.member &&
                  imports_suffix(trial.platform.python, load.entry()) != Answer::no;
         });
}

}  // namespace

extern const Rule binary_in_pure_wheel{
    .id = "binary-in-pure-wheel",
    .summary = "a wheel tagged `any` holds native code",
    .severity = "error for an extension module, else note",
    .explanation =
        "pip installs such a wheel everywhere, and its extension modules import on one platform. Other "
        "binaries, such as Windows launchers, are often plain data.",
    .remedy = use_another_build,
    .spares = suits_the_target,
    .check_input = check_purity};

}  // namespace wheelaudit
