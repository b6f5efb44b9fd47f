// A configuration that is merely found may have come with a download. It may tune the audit of what the user
// named, but may not send anything to a server of its choice, read variables, or write outside its own tree.
#pragma once

#include "cli/configuration.hpp"

namespace wheelaudit::cli {

// Why a found configuration may not give that value, or nothing. A path is as seen from the working folder.
std::string why_withheld(const Configuration& configuration, const std::string& key,
                         const std::string& value);

// "... only if --config names it", after what it may not do.
std::string needs_naming(const std::string& file, std::string_view deed);

}  // namespace wheelaudit::cli
