#include "wheelaudit/base/toml.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::inline base {

namespace {

// Moves past a string or a comment, which starts the text.
void skip_quoted(std::string_view& text) {
  const char mark = text[0];
  const bool is_long = mark != '#' && text.starts_with(std::string(3, mark));
  const std::string end = mark == '#' ? "\n" : std::string(is_long ? 3 : 1, mark);
  text.remove_prefix(end.size());
  while (!text.empty() && !text.starts_with(end))
    text.remove_prefix(std::min<size_t>(mark == '"' && text[0] == '\\' ? 2 : 1, text.size()));
  // A long string may end in quotes of its own.
  if (mark != '#') text.remove_prefix(std::min(is_long ? text.find_first_not_of(mark) : 1, text.size()));
}

// toml++ limits nested values, but not tables that are nested by dotted keys.
void check_key_depth(std::string_view text, const std::string& file) {
  int dots = 0;
  for (std::string_view rest = text; !rest.empty();) {
    if (mentions("#\"'", rest.substr(0, 1))) {
      skip_quoted(rest);
      continue;
    }
    dots = rest[0] == '.' ? dots + 1 : mentions("\n,=", rest.substr(0, 1)) ? 0 : dots;
    if (dots > limits::nesting_depth)
      throw Failure(
          fmt::format("{}:{}: nested too deeply", file, std::count(text.begin(), rest.begin(), '\n') + 1));
    rest.remove_prefix(1);
  }
}

}  // namespace

std::string place_of(const std::string& file, const toml::source_region& source) {
  return fmt::format("{}:{}", file, source.begin.line);
}

toml::table parse_toml(std::string_view bytes, const std::string& file) {
  const std::string text = decode_text_file(bytes);
  check_key_depth(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Failure(fmt::format("{}: {}", place_of(file, error.source()), error.description()));
  } catch (const Malformed& error) {
    throw Failure(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace wheelaudit::inline base
