// What `site` runs as Python starts (Lib/site.py). Each line of a `.pth` file that starts with `import` is
// run, and any other is put on the path. From 3.15 on, each line of a `.start` file names a function to call,
// and the `import` lines of the `.pth` file of the same name are left out (PEP 829). Hidden files are not
// read.
#pragma once

#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

inline const Version first_with_start_files{3, 15};

// The version of Python may be empty.
bool is_read_at_start_up(const Tree& tree, const File& file, const Version& python);
inline bool is_start_up_file(const File& file) {
  return file.path.ends_with(".pth") || file.path.ends_with(".start");
}
// Python that does the same, line for line. The folders are put on the path at once.
std::string code_of_start_up_file(const File& file, std::string_view text, const Version& python,
                                  ModuleIndex& modules);

}  // namespace wheelaudit::python
