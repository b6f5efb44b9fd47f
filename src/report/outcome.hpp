// A verdict in a few words. Nothing here is escaped.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

// "3 wheels checked: 1 failed (2 errors, 1 warning)".
std::string summary_line(const Summary& summary);

// What no longer matches anything, in a line each. Unless `whole`, long lists are cut.
Strings leftover_lines(const Leftovers& leftovers, bool whole);

// Worst first.
enum class Standing : std::uint8_t { unreadable, fail, unknown, warning, baselined, ok };
std::string_view name_of(Standing standing);
// Over all its targets.
Standing standing_of(const Result& result);

// What a table shows for a target: "ok", or a few words on the cause.
struct Cell {
  std::optional<Standing> standing;  // none if the target does not pick the wheel
  std::string text;
};
Cell target_cell(const Result& result, const std::string& target);

// "Debian 12, glibc 2.36, x86_64, Python 3.11", and what is not known of it.
std::string describe_target(const TargetReport& target);

}  // namespace wheelaudit::report
