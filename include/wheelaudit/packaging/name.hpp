// A wheel's file name is NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM.whl. Each of the last three is a list with
// dots, and the wheel has every combination as a tag (the "Binary distribution format" and "Platform
// compatibility tags" specifications).
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::packaging {

// It first undoes what a download does to a name.
// If installers could not parse it either way, `fault` says why.
WheelName parse_wheel_name(std::string_view file_name);

// Fills in a name that could not be parsed from WHEEL and METADATA, so that the content is still audited.
void recover_name(Package& package);

// A build tag sorts by its leading number, and then by the rest.
std::pair<std::optional<std::uint64_t>, std::string_view> build_order(const WheelName& wheel);

// True if one interpreter on one machine could install both.
bool can_share_environment(const WheelName& a, const WheelName& b);

}  // namespace wheelaudit::packaging
