#include "wheelaudit/systems/registry.hpp"

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/android/system.hpp"
#include "wheelaudit/systems/apple/system.hpp"
#include "wheelaudit/systems/linux/plat.hpp"
#include "wheelaudit/systems/linux/target.hpp"
#include "wheelaudit/systems/pyodide/system.hpp"
#include "wheelaudit/systems/windows/system.hpp"

namespace wheelaudit {

// NOLINTBEGIN(readability-redundant-declaration): their files may share this unit
extern const Rule archive_corrupt, archive_ambiguous, archive_unsafe_path, limit_exceeded, filename_invalid,
    metadata_invalid, wheel_tag_mismatch, record_mismatch, upload_refused, elf_corrupt, elf_unloadable,
    symbol_version, symbol_forbidden, symbol_undefined, library_missing, library_unreachable,
    library_external, module_missing, library_shadowed, runtime_duplicated, dlopen_missing, rpath_unsafe,
    interpreter_missing, architecture_mismatch, libc_mismatch, binary_in_pure_wheel, isa_level,
    executable_stack, page_alignment, static_tls, python_abi_mismatch, abi3_violation, libpython_linked,
    not_installable, tag_too_new, gpu_target_missing, gpu_driver_too_old, cpu_instructions,
    allocator_page_size, numpy_abi, flush_to_zero, fips_abort, requirement_unmet, library_clash,
    script_broken, stray_file, wheel_empty, requirement_loose, sdist_invalid, release_inconsistent,
    description_missing, binary_corrupt, os_version, signature_invalid, hash_mismatch, sdist_only,
    environment_broken;
// NOLINTEND(readability-redundant-declaration)

std::span<const System* const> all_systems() {
  static const std::array systems{&linux_system(), &apple_system(), &windows_system(), &android_system(),
                                  &pyodide_system()};
  return systems;
}

std::unique_ptr<const Target> open_target(const std::string& text, const TargetOptions& options) {
  return std::make_unique<LinuxTarget>(text, options);
}

std::unique_ptr<const Plat> parse_plat(const std::string& text) { return std::make_unique<LinuxPlat>(text); }

std::span<const Rule* const> all_rules() {
  static constexpr std::array rules{&hash_mismatch,       &archive_corrupt,
                                    &archive_ambiguous,   &archive_unsafe_path,
                                    &limit_exceeded,      &filename_invalid,
                                    &metadata_invalid,    &wheel_tag_mismatch,
                                    &record_mismatch,     &upload_refused,
                                    &sdist_invalid,       &release_inconsistent,
                                    &description_missing, &stray_file,
                                    &wheel_empty,         &requirement_loose,
                                    &elf_corrupt,         &binary_corrupt,
                                    &signature_invalid,   &elf_unloadable,
                                    &symbol_version,      &os_version,
                                    &symbol_forbidden,    &symbol_undefined,
                                    &library_missing,     &library_unreachable,
                                    &library_external,    &module_missing,
                                    &requirement_unmet,   &sdist_only,
                                    &library_shadowed,    &library_clash,
                                    &runtime_duplicated,  &dlopen_missing,
                                    &rpath_unsafe,        &interpreter_missing,
                                    &script_broken,       &architecture_mismatch,
                                    &libc_mismatch,       &binary_in_pure_wheel,
                                    &isa_level,           &executable_stack,
                                    &page_alignment,      &static_tls,
                                    &python_abi_mismatch, &abi3_violation,
                                    &libpython_linked,    &cpu_instructions,
                                    &allocator_page_size, &numpy_abi,
                                    &flush_to_zero,       &fips_abort,
                                    &not_installable,     &tag_too_new,
                                    &gpu_target_missing,  &gpu_driver_too_old,
                                    &environment_broken};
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

const Rule* rule_named(std::string_view id) {
  const auto found = std::ranges::find(all_rules(), id, &Rule::id);
  return found == all_rules().end() ? nullptr : *found;
}

}  // namespace wheelaudit
