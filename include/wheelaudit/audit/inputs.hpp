#pragma once

#include <functional>

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

struct Input {
  std::string path;
  InputKind kind = InputKind::wheel;
  std::string error;  // why it cannot be audited
};

// Turns arguments into inputs, in order: globs and folders of wheels become their matches. `passed_over`
// gets a message for each sdist, signature or other file that is left out.
std::vector<Input> collect_inputs(const Strings& arguments,
                                  const std::function<void(const std::string&)>& passed_over);

}  // namespace wheelaudit
