// Changes to one ELF file. They are made by the patchelf program: LIEF's writer breaks files that were
// patched before.
#pragma once

#include <map>

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

struct Patch {
  bool needs_patchelf() const {
    return !soname.empty() || !replaced.empty() || !removed.empty() || search_path.has_value();
  }

  std::string soname;
  std::map<std::string, std::string> replaced;  // in DT_NEEDED and the version needs
  Strings removed;
  std::optional<Strings> search_path;  // becomes DT_RPATH
  bool clear_executable_stack = false;
  bool strip = false;
};

// Finds `name` beside this program, where the `repair` extra puts it, or on PATH. Throws Failure.
std::string find_patcher(const std::string& name);

// `patcher` is a name for find_patcher, and `member` names the file in messages. Throws Failure.
void apply_patch(const Patch& patch, const std::string& file, const std::string& member,
                 const std::string& patcher);

}  // namespace wheelaudit
