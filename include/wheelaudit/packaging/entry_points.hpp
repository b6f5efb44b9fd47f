// entry_points.txt: groups in square brackets, each with lines of `NAME = MODULE:OBJECT [EXTRAS]`.
// pip reads it line by line, with importlib.metadata and distlib. uv and PyPI read it as an INI file.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::packaging {

struct EntryPoint {
  bool is_script() const { return group == "console_scripts" || group == "gui_scripts"; }
  // The two parts of the target. Either may be empty.
  std::string_view module() const { return target ? trim(before(*target, ":[")) : ""; }
  std::string_view object() const {
    return target && mentions(*target, ":")
               ? trim(before(std::string_view(*target).substr(target->find(':') + 1), "["))
               : "";
  }

  std::string group;
  std::string name;
  std::optional<std::string> target;  // none if the line has no `=`
};

// As pip reads them. Throws LimitExceeded.
std::vector<EntryPoint> parse_entry_points(std::string_view text);
// Throws LimitExceeded for a file that is too long to parse.
void require_few_entry_points(std::string_view text);

// Why uv and PyPI cannot read the file. Empty if they can.
std::string ini_fault(std::string_view text);
// Why pip or uv refuses the entry. Empty if both take it.
std::string installer_fault(const EntryPoint& entry);
// Whether importlib.metadata can make out the module and object. From Python 3.15, pip insists on it.
bool is_object_reference(std::string_view target);
bool pypi_accepts_script_name(std::string_view name);

}  // namespace wheelaudit::packaging
