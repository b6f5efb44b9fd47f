// One thing to audit: a name, and a way to its bytes.
#pragma once

#include <functional>

#include "wheelaudit/bytes/source.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

struct Input {
  // Opens a wheel or an sdist. Throws Failure.
  std::unique_ptr<Source> open() const;

  std::string path;  // what reports call it; a wheel's ends in its file name
  InputKind kind = InputKind::wheel;
  std::string error;  // why it cannot be audited
  // Gives the bytes of a wheel that is not the file at `path`. Several threads will read them at once.
  std::function<std::unique_ptr<Source>()> source;
};

}  // namespace wheelaudit
