#include "wheelaudit/rules/helpers.hpp"

namespace wheelaudit {

namespace {

void check_forbidden_symbols(const Judgement& judgement, Findings& out) {
  // On a real machine, binding the symbols settles it.
  if (judgement.platform.kind != Platform::Kind::tag &&
      judgement.platform.kind != Platform::Kind::distribution)
    return;
  for_each_loaded(judgement.resolution, [&](const Load& load, const Object& object) {
    const ElfFacts& elf = *elf_of(*object.file);
    const auto add = [&](const Strings& symbols, const std::string& what, std::string help) {
      out.push_back({.member = object.file->member,
                     .message = fmt::format("uses {}: {}", what, listed(symbols)),
                     .help = std::move(help),
                     .headline = "uses " + what,
                     .evidence = {listed(symbols)},
                     .details = {{"symbols", symbols}}});
    };
    std::map<std::string, Strings> banned;
    if (judgement.platform.kind == Platform::Kind::tag)
      for (const auto& [symbol, library] : banned_imports(load, object, *judgement.platform.policy))
        banned[library].push_back(symbol);
    for (const auto& [library, symbols] : banned)
      add(symbols, fmt::format("symbols of {} that {} bans", library, judgement.platform.name),
          "avoid them, or link that library statically");
    for (const SystemNeed& each : judgement.needs.versions)
      if (each.file == object.file && each.need->version == "GLIBC_PRIVATE")
        add(symbols_behind(*each.file, *each.need), "GLIBC_PRIVATE, which changes between builds of glibc",
            "do not bundle parts of glibc");
    if (const Strings floating_point = floating_point_imports(elf); !floating_point.empty())
      add(floating_point, "PyFPE symbols, which most builds of Python lack",
          "build against a Python without --with-fpectl");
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
    .check_platform = check_forbidden_symbols};

}  // namespace wheelaudit
