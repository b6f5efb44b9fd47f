#include "python/start_up.hpp"

#include "python/evaluation/value.hpp"

namespace wheelaudit::python {

namespace {

std::string call_of_entry_point(std::string_view line) {
  if (line.starts_with('#') || !mentions(line, ":")) return "";
  return fmt::format("import {0}; {0}.{1}()", before(line, ":"), line.substr(line.find(':') + 1));
}

}  // namespace

bool is_read_at_start_up(const Tree& tree, const File& file, const Version& python) {
  return is_start_up_file(file) && parent_of(file.path) == tree.site_packages &&
         !file.name().starts_with('.') &&
         (file.path.ends_with(".pth") || python.empty() || python >= first_with_start_files);
}

std::string code_of_start_up_file(const File& file, std::string_view text, const Version& python,
                                  ModuleIndex& modules) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark) && (python.empty() || python >= Version{3, 12}))
    text.remove_prefix(byte_order_mark.size());
  const bool is_silenced =
      python >= first_with_start_files &&
      modules.tree().find(file.path.substr(0, file.path.rfind('.')) + ".start") != nullptr;
  std::string code;
  const std::string lines = with_plain_line_ends(text);
  for (const std::string_view line : split(lines, '\n')) {
    if (file.path.ends_with(".start"))
      code += call_of_entry_point(trim(line));
    else if (line.starts_with("import ") || line.starts_with("import\t"))
      code += is_silenced ? "" : trim(line);
    else if (!line.starts_with('#') && !trim(line).empty())
      modules.add_to_path(join_paths(std::string(parent_of(file.path)), replace_all(trim(line), "\\", "/")));
    code += '\n';
  }
  return code;
}

}  // namespace wheelaudit::python
