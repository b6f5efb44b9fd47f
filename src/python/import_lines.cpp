#include "wheelaudit/python/import_lines.hpp"

#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

constexpr size_t most_bytes_kept = 32 * limits::kib;
constexpr size_t longest_module_name = 256;
constexpr std::string_view import_keyword = "import";
constexpr char end_of_entry = '\0';

bool is_module_character(char c) { return is_name_character(c) || c == '.'; }

template <class Test>
std::string_view take_from_end(std::string_view& text, Test test) {
  size_t count = 0;
  while (count < std::min(text.size(), longest_module_name) && test(text[text.size() - 1 - count])) ++count;
  const std::string_view taken = text.substr(text.size() - count);
  text.remove_suffix(count);
  return taken;
}

bool ends_before_statement(std::string_view text) {
  take_from_end(text, is_blank);
  if (text.ends_with("lazy")) text.remove_suffix(4);
  take_from_end(text, is_blank);
  return text.empty() ||
         mentions("\n\r:;\xBF", text.substr(text.size() - 1));  // the last ends a byte order mark
}

// Up to the end of the statement, which a bracket or a backslash puts off.
std::string_view list_of_names(std::string_view text) {
  text = text.substr(0, most_bytes_kept);
  bool bracketed = false;
  bool commented = false;
  bool continued = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (static_cast<unsigned char>(c) > '\\') continue;
    const bool ends_line = c == '\n' || c == '\r';
    if (c == end_of_entry || (!commented && (c == ')' || c == ';')) ||
        (ends_line && !bracketed && !continued))
      return text.substr(0, at);
    commented = c == '#' || (commented && !ends_line);
    continued = (c == '\\' && !commented) || (continued && c == '\r');
    bracketed = bracketed || (c == '(' && !commented);
  }
  return text;
}

void add_entry(std::string& lines, std::string_view module, std::string_view names = {},
               bool is_outermost = false) {
  lines.append(module).append(1, is_outermost ? ' ' : '\t').append(names).append(1, end_of_entry);
}

// Takes the word `import`, which stands between the two texts. Returns how much of `after` belongs to it.
size_t add_statement(std::string_view before_it, std::string_view after, std::string& lines) {
  if (after.starts_with("_module(\"") || after.starts_with("_module('")) {
    add_entry(lines, before(after.substr(9, longest_module_name), std::string_view("\"' \0", 4)));
    return 0;
  }
  if (after.empty() || is_name_character(after[0])) return 0;
  const auto starts_line = [](std::string_view text) {
    return text.empty() || mentions("\n\r\xBF", text.substr(text.size() - 1));
  };
  const bool is_plain = ends_before_statement(before_it);
  const bool is_plain_and_outermost = starts_line(before_it);
  take_from_end(before_it, is_blank);
  const std::string_view module = is_plain ? "" : take_from_end(before_it, is_module_character);
  take_from_end(before_it, is_blank);
  if (!is_plain && (take_from_end(before_it, is_letter) != "from" || !ends_before_statement(before_it)))
    return 0;
  const std::string_view names = list_of_names(after);
  if (is_plain)
    for (const std::string_view name : ImportLine{"", names}.names())
      add_entry(lines, name, {}, is_plain_and_outermost);
  else
    add_entry(lines, module, names, starts_line(before_it));
  return names.size();
}

bool names_a_way_to_open(std::string_view source) {
  return long_text_mentions(source, "DLL") || long_text_mentions(source, "LoadLibrary") ||
         long_text_mentions(source, "dlopen") || long_text_mentions(source, "cdll[");
}

// And not that of another module.
bool names_own_path(std::string_view source) {
  for (size_t at = 0; (at = find_in_long_text(source, "__file__", at)) != std::string_view::npos; ++at)
    if (at == 0 || source[at - 1] != '.') return true;
  return false;
}

// The seven letters of a marker cover a wide character wherever they start, and the C library finds that
// fastest. A file of null bytes, or of UTF-16, shows it at one end.
bool seems_malformed(std::string_view source) {
  constexpr size_t end_size = 256;
  constexpr wchar_t four_of_marker = 0x3C3C3C3C;
  const bool is_aligned = std::bit_cast<std::uintptr_t>(source.data()) % alignof(wchar_t) == 0;
  const bool may_have_marker =
      !is_aligned ||
      std::wstring_view(reinterpret_cast<const wchar_t*>(source.data()), source.size() / sizeof(wchar_t))
              .find(four_of_marker) != std::wstring_view::npos;
  return contains(source.substr(0, end_size), '\0') || source.ends_with('\0') ||
         (may_have_marker && long_text_mentions(source, "<<<<<<< "));
}

void add_statements(std::string_view text, std::string& lines, size_t most_bytes) {
  for (size_t at = find_in_long_text(text, import_keyword);
       at != std::string_view::npos && lines.size() <= most_bytes;
       at = find_in_long_text(text, import_keyword, at)) {
    const size_t end = at + import_keyword.size();
    at = end + add_statement(text.substr(0, at), text.substr(end), lines);
  }
}

}  // namespace

std::string true_import_lines(std::string_view source) {
  std::string lines;
  Tokenizer tokenizer(source);
  for (LogicalLine line; tokenizer.read(line);) {
    const auto imports = [](const Token& token) { return token.is("import") || token.is("import_module"); };
    if (std::ranges::any_of(line.tokens, imports))
      add_statements({line.tokens.front().text.begin(), line.tokens.back().text.end()}, lines, SIZE_MAX);
  }
  return lines;
}

void skim_script(std::string_view start, File& file, bool keep_import_lines) {
  file.has_shebang = start.starts_with("#!");
  if (!file.member.ends_with(".py")) return;
  thread_local std::string lines;
  lines.clear();
  add_statements(start, lines, most_bytes_kept);
  file.seems_malformed = seems_malformed(start);
  file.is_skimmed_whole = start.size() == file.size && lines.size() <= most_bytes_kept;
  file.may_open_libraries =
      (has_word(lines, "ctypes") || long_text_mentions(lines, "cffi")) && names_a_way_to_open(start);
  const bool adds_folder = has_word(lines, "os") && long_text_mentions(start, "add_dll_directory");
  file.may_open_libraries = file.may_open_libraries || adds_folder;
  file.may_open_own_files = adds_folder || (file.may_open_libraries && !mentions(file.member, "/tests/") &&
                                            (names_own_path(start) || long_text_mentions(start, "winmode")));
  if (keep_import_lines && file.is_skimmed_whole) file.import_lines = lines;
}

std::vector<std::string_view> ImportLine::names() const {
  std::vector<std::string_view> found;
  bool expects_name = true;
  for (size_t at = 0; at < names_text.size();) {
    const size_t start = at;
    while (at < names_text.size() && is_module_character(names_text[at])) ++at;
    if (at > start) {
      if (std::exchange(expects_name, false)) found.push_back(names_text.substr(start, at - start));
    } else if (names_text[at] == '#') {
      at = std::min(names_text.find('\n', at), names_text.size());
    } else if (names_text[at++] == ',') {
      expects_name = true;
    }
  }
  return found;
}

std::vector<ImportLine> split_import_lines(std::string_view kept) {
  std::vector<ImportLine> lines;
  for (std::string_view rest = kept; !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find(end_of_entry));
    const auto space = static_cast<size_t>(std::ranges::find_if(entry, is_blank) - entry.begin());
    lines.push_back({entry.substr(0, space), entry.substr(space + 1), entry, entry[space] == ' '});
    rest.remove_prefix(entry.size() + 1);
  }
  return lines;
}

}  // namespace wheelaudit::python
