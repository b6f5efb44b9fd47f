// Changes to one ELF file. They are made by the patchelf program: LIEF's writer breaks files that were
// patched before.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::repair {

struct Patch {
  bool needs_patchelf() const {
    return !soname.empty() || !replaced.empty() || !removed.empty() || search_path.has_value();
  }

  std::string soname;
  std::map<std::string, std::string> replaced;  // in DT_NEEDED and the version needs
  Strings removed;
  std::optional<Strings> search_path;  // becomes DT_RPATH, unless `as_runpath`
  bool as_runpath = false;
  bool clear_executable_stack = false;
  bool strip = false;
};

// The program that makes the changes. It is looked for beside this program, where the `repair` extra puts
// it, and on PATH.
class Patcher {
 public:
  explicit Patcher(const std::string& name);

  // Why it cannot be used: it is absent, forbidden or too old. Empty if it can.
  const std::string& obstacle() const { return obstacle_; }
  // `member` names the file in messages. Throws Failure.
  void apply(const Patch& patch, const std::string& file, const std::string& member) const;

 private:
  const std::string& program() const;

  std::string program_;
  std::string obstacle_;
};

}  // namespace wheelaudit::repair
