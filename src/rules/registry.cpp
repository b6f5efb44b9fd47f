#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

extern const Rule archive_corrupt, archive_ambiguous, archive_unsafe_path, limit_exceeded, filename_invalid,
    metadata_invalid, wheel_tag_mismatch, record_mismatch, upload_refused, elf_corrupt, elf_unloadable,
    symbol_version, symbol_forbidden, symbol_undefined, library_missing, library_unreachable,
    library_external, library_shadowed, runtime_duplicated, dlopen_missing, rpath_unsafe, interpreter_missing,
    architecture_mismatch, libc_mismatch, binary_in_pure_wheel, isa_level, executable_stack, page_alignment,
    static_tls, python_abi_mismatch, abi3_violation, libpython_linked, not_installable, tag_too_new,
    gpu_target_missing, gpu_driver_too_old;

namespace {

template <class Facts>
Findings run_rules(const Facts& facts, void (*Rule::*check)(const Facts&, Findings&)) {
  Findings all;
  for (const Rule* rule : all_rules()) {
    if (rule->*check == nullptr) continue;
    Findings found;
    (rule->*check)(facts, found);
    for (Finding& finding : found) all.emplace_back(std::move(finding)).rule = rule->id;
  }
  return all;
}

}  // namespace

std::span<const Rule* const> all_rules() {
  static constexpr std::array rules{
      &archive_corrupt,      &archive_ambiguous,   &archive_unsafe_path,   &limit_exceeded,
      &filename_invalid,     &metadata_invalid,    &wheel_tag_mismatch,    &record_mismatch,
      &upload_refused,       &elf_corrupt,         &elf_unloadable,        &symbol_version,
      &symbol_forbidden,     &symbol_undefined,    &library_missing,       &library_unreachable,
      &library_external,     &library_shadowed,    &runtime_duplicated,    &dlopen_missing,
      &rpath_unsafe,         &interpreter_missing, &architecture_mismatch, &libc_mismatch,
      &binary_in_pure_wheel, &isa_level,           &executable_stack,      &page_alignment,
      &static_tls,           &python_abi_mismatch, &abi3_violation,        &libpython_linked,
      &not_installable,      &tag_too_new,         &gpu_target_missing,    &gpu_driver_too_old};
  return rules;
}

const Rule& find_rule(std::string_view id) {
  Strings ids;
  for (const Rule* rule : all_rules()) {
    if (rule->id == id) return *rule;
    ids.emplace_back(rule->id);
  }
  const std::string hint = did_you_mean(id, ids);
  throw Failure(
      fmt::format("unknown rule '{}'{}", id, hint.empty() ? "; see `wheelaudit list rules`" : hint));
}

Findings check_input(const Subject& subject) { return run_rules(subject, &Rule::check_input); }

Findings check_platform(const Judgement& judgement) { return run_rules(judgement, &Rule::check_platform); }

}  // namespace wheelaudit
