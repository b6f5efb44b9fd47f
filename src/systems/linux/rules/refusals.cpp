#include "wheelaudit/systems/linux/rules/refusals.hpp"

#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

bool is_error(const LinuxTrial& trial, const LinuxLoad& load, const Refusal& refusal, RefusalRule rule) {
  using enum RefusalRule;
  // These depend on the machine, of which a linux_* tag promises nothing. A distribution or an image names no
  // CPU.
  const Platform::Kind platform = trial.platform.kind;
  const bool unpromised =
      rule == isa_level
          ? platform != Platform::Kind::tag && !trial.platform.cpu.is_known()
          : platform == Platform::Kind::bare_tag && (rule == executable_stack || rule == page_alignment);
  // These hurt only under dlopen, and a library that nothing imports may be linked or preloaded.
  const bool needs_import = rule == executable_stack || rule == static_tls;
  return refusal.certain && !unpromised &&
         (!needs_import || load.role == Role::extension ||
          trial.reach.supplies().context_of(load).is_opened_by_python);
}

bool is_told_elsewhere(const File& file, const Refusal& refusal, RefusalRule rule) {
  if (file.origin == File::Origin::sibling) return rule != RefusalRule::corrupt;
  // By the archive's rules, or the input's own check of its ELF files.
  return file.origin == File::Origin::input &&
         (refusal.cause == Refusal::Cause::damaged || refusal.cause == Refusal::Cause::damaged_in_archive);
}

}  // namespace

void report_refusals(const LinuxTrial& trial, RefusalRule rule, Findings& out) {
  std::set<std::pair<const File*, Role>> seen;
  for (const LinuxLoad& load : trial.graph.linux_loads) {
    for (const LoadedObject& object : load.added()) {
      const File& file = *object.file;
      for (const Refusal& refusal : load.refusals_of(object)) {
        const RefusalText text = explain_refusal(refusal, file, trial.platform, object.parent < 0);
        if (text.rule != rule || !seen.emplace(&file, load.role).second ||
            is_told_elsewhere(file, refusal, rule))
          continue;
        const Cause cause = file.origin == File::Origin::input
                                ? Cause{text.name, {}, text.reason, text.help, "", text.remedy}
                                : Cause{"in-library",
                                        file.is_folder ? Strings() : Strings{file.member},
                                        fmt::format("needs {}, but {}", where_is(file), text.reason),
                                        text.help,
                                        "",
                                        text.remedy};
        out.push_back({cause, load.blame(object).member,
                       is_error(trial, load, refusal, rule) ? Severity::error : Severity::warning});
        if (!text.loader_says.empty())
          out.back().loader_says = {fmt::format("{}: {}", base_name(object.path), text.loader_says)};
      }
    }
  }
}

}  // namespace wheelaudit
