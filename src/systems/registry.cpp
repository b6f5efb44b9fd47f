#include "wheelaudit/systems/registry.hpp"

#include "systems/common/system.hpp"
#include "systems/linux/plat.hpp"
#include "wheelaudit/rules/shared.hpp"
#include "wheelaudit/systems/linux/target.hpp"

namespace wheelaudit::systems {

// NOLINTBEGIN(readability-redundant-declaration): their files may share this unit
extern const rules::Rule elf_corrupt, symbol_version, symbol_forbidden, library_shadowed, runtime_duplicated,
    dlopen_missing, rpath_unsafe, interpreter_missing, libc_mismatch, isa_level, executable_stack, static_tls,
    libpython_linked, tag_too_new, allocator_page_size, fips_abort, requirement_loose, signature_invalid,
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

std::span<const rules::Rule* const> all_rules() {
  static constexpr std::array rules{&rules::hash_mismatch,
                                    &rules::archive_corrupt,
                                    &rules::archive_ambiguous,
                                    &rules::archive_unsafe_path,
                                    &rules::limit_exceeded,
                                    &rules::filename_invalid,
                                    &rules::metadata_invalid,
                                    &rules::wheel_tag_mismatch,
                                    &rules::record_mismatch,
                                    &rules::upload_refused,
                                    &rules::sdist_invalid,
                                    &rules::release_inconsistent,
                                    &rules::description_missing,
                                    &rules::stray_file,
                                    &rules::wheel_empty,
                                    &requirement_loose,
                                    &elf_corrupt,
                                    &rules::binary_corrupt,
                                    &signature_invalid,
                                    &rules::elf_unloadable,
                                    &symbol_version,
                                    &rules::os_version,
                                    &symbol_forbidden,
                                    &rules::symbol_undefined,
                                    &rules::library_missing,
                                    &rules::library_unreachable,
                                    &rules::library_external,
                                    &rules::python_syntax,
                                    &rules::module_missing,
                                    &rules::name_missing,
                                    &rules::import_undeclared,
                                    &rules::import_raises,
                                    &rules::requirement_unmet,
                                    &rules::sdist_only,
                                    &library_shadowed,
                                    &rules::library_clash,
                                    &rules::file_conflict,
                                    &runtime_duplicated,
                                    &dlopen_missing,
                                    &rpath_unsafe,
                                    &interpreter_missing,
                                    &rules::script_broken,
                                    &rules::architecture_mismatch,
                                    &libc_mismatch,
                                    &rules::binary_in_pure_wheel,
                                    &isa_level,
                                    &executable_stack,
                                    &rules::page_alignment,
                                    &static_tls,
                                    &rules::python_abi_mismatch,
                                    &rules::abi3_violation,
                                    &libpython_linked,
                                    &rules::cpu_instructions,
                                    &allocator_page_size,
                                    &rules::numpy_abi,
                                    &rules::flush_to_zero,
                                    &fips_abort,
                                    &rules::not_installable,
                                    &tag_too_new,
                                    &rules::gpu_target_missing,
                                    &rules::gpu_driver_too_old,
                                    &environment_broken};
  return rules;
}

const rules::Rule& find_rule(std::string_view id) {
  if (const rules::Rule* rule = rule_named(id)) return *rule;
  const std::string hint = did_you_mean(
      id, transformed(all_rules(), [](const rules::Rule* rule) { return std::string(rule->id); }));
  throw Failure(
      fmt::format("unknown rule '{}'{}", id, hint.empty() ? "; see `wheelaudit list rules`" : hint));
}

const rules::Rule* rule_named(std::string_view id) {
  const auto found = std::ranges::find(all_rules(), id, &rules::Rule::id);
  return found == all_rules().end() ? nullptr : *found;
}

}  // namespace wheelaudit::systems
