// What `uv sync` reads beside the lock file. Its settings come from variables, from the project's uv.toml or
// else its pyproject.toml, from the user's uv.toml and from the system's. The first of them that sets a flag
// wins, and lists add up (uv's manual, "Configuration files").
#pragma once

#include "wheelaudit/install/index/fetcher.hpp"

namespace wheelaudit::install {

struct UvSettings {
  // no-binary and no-binary-package, or no-build and no-build-package.
  struct Ban {
    std::optional<bool> is_for_all;
    Strings projects;
  };

  // A project that one ban names is spared by the other's ban on all.
  bool takes_wheels_of(const std::string& project) const { return !covers(no_binary, no_build, project); }
  bool takes_sdist_of(const std::string& project) const { return !covers(no_build, no_binary, project); }

  Ban no_binary;
  Ban no_build;
  std::optional<Strings> default_groups;  // none without a pyproject.toml
  Strings groups_left_out;
  bool no_default_groups = false;
  bool adds_dev = false;

 private:
  static bool covers(const Ban& ban, const Ban& other, const std::string& project);
};

class LockTable;

// A table's default-groups, which are `dev` if it has none.
constexpr auto all_groups = ":all:";
Strings default_groups_in(const LockTable& table);

// Throws Failure.
UvSettings read_uv_settings(const Document& lock);

}  // namespace wheelaudit::install
