#include "wheelaudit/index/pip_settings.hpp"

#include <unistd.h>

#include <array>
#include <charconv>
#include <map>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/process.hpp"
#include "wheelaudit/model/limits.hpp"
#include "wheelaudit/model/package.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/net/url.hpp"

namespace wheelaudit {

namespace {

using Sections = std::map<std::string, std::map<std::string, std::string>>;

std::string normal_option(std::string_view name) {
  const std::string option = replace_all(lower(trim(name)), "_", "-");
  return option.starts_with("--") ? option.substr(2) : option;
}

std::string pip_on_path() {
  const std::string pip = find_program("pip");
  return pip.empty() ? find_program("pip3") : pip;
}

Strings configuration_files() {
  const auto variable_or = [](const char* name, const std::string& otherwise) {
    return environment_variable(name).empty() ? otherwise : environment_variable(name);
  };
  const std::string given = environment_variable("PIP_CONFIG_FILE");
  if (given == "/dev/null") return {};
  Strings files;
  for (const std::string& folder : split_any(variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), ":"))
    files.push_back(folder + "/pip/pip.conf");
  files.emplace_back("/etc/pip.conf");
  if (const std::string home = environment_variable("HOME"); type_of(given) == FileType::absent)
    append(files,
           {home + "/.pip/pip.conf", variable_or("XDG_CONFIG_HOME", home + "/.config") + "/pip/pip.conf"});
  if (const std::string prefix = variable_or("VIRTUAL_ENV", std::string(parent_of(parent_of(pip_on_path()))));
      !prefix.empty())
    files.push_back(prefix + "/pip.conf");
  files.push_back(given);
  return files;
}

// As Python's configparser: a line that is indented further goes on with the value before it.
void read_ini(const std::string& file, Sections& sections) {
  const std::string text =
      with_plain_line_ends(decode_text_file(read_file(file, limits::configuration_file)));
  std::map<std::string, std::string>* section = nullptr;
  std::string* value = nullptr;
  size_t indent = 0;
  size_t number = 0;
  for (const std::string_view raw : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(raw);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    if (value != nullptr && raw.find(line[0]) > indent) {
      *value += fmt::format("\n{}", line);
      continue;
    }
    indent = raw.find(line[0]);
    const std::string_view key = before(line, "=:");
    if (line[0] == '[' && mentions(line, "]")) {
      section = &sections[std::string(line.substr(1, line.rfind(']') - 1))];
      value = nullptr;
    } else if (section != nullptr && key.size() < line.size()) {
      value = &((*section)[normal_option(key)] = trim(line.substr(key.size() + 1)));
    } else {
      throw Failure(
          fmt::format("{}:{}: pip's configuration needs `[section]` or `name = value` here", file, number));
    }
  }
}

// pip's FormatControl: naming a project for one list takes it off the other.
void add_formats(const std::string& value, Strings& list, Strings& other) {
  for (const std::string& name : split_any(value, ", \n")) {
    if (name == ":all:") other.clear();
    if (name == ":all:" || name == ":none:") list.clear();
    const std::string entry = name.starts_with(':') ? name : normal_project_name(name);
    std::erase(other, entry);
    if (name != ":none:") list.push_back(entry);
  }
}

bool is_listed(const std::string& project, const Strings& list, const Strings& other) {
  return contains(list, project) || (contains(list, ":all:") && !contains(other, project));
}

double number_for(std::string_view option, const std::string& value, double least, double most) {
  double number = -1;
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, number).ptr == end && number >= least && number <= most)
    return number;
  throw Failure(fmt::format("{} takes a number from {} to {}, not '{}'", option, least, most, value));
}

}  // namespace

bool IndexSettings::set(std::string_view option, const std::string& value) {
  const bool is_on = contains(std::array{"y", "yes", "t", "true", "on", "1"}, lower(value));
  if (option == "index-url" || option == "pypi-url")
    index_url = trim(value);
  else if (option == "extra-index-url")
    extra_index_urls.push_back(value);
  else if (option == "find-links")
    find_links.push_back(value);
  else if (option == "no-index")
    no_index = is_on;
  else if (option == "pre")
    takes_prereleases = is_on;
  else if (option == "no-binary")
    add_formats(value, no_binary, only_binary);
  else if (option == "only-binary")
    add_formats(value, only_binary, no_binary);
  else
    return false;
  return true;
}

bool IndexSettings::takes_wheels_of(const std::string& project) const {
  return !is_listed(project, no_binary, only_binary);
}

bool IndexSettings::takes_sdists_of(const std::string& project) const {
  return !is_listed(project, only_binary, no_binary);
}

void PipSettings::set(std::string_view option, const std::string& value) {
  if (index.set(option, value)) return;
  if (option == "timeout") network.timeout = number_for(option, value, 0.1, 86400);
  if (option == "retries") network.retries = static_cast<unsigned>(number_for(option, value, 0, 100));
  if (option == "cert") network.certificates = value;
  if (option == "client-cert") network.client_certificate = value;
  if (option == "proxy") network.proxy = value;
  if (option == "trusted-host") network.trusted_hosts.push_back(lower(value));
}

PipSettings read_pip_settings() {
  Sections sections;
  for (const std::string& file : configuration_files())
    if (type_of(file) == FileType::regular && access(file.c_str(), R_OK) == 0) read_ini(file, sections);
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view name = before(*entry, "="); name.starts_with("PIP_") && mentions(*entry, "="))
      sections[":env:"][normal_option(name.substr(4))] = *entry + name.size() + 1;
  std::map<std::string, std::string> options;
  for (const char* section : {"global", "install", ":env:"})
    for (const auto& [option, value] : sections[section])
      if (!trim(value).empty()) options[option == "default-timeout" ? "timeout" : option] = value;

  PipSettings settings;
  try {
    for (const auto& [option, value] : options) {
      const bool is_list = contains(std::array{"extra-index-url", "find-links", "trusted-host"}, option);
      for (const std::string& each : is_list ? split_any(value) : Strings{value}) settings.set(option, each);
    }
  } catch (const Failure& error) {
    throw Failure(fmt::format("in pip's configuration or variables, {}", error.what()));
  }
  return settings;
}

// No command of pip prints its default, but its help has it.
std::string default_index_of_pip() {
  const std::string pip = pip_on_path();
  if (pip.empty()) return "";
  const ProcessOutput help =
      run_program({pip, "install", "--help"}, {.variables = {"COLUMNS=10000", "NO_COLOR=1"}});
  for (const std::string& line : split_any(help.text, "\n")) {
    constexpr std::string_view lead = "(default ";
    const size_t at = line.find(lead);
    if (!help.succeeded || !trim(line).starts_with("-i, --index-url") || at == std::string::npos) continue;
    const std::string_view address = before(std::string_view(line).substr(at + lead.size()), ") ");
    return is_web_address(address) ? std::string(address) : "";
  }
  return "";
}

}  // namespace wheelaudit
