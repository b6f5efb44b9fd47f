// Wheels and binaries that are for another CPU or libc than the platform's.
#pragma once

#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

// False for a pure wheel, and for one whose tags name another CPU or libc. Other rules speak of those.
bool is_meant_for(const LinuxContext& context);

// A binary for another CPU or libc is an error, unless it is a spare that nothing loads.
class Misfits {
 public:
  explicit Misfits(const LinuxContext& context);

  bool is_spare(const File& file) const;
  // `cause` gets the end of its message, and its help.
  Finding describe(const File& file, const std::function<Cause(Text, Text)>& cause) const;

 private:
  const LinuxContext& context_;
  std::unordered_set<std::string> modules_;      // that have a build for the platform
  std::unordered_set<std::string_view> wanted_;  // libraries that are needed and not found
};

// Linux's part of architecture-mismatch.
void check_linux_architecture(const LinuxContext& context, Findings& out);

}  // namespace wheelaudit::systems
