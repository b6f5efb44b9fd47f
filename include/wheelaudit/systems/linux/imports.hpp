// The imports of an ELF file that a policy has something to say about.
#pragma once

#include "wheelaudit/analysis/loader/load.hpp"
#include "wheelaudit/systems/linux/loader/load.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"

namespace wheelaudit::systems {

// The names of the imports that need a version, sorted.
Strings imports_behind(const File& file, const formats::VersionNeed& need);
// The same, demangled.
Strings symbols_behind(const File& file, const formats::VersionNeed& need);

// Its imports of PyFPE_jbuf and the like, which every policy bans.
Strings floating_point_imports(const formats::ElfFacts& elf);

// The imports of `object` that the policy bans, each with its library.
std::vector<std::pair<std::string, std::string>> banned_imports(const LinuxLoad& load,
                                                                const analysis::LoadedObject& object,
                                                                const Policy& policy);

}  // namespace wheelaudit::systems
