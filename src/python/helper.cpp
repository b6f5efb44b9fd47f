#include "wheelaudit/python/helper.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/programs.hpp"

namespace wheelaudit::python {

namespace {

constexpr auto python_prelude = R"(import sys
sys.path[:] = filter(None, sys.path)
import os, site
site.addsitedir = lambda folder, *rest, **more: sys.path.append(folder)
site.execsitecustomize = site.execusercustomize = lambda: None
site.main()
audited = tuple(os.path.join(path, '') for path in sys.argv[2:])
sys.path[:] = [folder for folder in sys.path if not (os.path.realpath(folder) + '/').startswith(audited)]
)";

}  // namespace

ProcessOutput run_python(const std::string& python, std::string_view script, const std::string& argument,
                         std::string_view standard_input) {
  Strings command{python, "-B", "-S", "-c", python_prelude + std::string(script), argument};
  for (const std::string& path : audited_paths())
    if (type_of(path) == FileType::folder) command.push_back(path);
  return run_program(command, {.standard_input = standard_input, .variables = {"PYTHONSAFEPATH=1"}});
}

}  // namespace wheelaudit::python
