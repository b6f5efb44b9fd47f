#include "wheelaudit/python/standard_modules.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::python {

namespace {

enum StandardColumn : std::uint8_t { module_column, pythons_column, needs_column, names_column };

constexpr std::uint32_t oldest_known_minor = 8;

Row standard_row(std::string_view module) {
  static const SortedTable table("standard-modules.tsv");
  return table.find(module);
}

// As in `8-11`.
Minors minors_in(std::string_view span) {
  const auto number = [](std::string_view text) { return static_cast<std::uint32_t>(*parse_number(text)); };
  return minors_between(number(before(span, "-")), number(span.substr(span.find('-') + 1)));
}

Minors minors_of_row(const Row& row) { return row.empty() ? 0 : minors_in(row[pythons_column]); }

// Of those that are listed by their whole name.
Minors minors_of_listed(const Row& row, std::string_view name) {
  const std::string_view names = row[names_column];
  for (size_t at = 0; (at = find_in_long_text(names, name, at)) != std::string_view::npos; ++at) {
    const std::string_view entry = before(names.substr(at), " ");
    if ((at == 0 || names[at - 1] == ' ') && before(entry, ":") == name)
      return entry == name ? minors_of_row(row) : minors_in(entry.substr(name.size() + 1));
  }
  return 0;
}

Minors minors_of_name(const Row& row, std::string_view name) {
  if (const Minors listed = minors_of_listed(row, name); listed != 0) return listed;
  const std::string_view names = row[names_column];
  bool may_be_there = name.starts_with("__") && name.ends_with("__");
  for (size_t star = 0; (star = names.find('*', star)) != std::string_view::npos; ++star) {
    const size_t start = names.rfind(' ', star) + 1;
    may_be_there = may_be_there || name.starts_with(names.substr(start, star - start));
  }
  return may_be_there ? minors_of_row(row) : minors_with(fmt::format("{}.{}", row[module_column], name));
}

Minors minor_of(const Version& python) {
  return python.size() > 1 && python[0] == 3 ? minors_between(python[1], python[1]) & known_minors() : 0;
}

std::set<std::string> modules_in_folder(const std::string& folder) {
  std::set<std::string> modules;
  for (const FolderEntry& entry : try_list_folder(folder)) modules.emplace(before(entry.name, "."));
  return modules;
}

}  // namespace

Minors known_minors() {
  static const Minors known = minors_between(oldest_known_minor, newest_cpython_minor());
  return known;
}

std::string describe_minors(Minors minors, std::string_view conjunction) {
  Strings spans;
  while (minors != 0) {
    const auto first = static_cast<std::uint32_t>(std::countr_zero(minors));
    const auto last = first + static_cast<std::uint32_t>(std::countr_one(minors >> first)) - 1;
    spans.push_back(first == last
                        ? fmt::format("3.{}", first)
                        : fmt::format("3.{} {} 3.{}", first, last == first + 1 ? conjunction : "to", last));
    minors &= ~minors_between(first, last);
  }
  return join(spans, fmt::format(" {} ", conjunction));
}

bool is_standard_module(std::string_view name) { return name == "__main__" || minors_with(name) != 0; }

Minors minors_with(std::string_view module) { return minors_of_row(standard_row(module)); }

Minors minors_with(std::string_view module, std::string_view name) {
  const Row row = standard_row(module);
  return row.empty() ? 0 : minors_of_name(row, name);
}

std::string_view need_of_standard_module(std::string_view module) {
  const Row row = standard_row(module);
  return row.empty() ? "" : row[needs_column];
}

bool is_builtin(std::string_view name) {
  static const Row builtins = standard_row("builtins");
  // `site` adds the first two, and only Windows has the third.
  return name == "exit" || name == "quit" || name == "WindowsError" || name.starts_with("__") ||
         minors_of_listed(builtins, name) != 0;
}

std::string compare_standard_library(const std::string& executable, const Version& python) {
  const auto folder_in = [&](std::string_view library) {
    return fmt::format("{}/{}/python{}", parent_of(parent_of(executable)), library, python.text());
  };
  const std::string folder = is_absent(folder_in("lib") + "/os.py") ? folder_in("lib64") : folder_in("lib");
  const std::set<std::string> sources = modules_in_folder(folder);
  if (!sources.contains("os") || minor_of(python) == 0) return "";
  const auto is_due = [&](std::string_view module) { return (minors_with(module) & minor_of(python)) != 0; };
  Strings differences;
  for (const std::string& module : sources)
    if (!is_due(module)) differences.push_back("+" + module);
  // Debian has these in python3-tk, python3-distutils and so on. It keeps a part of distutils in any case.
  for (const std::string module : {"distutils", "ensurepip", "idlelib", "lib2to3", "tkinter"})
    if (is_due(module) && !sources.contains(module)) differences.push_back("-" + module);
  if (is_due("distutils") && sources.contains("distutils") && is_absent(folder + "/distutils/core.py"))
    differences.emplace_back("-distutils.core");

  // Where most optional extension modules are files, the rest are not built into the interpreter either.
  const std::set<std::string> extensions = modules_in_folder(folder + "/lib-dynload");
  Strings optional{"_bz2", "_ctypes",  "_curses", "_lzma",   "_sqlite3",
                   "_ssl", "_tkinter", "_zstd",   "readline"};
  constexpr size_t enough_files = 3;
  if (std::erase_if(optional, [&](const std::string& each) { return extensions.contains(each); }) >=
      enough_files)
    for (const std::string& module : optional)
      if (is_due(module)) differences.push_back("-" + module);
  return join(differences, " ");
}

StandardModules::StandardModules(const packaging::MarkerValues& markers)
    : differences_(split_any(value_or(markers, std::string(library_differences), ""))) {
  if (value_or(markers, "implementation_name", "cpython") == "cpython")
    python_ = minor_of(Version::parse(value_or(markers, "python_version", "")));
  if (const std::string* system = find_in(markers, "os_name")) system_ = *system == "nt" ? "windows" : "unix";
}

const Row& StandardModules::row_of(std::string_view module) {
  const auto known = rows_.find(module);
  return known != rows_.end() ? known->second : rows_.emplace(module, standard_row(module)).first->second;
}

bool StandardModules::differs(char how, std::string_view module) const {
  return std::ranges::any_of(
      differences_, [&](std::string_view each) { return each[0] == how && each.substr(1) == module; });
}

void StandardModules::note_answer(Minors having) {
  if (having != known_minors()) lacking_.insert(known_minors() & ~having);
}

bool StandardModules::lacks(const Row& module) const {
  const std::string_view needs = module[needs_column];
  const bool is_for_other_system =
      (needs == "windows" || needs == "unix") && !system_.empty() && needs != system_;
  return (python_ != 0 && (minors_of_row(module) & python_) == 0) || is_for_other_system ||
         differs('-', module[module_column]) || differs('-', needs);
}

bool StandardModules::has_top_level(std::string_view name) const {
  const Row row = standard_row(name);
  return name == "__main__" || differs('+', name) || (!row.empty() && !lacks(row));
}

std::string_view StandardModules::absent_part(std::string_view name) {
  if (differs('+', before(name, "."))) return "";
  const Row* package = nullptr;
  for (size_t end = 0; end != std::string_view::npos;) {
    end = name.find('.', end + 1);
    const Row& row = row_of(name.substr(0, end));
    if (row.empty() && (package == nullptr || (*package)[names_column] == "*")) return "";
    note_answer(minors_of_row(row));
    if (row.empty()) return python_ != 0 ? name.substr(0, end) : "";
    if (lacks(row)) return name.substr(0, end);
    package = &row;
  }
  return "";
}

bool StandardModules::surely_has(std::string_view module) {
  const Row& row = row_of(module);
  return python_ != 0 && system_ == "unix" && !row.empty() && !lacks(row) && row[needs_column].empty() &&
         row[names_column] != "*";
}

bool StandardModules::lacks_name(std::string_view module, std::string_view name) {
  const Row& row = row_of(module);
  if (row.empty() || lacks(row) || differs('+', before(module, "."))) return false;
  const Minors having = minors_of_name(row, name);
  note_answer(having);
  return python_ != 0 && (having & python_) == 0;
}

}  // namespace wheelaudit::python
