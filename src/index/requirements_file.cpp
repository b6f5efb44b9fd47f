#include "wheelaudit/index/requirements_file.hpp"

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/cursor.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/scan/sdist.hpp"
#include "wheelaudit/wheel/requirement.hpp"

namespace wheelaudit {

namespace {

// Where a word starts with that character, or else the end.
size_t word_starting_with(char first, std::string_view line) {
  for (size_t at = line.find(first); at != std::string_view::npos; at = line.find(first, at + 1))
    if (at == 0 || is_blank(line[at - 1])) return at;
  return line.size();
}

// Each with the number of its first line.
std::vector<std::pair<size_t, std::string>> logical_lines(std::string_view bytes) {
  const std::string text = with_plain_line_ends(decode_text_file(bytes));
  std::vector<std::pair<size_t, std::string>> lines;
  bool goes_on = false;
  size_t number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (!goes_on) lines.emplace_back(number, "");
    const bool is_comment = trim(line).starts_with('#');
    goes_on = line.ends_with('\\') && !is_comment;
    if (!is_comment) lines.back().second += line.substr(0, line.size() - (goes_on ? 1 : 0));
  }
  for (auto& [first, line] : lines) line = std::string(trim(line.substr(0, word_starting_with('#', line))));
  std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
  return lines;
}

// As a shell splits them.
Strings words_of(std::string_view text) {
  Strings words;
  Cursor cursor(text);
  for (cursor.skip_blanks(); !cursor.at_end(); cursor.skip_blanks()) {
    std::string& word = words.emplace_back(cursor.take_until(" \t'\""));
    for (std::string_view quote; !(quote = cursor.take_any({"'", "\""})).empty();
         word += cursor.take_until(" \t'\"")) {
      word += cursor.take_until(quote);
      if (!cursor.take(quote)) throw Malformed("a quote is not closed");
    }
  }
  return words;
}

// By their long names. A flag has the value `yes`.
PipOptions options_in(std::string_view text) {
  static const std::map<char, std::string> short_names{{'C', "config-settings"}, {'c', "constraint"},
                                                       {'e', "editable"},        {'f', "find-links"},
                                                       {'i', "index-url"},       {'r', "requirement"}};
  static const Strings flags{"no-index", "no-require-hashes", "pre", "prefer-binary", "require-hashes"};
  static const Strings valued = split_any(
      "all-releases config-settings constraint editable extra-index-url find-links global-option hash "
      "index-url "
      "no-binary only-binary only-final pypi-url requirement trusted-host use-feature");
  PipOptions options;
  const Strings words = words_of(text);
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool is_short = word.size() > 1 && word[0] == '-' && short_names.contains(word[1]);
    const std::string spelled = is_short ? word.substr(0, 2) : std::string(before(word, "="));
    const std::string name = is_short                    ? short_names.at(word[1])
                             : spelled.starts_with("--") ? spelled.substr(2)
                                                         : "";
    if (contains(flags, name))
      options.emplace_back(name, "yes");
    else if (!contains(valued, name))
      throw Malformed(fmt::format("'{}' is no option of a requirements file", spelled));
    else if (spelled.size() < word.size())
      options.emplace_back(name, word.substr(spelled.size() + (is_short ? 0 : 1)));
    else
      options.emplace_back(name, ++i < words.size() ? words[i] : throw Malformed(spelled + " needs a value"));
  }
  return options;
}

bool is_location(std::string_view text) {
  if (mentions(text, "://")) return !scheme_of(text).empty();
  const std::string_view start = trim(before(text, "@;[=<>~!"));
  return text.starts_with('.') || mentions(start, "/") || start.ends_with(".whl") ||
         !sdist_ending(start).empty();
}

// An address or a path may stand alone, with extras and a marker after it.
void read_requirement_into(RequirementsFiles::Line& line, std::string_view text) {
  std::string named(text);
  if (is_location(text)) {
    const size_t end = std::min(text.find(scheme_of(text).empty() ? ";" : "; "), text.size());
    const std::string_view place = trim(text.substr(0, end));
    const size_t extras = place.ends_with(']') ? std::min(place.rfind('['), place.size()) : place.size();
    line.location = place.substr(0, extras);
    named = fmt::format("unnamed{}{}", place.substr(extras), text.substr(end));
  }
  line.requirement = parse_requirement(named);
  if (!line.requirement.fault.empty()) throw Malformed(line.requirement.fault);
  if (!line.location.empty()) line.requirement.project.clear();
  if (line.requirement.has_url)
    line.location = trim(line.requirement.text.substr(line.requirement.text.find('@') + 1));
}

class RequirementsReader {
 public:
  RequirementsReader(RequirementsFiles& files, Fetcher& fetcher) : files_(files), fetcher_(fetcher) {}

  void read(const Location& file, bool is_constraint) {
    const std::string identity = file.url ? file.url->address : real_path(file.path);
    if (contains(open_, identity)) throw Malformed(file.path + " takes itself in");
    if (++count_ > limits::requirements_files)
      throw Malformed(fmt::format("more than {} files are taken in", limits::requirements_files));
    const Document document = fetcher_.read(file, limits::lock_file);
    open_.push_back(identity);
    for (const auto& [number, text] : logical_lines(document.text)) {
      RequirementsFiles::Line line{.where = fmt::format("{}:{}", document.name, number),
                                   .is_constraint = is_constraint,
                                   .is_remote = document.url.has_value()};
      try {
        // A remote file could have a variable sent to any host.
        take(document.url ? text : expanded(text), line, document);
      } catch (const Malformed& error) {
        throw Failure(fmt::format("{}: {}", line.where, fetcher_.masked(error.what())));
      }
    }
    open_.pop_back();
  }

 private:
  std::string expanded(std::string_view text) {
    std::string result;
    for (Cursor cursor(text); result += cursor.take_until("$"), cursor.take("$");) {
      Cursor ahead = cursor;
      const std::string name(ahead.take("{") ? ahead.take_while([](char c) {
        return is_digit(c) || c == '_' || (c >= 'A' && c <= 'Z');
      })
                                             : "");
      const std::string value = ahead.take("}") ? environment_variable(name.c_str()) : "";
      result += value.empty() ? "$" : value;
      if (value.empty()) continue;
      cursor = ahead;
      const auto says = [&](const char* word) { return mentions(name, word); };
      if (std::ranges::none_of(std::array{"AUTH", "CRED", "KEY", "PASS", "SECRET", "TOKEN"}, says)) continue;
      fetcher_.hide(value, "${" + name + "}");
    }
    return result;
  }

  void take(const std::string& text, RequirementsFiles::Line& line, const Document& document) {
    const size_t first_option = word_starting_with('-', text);
    std::string requirement(trim(text.substr(0, first_option)));
    std::vector<std::pair<std::string, std::string>> hashes;
    for (const auto& [option, value] : options_in(text.substr(first_option))) {
      if (option == "hash" && !mentions(value, ":")) throw Malformed("--hash takes ALGORITHM:HEX");
      if (option == "hash")
        hashes.emplace_back(before(value, ":"), value.substr(value.find(':') + 1));
      else if (option == "editable")
        requirement =
            scheme_of(value).empty() && !is_location(value) && !mentions(value, "@") ? "./" + value : value;
      else if (first_option == 0)
        take_option(option, value, document);
    }
    if (requirement.empty()) return;
    line.hashes = checkable_hashes(hashes, line.where);
    read_requirement_into(line, requirement);
    files_.lines.push_back(std::move(line));
  }

  void take_option(const std::string& option, const std::string& value, const Document& document) {
    if (option == "requirement" || option == "constraint")
      return read(fetcher_.locate(value, Fetcher::Form::path, &document), option == "constraint");
    if (option == "trusted-host") return fetcher_.trust(value);
    const bool is_place = option.ends_with("-url") || option == "find-links";
    if (is_place && document.url && !is_web_address(value))
      throw Malformed("it came over the network, so it may not name the local folder " + value);
    const std::string beside = join_path(parent_of(document.name), value);
    const bool is_beside =
        option == "find-links" && !document.url && !value.starts_with('/') && !is_absent(beside);
    files_.index_options.emplace_back(option, is_beside ? beside : value);
  }

  RequirementsFiles& files_;
  Fetcher& fetcher_;
  Strings open_;
  size_t count_ = 0;
};

}  // namespace

void RequirementsFiles::read(const Location& file, Fetcher& fetcher) {
  RequirementsReader(*this, fetcher).read(file, false);
}

}  // namespace wheelaudit
