#pragma once

#include "wheelaudit/scan/content.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::scan {

// Reads a wheel in memory. What is wrong with it goes into the tree's problems. Throws Failure.
std::unique_ptr<Tree> scan_wheel(const Input& wheel, ScanContext& context,
                                 File::Origin origin = File::Origin::input);

// What the directory and METADATA alone tell: enough to choose siblings.
struct WheelListing {
  Input input;
  WheelName name;
  std::vector<Requirement> requirements;
  Strings requires_dist;  // the same as written, but for secrets
  std::string requires_python;
  Strings libraries;  // file names
  std::string fault;  // why the listing is not whole
};

// The names of all members go into `members`, if it is given.
WheelListing list_wheel(const Input& wheel, Strings* members = nullptr);
// Does as list_wheel, perhaps from a cache.
using Lister = std::function<WheelListing(const Input&)>;

}  // namespace wheelaudit::scan
