#include "wheelaudit/install/index/index_settings.hpp"

#include <ctime>

#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/model/package.hpp"

namespace wheelaudit::install {

namespace {

double time_of_option(const std::string& value) {
  constexpr double day = 86400;
  if (value.starts_with('P') && value.ends_with('D'))
    if (const auto days = parse_number(std::string_view(value).substr(1, value.size() - 2)))
      return static_cast<double>(std::time(nullptr)) - static_cast<double>(*days) * day;
  if (const std::optional<double> time = parse_time(value)) return *time;
  throw Failure(
      fmt::format("uploaded-prior-to takes a date such as 2025-01-31, or days as in P3D, not '{}'", value));
}

// pip refuses any other word, such as one with quotes or a comment after it.
bool flag_of_option(std::string_view option, const std::string& value) {
  if (!means_yes(value) && !contains(std::array{"n", "no", "f", "false", "off", "0"}, lower(value)))
    throw Failure(fmt::format("{} takes true or false, not '{}'", option, value));
  return means_yes(value);
}

}  // namespace

bool means_yes(std::string_view value) {
  return contains(std::array{"y", "yes", "t", "true", "on", "1"}, lower(value));
}

std::optional<double> parse_time(const std::string& text) {
  for (const char* form :
       {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"}) {
    std::tm parts{.tm_isdst = -1};
    const char* rest = strptime(text.c_str(), form, &parts);
    if (rest == nullptr) continue;
    Cursor cursor(rest);
    const double fraction =
        cursor.take(".") ? std::stod(fmt::format("0.{:.9}", cursor.take_while(is_digit))) : 0;
    if (cursor.at_end()) return static_cast<double>(std::mktime(&parts)) + fraction;
    std::tm zone{};
    const std::string offset = cursor.rest() == "Z" ? "+0000" : replace_all(cursor.rest(), ":", "");
    if (const char* end = strptime(offset.c_str(), "%z", &zone); end != nullptr && *end == '\0')
      return static_cast<double>(timegm(&parts) - zone.tm_gmtoff) + fraction;
  }
  return std::nullopt;
}

void OpposedOptions::add(const std::string& value, bool to_first) {
  std::set<std::string>& own = to_first ? first : second;
  std::set<std::string>& other = to_first ? second : first;
  const std::vector<std::string_view> names = split(value, ',');
  const auto last_all = std::ranges::find(names.rbegin(), names.rend(), ":all:");
  const std::span rest(last_all.base(), names.end());
  if (last_all != names.rend()) {
    other.clear();
    own = {":all:"};
    if (!contains(rest, ":none:")) return;
  }
  for (const std::string_view name : rest) {
    other.erase(normal_project_name(name));
    own.insert(normal_project_name(name));
    if (name == ":none:") own.clear();
  }
}

std::optional<bool> OpposedOptions::first_holds_for(const std::string& project) const {
  for (const std::string& name : Strings{project, ":all:"})
    if (first.contains(name) || second.contains(name)) return first.contains(name);
  return std::nullopt;
}

bool IndexSettings::set(std::string_view option, const std::string& value) {
  const std::map<std::string_view, bool*> flags{{"no-index", &no_index},
                                                {"prefer-binary", &prefers_wheels},
                                                {"require-hashes", &requires_hashes},
                                                {"no-require-hashes", &never_requires_hashes},
                                                {"no-deps", &ignores_dependencies}};
  const std::map<std::string_view, Strings*> lists{
      {"extra-index-url", &extra_index_urls}, {"find-links", &find_links}, {"constraint", &constraints}};
  if (flags.contains(option))
    *flags.at(option) = flag_of_option(option, value);
  else if (lists.contains(option))
    lists.at(option)->push_back(value);
  else if (option == "index-url")
    index_url = trim(value);
  else if (option == "only-binary" || option == "no-binary")
    formats.add(value, option == "only-binary");
  else if (option == "all-releases" || option == "only-final")
    prereleases.add(value, option == "all-releases");
  else if (option == "pre" && flag_of_option(option, value))
    prereleases.first.insert(":all:");
  else if (option == "uploaded-prior-to")
    uploaded_before = time_of_option(value);
  else
    return false;
  return true;
}

}  // namespace wheelaudit::install
