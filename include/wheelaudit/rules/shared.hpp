// The rules that every system shares. systems/registry.cpp puts them in order.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

// NOLINTBEGIN(readability-redundant-declaration): their files may share a unit with this
extern const Rule abi3_violation, architecture_mismatch, archive_ambiguous, archive_corrupt,
    archive_unsafe_path, binary_corrupt, binary_in_pure_wheel, cpu_instructions, description_missing,
    elf_unloadable, file_conflict, filename_invalid, flush_to_zero, gpu_driver_too_old, gpu_target_missing,
    hash_mismatch, import_raises, import_undeclared, library_clash, library_external, library_missing,
    library_unreachable, limit_exceeded, metadata_invalid, module_missing, name_missing, not_installable,
    numpy_abi, os_version, page_alignment, python_abi_mismatch, python_syntax, record_mismatch,
    release_inconsistent, requirement_unmet, script_broken, sdist_invalid, sdist_only, stray_file,
    symbol_undefined, upload_refused, wheel_empty, wheel_tag_mismatch;
// NOLINTEND(readability-redundant-declaration)

// Linux and the other systems each look for this in their own way.
constexpr std::string_view do_not_link_libpython =
    "do not link libpython; with CMake, use Python::Module in place of Python::Python";
inline constexpr CauseType<Subject, Text> links_libpython{
    "linked", "it links {}, which many installations of Python do not have", "{1}"};

}  // namespace wheelaudit::rules
