// Where a wheel's tags let it be installed.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit {

struct Reach {
  explicit Reach(const Result& wheel);

  // By system, such as "manylinux x86_64", the oldest tag for it.
  std::map<std::string, PlatformTag> systems;
  std::vector<PythonTag> pythons;
};

// The release of libc or macOS that a tag asks for.
Version floor_of(const PlatformTag& tag);
// True if every interpreter that takes `old_tag` takes `new_tag`.
bool covers(const PythonTag& new_tag, const PythonTag& old_tag);

}  // namespace wheelaudit
