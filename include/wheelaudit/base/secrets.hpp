// Addresses carry secrets: a login before the host, a signature in the query, or the value of a variable.
// They come from arguments, settings, lock files and a wheel's own metadata, and any message may quote one.
// So they are taken out on the way out: from each result, and from each line on stderr.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// From here on, addresses are shown with `mask` in place of `secret`.
void hide_in_addresses(const std::string& secret, const std::string& mask);

// Any text, without the secrets of the addresses in it. A second call changes nothing.
std::string redacted(std::string_view text);
// Most text has no address, and is left alone at little cost.
void redact(std::string& text);

}  // namespace wheelaudit::inline base
