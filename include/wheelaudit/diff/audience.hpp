// Where a wheel's tags let it be installed.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit {

struct Audience {
  explicit Audience(const Result& wheel);

  // By system, such as "macOS on arm64", the oldest tag for it.
  std::map<std::string, PlatformTag> systems;
  std::vector<PythonTag> pythons;
};

// True if every interpreter that takes `old_tag` takes `new_tag`.
bool covers(const PythonTag& new_tag, const PythonTag& old_tag);

}  // namespace wheelaudit
