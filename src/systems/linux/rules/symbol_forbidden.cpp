#include "systems/linux/rules/context.hpp"
#include "wheelaudit/systems/linux/imports.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject, Text, Text> banned_symbols{.name = "banned",
                                                        .message = "uses symbols of {} that {} bans: {}",
                                                        .help = "avoid them, or link that library statically",
                                                        .headline = "uses symbols of {} that {} bans"};
constexpr CauseType<Text> private_symbols{
    .name = "glibc-private",
    .message = "uses GLIBC_PRIVATE, which changes between builds of glibc: {}",
    .help = "do not bundle parts of glibc",
    .headline = "uses GLIBC_PRIVATE, which changes between builds of glibc"};
constexpr CauseType<Text> fpe_symbols{.name = "pyfpe",
                                      .message = "uses PyFPE symbols, which most builds of Python lack: {}",
                                      .help = "build against a Python without --with-fpectl",
                                      .headline = "uses PyFPE symbols, which most builds of Python lack"};

void check_forbidden_symbols(const LinuxContext& context, Findings& out) {
  // On a real machine, binding the symbols settles it.
  if (context.platform.kind != analysis::Platform::Kind::tag &&
      context.platform.kind != analysis::Platform::Kind::distribution)
    return;
  std::map<const File*, std::vector<const formats::VersionNeed*>> private_needs;
  for (const SystemNeed& each : context.needs.versions)
    if (each.need->version == "GLIBC_PRIVATE") private_needs[each.file].push_back(each.need);
  for_each_loaded(context.graph, [&](const LinuxLoad& load, const analysis::LoadedObject& object) {
    const formats::ElfFacts& elf = *formats::elf_of(*object.file);
    const auto add = [&](Cause cause, const Strings& symbols, std::optional<Impact> impact) {
      out.push_back({.cause = std::move(cause),
                     .member = object.file->member,
                     .impact = impact,
                     .evidence = {listed(symbols)},
                     .details = {{"symbols", symbols}}});
    };
    std::map<std::string, Strings> banned;
    if (context.platform.kind == analysis::Platform::Kind::tag)
      for (const auto& [symbol, library] : banned_imports(load, object, *context.platform.policy))
        banned[library].push_back(symbol);
    for (const auto& [library, symbols] : banned)
      add(banned_symbols(library, context.platform.name, listed(symbols)), symbols, Impact::promise);
    for (const formats::VersionNeed* need : private_needs[object.file]) {
      const Strings symbols = symbols_behind(*object.file, *need);
      add(private_symbols(listed(symbols)), symbols, Impact::promise);
    }
    if (const Strings floating_point = floating_point_imports(elf); !floating_point.empty())
      add(fpe_symbols(listed(floating_point)), floating_point, std::nullopt);
  });
}

}  // namespace

extern const rules::Rule symbol_forbidden{
    .id = "symbol-forbidden",
    .summary = "a binary uses a symbol that the policy bans",
    .severity = "error",
    .explanation =
        "Some symbols exist on only some of the systems that a tag covers, though no version shows it: "
        "zlib's internals, GLIBC_PRIVATE, and PyFPE_jbuf.",
    .example = {"A module calls `uncompress2` in the system's zlib, which some systems of its tag lack.",
                "Link zlib statically."},
    .remedy = rules::use_another_build,
    .help_for_copy = "this library was copied in, so leave it to the system, or bundle another build of it",
    .check_platform = on_linux<check_forbidden_symbols>};

}  // namespace wheelaudit::systems
