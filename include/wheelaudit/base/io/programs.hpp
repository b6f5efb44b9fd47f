// Which programs may be run as helpers, and where they may load code from. Nothing that is audited runs, and
// nothing that merely lies in the working folder. An empty or relative entry of PATH or PYTHONPATH means that
// folder, and `PATH=$PATH:/x` leaves one when the variable was not set.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// From here on, nothing at or under that path is run.
void forbid_running(const std::string& audited);
// Those paths, with their links resolved.
Strings audited_paths();

// Every program of that name on PATH, whether it may be run or not. A name with a slash is a path.
Strings programs_named(const std::string& name);
// The path by which it may be run, or nothing. A link that leads out of what is audited, as a venv's Python
// does, gives way to its target.
std::string runnable(const std::string& program);
// The first that may be run. Empty if there is none.
std::string find_program(const std::string& name);

// This process's variables as NAME=VALUE, without the places that a helper may not load code from.
Strings environment_for_helpers();

// This program's own file, also where a loader was run as a program to start it.
std::string own_program();
// Where to look for a helper: beside this program, where an extra of its wheel puts it, and then on PATH.
Strings places_of_helper(const std::string& name);

}  // namespace wheelaudit::inline base
