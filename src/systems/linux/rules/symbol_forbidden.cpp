#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/systems/linux/imports.hpp"
#include "wheelaudit/systems/linux/rules/trial.hpp"

namespace wheelaudit {

namespace {

void check_forbidden_symbols(const LinuxTrial& trial, Findings& out) {
  // On a real machine, binding the symbols settles it.
  if (trial.platform.kind != Platform::Kind::tag && trial.platform.kind != Platform::Kind::distribution)
    return;
  std::map<const File*, std::vector<const VersionNeed*>> private_needs;
  for (const SystemNeed& each : trial.needs.versions)
    if (each.need->version == "GLIBC_PRIVATE") private_needs[each.file].push_back(each.need);
  for_each_loaded(trial.graph, [&](const LinuxLoad& load, const LoadedObject& object) {
    const ElfFacts& elf = *elf_of(*object.file);
    const auto add = [&](const Strings& symbols, const std::string& what, std::string help,
                         std::optional<Impact> impact = Impact::promise) {
      out.push_back({.member = object.file->member,
                     .message = fmt::format("uses {}: {}", what, listed(symbols)),
                     .help = std::move(help),
                     .headline = "uses " + what,
                     .evidence = {listed(symbols)},
                     .details = {{"symbols", symbols}},
                     .impact = impact});
    };
    std::map<std::string, Strings> banned;
    if (trial.platform.kind == Platform::Kind::tag)
      for (const auto& [symbol, library] : banned_imports(load, object, *trial.platform.policy))
        banned[library].push_back(symbol);
    for (const auto& [library, symbols] : banned)
      add(symbols, fmt::format("symbols of {} that {} bans", library, trial.platform.name),
          "avoid them, or link that library statically");
    for (const VersionNeed* need : private_needs[object.file])
      add(symbols_behind(*object.file, *need), "GLIBC_PRIVATE, which changes between builds of glibc",
          "do not bundle parts of glibc");
    if (const Strings floating_point = floating_point_imports(elf); !floating_point.empty())
      add(floating_point, "PyFPE symbols, which most builds of Python lack",
          "build against a Python without --with-fpectl", std::nullopt);
  });
}

}  // namespace

extern const Rule symbol_forbidden{
    .id = "symbol-forbidden",
    .summary = "a binary uses a symbol that the policy bans",
    .severity = "error",
    .explanation =
        "Some symbols exist on only some of the systems that a tag covers, though no version shows it: "
        "zlib's internals, GLIBC_PRIVATE, and PyFPE_jbuf.",
    .remedy = use_another_build,
    .check_platform = on_linux<check_forbidden_symbols>};

}  // namespace wheelaudit
