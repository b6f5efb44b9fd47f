// What an entry of DT_RPATH or DT_RUNPATH depends on.
#pragma once

#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

enum class SearchEntry : std::uint8_t {
  from_origin,
  relative,   // to the working directory
  customary,  // under /opt or /usr, where a site may well have the library
  absolute,
};

inline SearchEntry kind_of_search_entry(std::string_view entry) {
  if (starts_at_origin(entry)) return SearchEntry::from_origin;
  if (!entry.starts_with('/')) return SearchEntry::relative;
  return is_within(entry, "/opt") || is_within(entry, "/usr") ? SearchEntry::customary
                                                              : SearchEntry::absolute;
}

}  // namespace wheelaudit::systems
