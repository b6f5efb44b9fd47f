// From requirements to pins. This is no resolver: each requirement must name one version or one file.
#pragma once

#include "wheelaudit/install/index/index.hpp"
#include "wheelaudit/install/index/requirements_file.hpp"
#include "wheelaudit/install/pins.hpp"

namespace wheelaudit::install {

// It has `==` without a wildcard, or `===`.
bool is_exact(const Requirement& requirement);

// Asks the index about each project. Throws Failure if a requirement is not pinned.
PinList pin_requirements(const RequirementsFiles& files, const std::string& name, Fetcher& fetcher,
                         const scan::PassedOver& passed_over);

}  // namespace wheelaudit::install
