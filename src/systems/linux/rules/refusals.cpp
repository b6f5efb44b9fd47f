#include "systems/linux/rules/refusals.hpp"

namespace wheelaudit::systems {

namespace {

bool is_error(const LinuxContext& context, const LinuxLoad& load, const Refusal& refusal, RefusalRule rule) {
  using enum RefusalRule;
  // These depend on the machine, of which a linux_* tag promises nothing. A distribution or an image names no
  // CPU.
  const analysis::Platform::Kind platform = context.platform.kind;
  const bool unpromised = rule == isa_level
                              ? platform != analysis::Platform::Kind::tag && !context.platform.cpu.is_known()
                              : platform == analysis::Platform::Kind::bare_tag &&
                                    (rule == executable_stack || rule == page_alignment);
  // These hurt only under dlopen, and a library that nothing imports may be linked or preloaded.
  const bool needs_import = rule == executable_stack || rule == static_tls;
  return refusal.certain && !unpromised &&
         (!needs_import || load.role == analysis::Role::extension ||
          context.reach.providers().context_of(load).is_opened_by_python);
}

bool is_told_elsewhere(const File& file, const Refusal& refusal, RefusalRule rule) {
  if (file.origin == File::Origin::sibling) return rule != RefusalRule::corrupt;
  // By the archive's rules, or the input's own check of its ELF files.
  return file.origin == File::Origin::input &&
         (refusal.cause == Refusal::Cause::damaged || refusal.cause == Refusal::Cause::damaged_in_archive);
}

}  // namespace

void report_refusals(const LinuxContext& context, RefusalRule rule, Findings& out) {
  std::set<std::pair<const File*, analysis::Role>> seen;
  for (const LinuxLoad& load : context.graph.linux_loads) {
    for (const analysis::LoadedObject& object : load.added()) {
      const File& file = *object.file;
      for (const Refusal& refusal : load.refusals_of(object)) {
        const RefusalText text = explain_refusal(refusal, file, context.platform, object.parent < 0);
        if (text.rule != rule || !seen.emplace(&file, load.role).second ||
            is_told_elsewhere(file, refusal, rule))
          continue;
        const Cause cause = file.origin == File::Origin::input
                                ? Cause{text.name, text.subjects, text.reason, text.help, "", text.remedy}
                                : Cause{"in-library",
                                        file.is_folder ? Strings() : Strings{file.member},
                                        fmt::format("needs {}, but {}", where_is(file), text.reason),
                                        text.help,
                                        "",
                                        text.remedy};
        out.push_back({cause, load.blame(object).member,
                       is_error(context, load, refusal, rule) ? Severity::error : Severity::warning});
        if (!text.loader_says.empty())
          out.back().loader_says = {fmt::format("{}: {}", base_name(object.path), text.loader_says)};
      }
    }
  }
}

}  // namespace wheelaudit::systems
