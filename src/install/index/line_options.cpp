#include "install/index/line_options.hpp"

namespace wheelaudit::install {

namespace {

// As Python's shlex.
Strings shell_words(std::string_view text) {
  Strings words;
  char quote = 0;
  bool is_in_word = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && is_blank(c)) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    const bool escapes = c == '\\' && i + 1 < text.size() &&
                         (quote == 0 || (quote == '"' && (text[i + 1] == '"' || text[i + 1] == '\\')));
    if (escapes)
      words.back() += text[++i];
    else if (quote == 0 ? c == '"' || c == '\'' : c == quote)
      quote = quote == 0 ? c : '\0';
    else
      words.back() += c;
  }
  if (quote != 0) throw Malformed("a quote is not closed");
  return words;
}

const Strings& flag_names() {
  static const Strings names{"no-index", "no-require-hashes", "pre", "prefer-binary", "require-hashes"};
  return names;
}

std::string long_name_of(const std::string& spelled) {
  static const std::map<std::string, std::string> short_names{
      {"-C", "config-settings"}, {"-c", "constraint"}, {"-e", "editable"},
      {"-f", "find-links"},      {"-i", "index-url"},  {"-r", "requirement"}};
  if (short_names.contains(spelled)) return short_names.at(spelled);
  Strings names = split_any(
      "all-releases config-settings constraint editable extra-index-url find-links global-option hash "
      "index-url no-binary only-binary only-final pypi-url requirement trusted-host use-feature");
  append(names, flag_names());
  if (contains(names, spelled.substr(2))) names = {spelled.substr(2)};
  std::erase_if(names, [&](const std::string& name) { return !("--" + name).starts_with(spelled); });
  if (names.empty()) throw Malformed(fmt::format("'{}' is no option of a requirements file", spelled));
  if (names.size() > 1)
    throw Malformed(fmt::format("'{}' may stand for {}", spelled, listed(names, 4, "or")));
  return names[0] == "pypi-url" ? "index-url" : names[0];
}

}  // namespace

PipOptions parse_line_options(std::string_view text) {
  PipOptions options;
  const Strings words = shell_words(text);
  for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    const std::string& word = words[i];
    if (!word.starts_with('-') || word == "-") continue;  // pip passes over a stray word
    const bool is_short = word[1] != '-';
    const std::string spelled = is_short ? word.substr(0, 2) : std::string(before(word, "="));
    const std::string name = long_name_of(spelled);
    if (contains(flag_names(), name))
      options.emplace_back(name, spelled == word ? "yes" : throw Malformed(spelled + " takes no value"));
    else if (spelled != word)
      options.emplace_back(name, word.substr(spelled.size() + (is_short ? 0 : 1)));
    else
      options.emplace_back(name, ++i < words.size() ? words[i] : throw Malformed(spelled + " needs a value"));
  }
  return options;
}

}  // namespace wheelaudit::install
