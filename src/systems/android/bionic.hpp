// Android's loader (bionic's linker/linker.cpp, and its android-changes-for-ndk-developers.md).
//
// It reads ELF, with rules of its own. DT_RPATH is never used, and DT_RUNPATH only from API level 24. Of the
// system's libraries, an app may load only the public ones. Python is a library of the app, and not the
// program, so a module sees its symbols only by linking it (PEP 738).
#pragma once

#include "systems/common/loader.hpp"
#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::systems {

// The API level from which an app may use the library. Empty if none may.
Version first_android_with(std::string_view library);

enum class BionicRefusal : std::uint8_t { small_pages, text_relocations, writable_code, no_section_table };

// Most hold from some target API level of the app. Google Play takes no app with a lower one.
std::vector<BionicRefusal> bionic_refusals(const formats::ElfFacts& elf);
// On x86_64, only an emulator has 16K pages.
bool hurts_devices(BionicRefusal refusal, const formats::ElfFacts& elf);
std::uint64_t smallest_alignment(const formats::ElfFacts& elf);

// Null for an ABI that Android does not have.
std::unique_ptr<TagPlatform> make_android_platform(const PlatformTag& tag);
std::unique_ptr<PlainLoader> make_bionic(const analysis::Installation& installation,
                                         const TagPlatform& platform);

}  // namespace wheelaudit::systems
