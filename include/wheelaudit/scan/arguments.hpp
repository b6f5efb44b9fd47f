// From the paths that a user types to inputs.
#pragma once

#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::scan {

// Gets a message for each archive, signature or other file that is left out.
using PassedOver = std::function<void(const std::string&)>;

std::string describe_passed_over(const Strings& paths);

enum class Sdists : std::uint8_t {
  pass_over,
  list,  // they stand for their projects, and are not read
  read,  // as for an upload
};

// Turns arguments into inputs, in order: globs and folders of wheels become their matches.
std::vector<Input> collect_inputs(const Strings& arguments, const PassedOver& passed_over,
                                  Sdists sdists = Sdists::pass_over);

}  // namespace wheelaudit::scan
