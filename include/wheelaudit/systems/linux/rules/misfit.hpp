// Wheels and binaries that are for another CPU or libc than the platform's.
#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/linux/rules/trial.hpp"

namespace wheelaudit {

// False for a pure wheel, and for one whose tags name another CPU or libc. Other rules speak of those.
bool is_meant_for(const LinuxTrial& trial);

// A binary for another CPU or libc is an error, unless it is a spare that nothing loads.
Finding describe_misfit(const LinuxTrial& trial, const File& file, std::string message);

// Linux's part of architecture-mismatch.
void check_linux_architecture(const LinuxTrial& trial, Findings& out);

}  // namespace wheelaudit
