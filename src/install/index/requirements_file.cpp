#include "wheelaudit/install/index/requirements_file.hpp"

#include "install/index/line_options.hpp"
#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::install {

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

bool is_location(std::string_view text) {
  if (!net::scheme_of(text).empty() || mentions(text, "://")) return !net::scheme_of(text).empty();
  const std::string_view start = trim(before(text, "@[=<>~!"));
  return text.starts_with('.') || mentions(start, "/") || start.ends_with(".whl") ||
         !scan::sdist_ending(start).empty();
}

// An address or a path may stand alone, with extras after it. pip cuts the marker off first, at a semicolon
// that needs a blank after it only in an address that stands alone.
void read_requirement_into(RequirementsFiles::Line& line, std::string_view text) {
  const size_t end = std::min(text.find(net::scheme_of(text).empty() ? ";" : "; "), text.size());
  const std::string_view marker = trim(text.substr(std::min(end + 1, text.size())));
  const std::string_view head = trim(text.substr(0, end));
  std::string named(head);
  if (is_location(head)) {
    const size_t extras = head.ends_with(']') ? std::min(head.rfind('['), head.size()) : head.size();
    line.location = head.substr(0, extras);
    named = fmt::format("unnamed{}", head.substr(extras));
  }
  line.requirement =
      packaging::parse_requirement(marker.empty() ? named : fmt::format("{} ; {}", named, marker));
  // What was taken for a marker may be the rest of a query.
  if (!line.requirement.fault.empty() && end < text.size() && mentions(head, "://") && mentions(head, "?"))
    throw Malformed(
        "what follows the `;` after the address is no valid marker; write a `;` in an address as %3B");
  if (!line.requirement.fault.empty()) throw Malformed(line.requirement.fault);
  if (line.requirement.has_url) {
    line.location = trim(head.substr(head.find('@') + 1));
  } else if (!line.location.empty()) {
    line.requirement.project.clear();
    line.requirement.text = head;
  }
  if (line.is_constraint && !line.requirement.extras.empty())
    throw Malformed("a constraint cannot have extras");
}

// By its name, or because its value looks like a token.
bool may_be_secret(std::string_view name, std::string_view value) {
  constexpr size_t shortest_token = 16;
  const auto says = [&](const char* word) { return mentions(name, word); };
  return std::ranges::any_of(std::array{"AUTH", "CRED", "KEY", "PASS", "SECRET", "TOKEN"}, says) ||
         contains(split(name, '_'), "PAT") ||
         (value.size() >= shortest_token && before(value, "/.:") == value);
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
        throw Failure(fmt::format("{}: {}", line.where, without_secrets(error.what())));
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
      if (!may_be_secret(name, value)) continue;
      net::hide_variable(name, value);
      secrets_[value] = "${" + name + "}";
    }
    return result;
  }

  // A message may quote any piece of a line, and not only an address.
  std::string without_secrets(std::string text) const {
    for (const auto& [value, variable] : secrets_) text = replace_all(text, value, variable);
    return text;
  }

  void take(const std::string& text, RequirementsFiles::Line& line, const Document& document) {
    const size_t first_option = word_starting_with('-', text);
    std::string requirement(trim(text.substr(0, first_option)));
    const PipOptions options = parse_line_options(text.substr(first_option));
    for (const auto& [option, value] : options) {
      if (option == "hash") line.hashes.push_back(checked_hash(value));
      if (option == "editable" && line.is_constraint) throw Malformed("a constraint cannot be editable");
      if (option == "editable" && requirement.empty())
        requirement = !is_location(value) && !mentions(value, "@") ? "./" + value : value;
      // pip applies these as it parses them, so they count on a requirement's line too.
      if (option.ends_with("-binary") && option != "prefer-binary") files_.settings.set(option, value);
    }
    if (requirement.empty()) return take_options(options, document);
    read_requirement_into(line, requirement);
    if (line.location.ends_with(".whl") && contains(options, "editable", &PipOptions::value_type::first))
      throw Malformed("a wheel cannot be editable; leave out the -e");
    files_.lines.push_back(std::move(line));
  }

  static std::string checked_hash(const std::string& value) {
    if (!mentions(value, ":")) throw Malformed("--hash takes ALGORITHM:HEX");
    if (!contains(std::array{"sha256", "sha384", "sha512"}, before(value, ":")))
      throw Malformed(fmt::format("a hash in '{}' cannot be checked by pip; use sha256", before(value, ":")));
    return lower(value);
  }

  // Of a line that takes in files, only the first counts, and likewise of its --find-links.
  void take_options(const PipOptions& options, const Document& document) {
    const auto first = [&](std::string_view name) {
      return std::ranges::find(options, name, &PipOptions::value_type::first);
    };
    for (const std::string_view name : {"requirement", "constraint"})
      if (first(name) != options.end())
        return read(fetcher_.locate(first(name)->second, Fetcher::Form::path, &document),
                    name == "constraint");
    if (first("index-url") != options.end()) files_.settings.extra_index_urls.clear();
    for (auto each = options.begin(); each != options.end(); ++each) {
      const auto& [option, value] = *each;
      const bool is_place = option.ends_with("-url") || option == "find-links";
      if (is_place && document.url && !net::is_web_address(value))
        throw Malformed("it came over the network, so it may not name the local folder " + value);
      if (is_place && net::is_web_address(value)) fetcher_.share_login(net::Url::parse(value));
      const std::string beside = join_path(parent_of(document.name), value);
      if (option == "trusted-host")
        fetcher_.trust(value);
      else if (option == "find-links" && each == first(option))
        files_.settings.set(option,
                            !document.url && !value.starts_with('/') && !is_absent(beside) ? beside : value);
      else if (!contains(std::array{"find-links", "no-binary", "only-binary"}, option))
        files_.settings.set(option, value);
    }
  }

  RequirementsFiles& files_;
  Fetcher& fetcher_;
  Strings open_;
  size_t count_ = 0;
  std::map<std::string, std::string> secrets_;  // the variable of each value
};

}  // namespace

RequirementsFiles::RequirementsFiles(Fetcher& fetcher) : settings(fetcher.index_settings()) {
  for (const std::string& file : fetcher.index_settings().constraints) read(file, fetcher, true);
}

void RequirementsFiles::read(const std::string& file, Fetcher& fetcher, bool is_constraint) {
  RequirementsReader(*this, fetcher).read(fetcher.locate(file, Fetcher::Form::path), is_constraint);
}

}  // namespace wheelaudit::install
