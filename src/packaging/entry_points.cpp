#include "wheelaudit/packaging/entry_points.hpp"

#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/base/ini.hpp"
#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::packaging {

namespace {

// Python's \w, with every non-ASCII character counted in.
bool is_word_byte(char c) { return is_alphanumeric(c) || c == '_' || !is_ascii({&c, 1}); }
bool is_dotted_byte(char c) { return is_word_byte(c) || c == '.'; }
bool is_name_byte(char c) { return is_dotted_byte(c) || c == '-'; }

// distlib takes `[a-b, c, d=e]`: only the first extra may have a hyphen.
bool take_distlib_extras(Cursor& cursor) {
  cursor.skip_blanks();
  if (!cursor.take("[")) return false;
  cursor.skip_blanks();
  for (bool first = true; first || cursor.take(","); first = false) {
    cursor.skip_blanks();
    if (cursor.take_while([&](char c) { return is_word_byte(c) || (first && c == '-'); }).empty())
      return false;
    if (cursor.take("=") && cursor.take_while(is_word_byte).empty()) return false;
  }
  cursor.skip_blanks();
  return cursor.take("]");
}

// ENTRY_RE in distlib's util.py. It does not mind what follows, unless that has square brackets.
bool pip_reads_script(const std::string& name, std::string_view target) {
  Cursor cursor(target);
  int colons = 0;
  if (cursor.take_while(is_word_byte).empty()) return false;
  while (cursor.rest().size() > 1 && is_word_byte(cursor.rest()[1])) {
    const std::string_view separator = cursor.take_any({":", "."});
    if (separator.empty()) break;
    if (separator == ":") ++colons;
    cursor.take_while(is_word_byte);
  }
  const bool has_brackets = before(name, "[]") != name || before(target, "[]") != target;
  return colons == 1 && (!has_brackets || take_distlib_extras(cursor));
}

// Script::from_value in uv's script.rs.
bool uv_reads_script(std::string_view target) {
  Cursor cursor(target);
  const bool has_module = !cursor.take_while(is_name_byte).empty();
  cursor.skip_blanks();
  if (!has_module || !cursor.take(":")) return false;
  cursor.skip_blanks();
  if (cursor.take_while(is_name_byte).empty()) return false;
  const std::string_view extras = trim(cursor.rest());
  return extras.empty() || (extras.size() > 2 && extras.starts_with('[') && extras.ends_with(']'));
}

bool uv_reserves(std::string_view script) {
  std::string name = lower(script);
  if (contains(std::array{"python", "python3", "pythonw", "pypy", "pypy2", "pypy3", "graalpy"}, name))
    return true;
  if (name.ends_with('t')) name.pop_back();
  return name.starts_with("python3.") && parse_number(name.substr(8));
}

}  // namespace

void require_few_entry_points(std::string_view text) {
  const auto lines = std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
  if (std::cmp_greater(lines, limits::metadata_fields))
    throw LimitExceeded(fmt::format("entry_points.txt has more than {} lines", limits::metadata_fields));
}

std::vector<EntryPoint> parse_entry_points(std::string_view text) {
  require_few_entry_points(text);
  constexpr size_t longest_group = 256;  // each entry has a copy, and only two short names matter
  std::vector<EntryPoint> entries;
  std::optional<std::string> group;
  for (const std::string& raw : split_any(text, "\r\n")) {
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == '[' && line.ends_with(']')) {
      group = line.substr(1, std::min(line.size() - 2, longest_group));
    } else if (group) {
      const std::string_view name = before(line, "=");
      entries.push_back({*group, std::string(trim(name))});
      if (name != line) entries.back().target = trim(line.substr(name.size() + 1));
    }
  }
  return entries;
}

std::string ini_fault(std::string_view text) {
  if (!is_utf8(text)) return "it is not UTF-8";
  if (text.starts_with(byte_order_mark)) return "it starts with a byte order mark";
  std::set<std::string_view> groups;
  std::set<std::string_view> names;
  for (const auto& [kind, number, line, name, value] : split_ini(text, "=")) {
    if (kind == IniLine::Kind::continuation) continue;
    if (kind == IniLine::Kind::section) {
      if (!groups.insert(name).second) return fmt::format("it has {} twice", line);
      names.clear();
      continue;
    }
    if (groups.empty()) return fmt::format("the line '{}' comes before any group", line);
    if (name.empty()) return fmt::format("the line '{}' is not NAME = VALUE", line);
    if (!names.insert(name).second) return fmt::format("one group has '{}' twice", name);
  }
  return "";
}

std::string installer_fault(const EntryPoint& entry) {
  if (!entry.target) return fmt::format("the line '{}' has no `=`, which crashes pip", entry.name);
  if (!entry.is_script()) return "";
  const std::string file = normal_path(entry.name);
  if (file.empty() || file == ".." || mentions(file, "/"))
    return fmt::format("the script '{}' would not land in the scripts folder, so the install fails",
                       entry.name);
  if (uv_reserves(file)) return fmt::format("uv refuses a script named '{}'", entry.name);
  const bool pip = pip_reads_script(entry.name, *entry.target);
  const bool uv = uv_reads_script(*entry.target);
  if (pip && uv) return "";
  return fmt::format("the script '{}' is '{}', not MODULE:FUNCTION, so {} the wheel", entry.name,
                     *entry.target,
                     pip  ? "uv refuses"
                     : uv ? "pip refuses"
                          : "pip and uv refuse");
}

bool is_object_reference(std::string_view target) {
  Cursor cursor(target);
  if (cursor.take_while(is_dotted_byte).empty()) return false;
  cursor.skip_blanks();
  if (cursor.take(":")) {
    cursor.skip_blanks();
    if (cursor.take_while(is_dotted_byte).empty()) return false;
  }
  const std::string_view extras = trim(cursor.rest());
  return extras.empty() || (extras.starts_with('[') && extras.ends_with(']'));
}

bool pypi_accepts_script_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_name_byte);
}

}  // namespace wheelaudit::packaging
