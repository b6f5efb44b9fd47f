// Tokenizing all the Python of a wheel would take longer than inflating it. So the scan only skims each file
// for lines that look like imports. They prove nothing, since they may stand in a docstring, but they tell
// which files are worth reading when a finding could depend on them.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::python {

// Notes in `file` what its first bytes show.
void skim_script(std::string_view start, File& file, bool keep_import_lines);

// `from MODULE import NAMES`, or `import MODULE`.
struct ImportLine {
  // Without aliases and comments.
  std::vector<std::string_view> names() const;

  std::string_view module;  // with its leading dots
  std::string_view names_text;
  std::string_view text;      // of both
  bool is_outermost = false;  // it stands in no block
};

// As `File::import_lines`, but without those that stand in strings. Throws Malformed.
std::string true_import_lines(std::string_view source);
std::vector<ImportLine> split_import_lines(std::string_view kept);

}  // namespace wheelaudit::python
