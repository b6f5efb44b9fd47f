#include "systems/linux/rules/refusals.hpp"

#include "wheelaudit/model/library_name.hpp"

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

// Alpine links its own libraries so, and every wheel from the musllinux image has copies of some.
bool comes_with_musllinux_image(const LinuxContext& context, const File& file, const Refusal& refusal) {
  return refusal.cause == Refusal::Cause::relr_ignored && context.platform.traits.libc == Libc::musl &&
         has_repair_hash(file.name());
}

Severity severity_of(const LinuxContext& context, const LinuxLoad& load, const File& file,
                     const Refusal& refusal, RefusalRule rule) {
  if (is_error(context, load, refusal, rule)) return Severity::error;
  const bool is_tag = context.platform.kind == analysis::Platform::Kind::tag;
  return is_tag && comes_with_musllinux_image(context, file, refusal) ? Severity::note : Severity::warning;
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
        out.push_back({cause, load.blame(object).member, severity_of(context, load, file, refusal, rule)});
        if (!text.loader_says.empty())
          out.back().loader_says = {fmt::format("{}: {}", base_name(object.path), text.loader_says)};
      }
    }
  }
}

}  // namespace wheelaudit::systems
