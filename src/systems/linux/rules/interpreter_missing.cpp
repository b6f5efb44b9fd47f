#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Text, Text, Text> no_interpreter{
    "absent", "its interpreter is {}, which {} {}", "link with -Wl,--dynamic-linker={3}",
    "running it fails with: No such file or directory"};

void check_interpreters(const LinuxContext& context, Findings& out) {
  const LinuxPlatform& platform = context.platform;
  if (platform.kind == analysis::Platform::Kind::bare_tag) return;
  for (const LinuxLoad& load : context.graph.linux_loads) {
    if (load.interpreter_found == Answer::yes) continue;
    const std::string& interpreter = formats::elf_of(load.entry())->interpreter;
    const bool certain = load.interpreter_found == Answer::no;
    out.push_back({.cause = no_interpreter(interpreter, certain ? "is not on" : "was not captured for",
                                           platform.name, platform.traits.interpreter),
                   .member = load.entry().member,
                   .severity = certain ? Severity::error : Severity::warning,
                   .details = {{"interpreter", interpreter}}});
  }
}

}  // namespace

extern const rules::Rule interpreter_missing{
    .id = "interpreter-missing",
    .summary = "a program's interpreter is not on the platform",
    .severity = "error; warning if a profile did not capture its folder",
    .explanation =
        "The kernel opens the path in PT_INTERP as it stands. A program built in a prefix with its own "
        "glibc, such as Nix or a CVMFS stack, does not start where that prefix is absent.",
    .example = {"A bundled program was built under Nix, and names a loader in `/nix/store`.",
                "Link it with `-Wl,--dynamic-linker=/lib64/ld-linux-x86-64.so.2`."},
    .remedy = rules::use_another_build,
    .check_platform = on_linux<check_interpreters>};

}  // namespace wheelaudit::systems
