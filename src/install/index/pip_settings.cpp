#include "wheelaudit/install/index/pip_settings.hpp"

#include <unistd.h>

#include <charconv>

#include "wheelaudit/base/ini.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/process.hpp"
#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/net/url.hpp"

namespace wheelaudit::install {

namespace {

// In the order in which the options were first set.
using IniSection = std::vector<std::pair<std::string, std::string>>;
using IniSections = std::map<std::string, IniSection>;

std::string& value_in(IniSection& section, const std::string& option) {
  const auto found = std::ranges::find(section, option, &IniSection::value_type::first);
  return found != section.end() ? found->second : section.emplace_back(option, "").second;
}

std::string normal_option(std::string_view name) {
  static const std::map<std::string, std::string> aliases{
      {"default-timeout", "timeout"}, {"no-dependencies", "no-deps"}, {"pypi-url", "index-url"}};
  std::string option = replace_all(lower(trim(name)), "_", "-");
  if (option.starts_with("--")) option.erase(0, 2);
  return value_or(aliases, option, option);
}

std::string pip_on_path() {
  const std::string pip = find_program("pip");
  return pip.empty() ? find_program("pip3") : pip;
}

std::string variable_or(const char* name, const std::string& otherwise) {
  return environment_variable(name).empty() ? otherwise : environment_variable(name);
}

Strings configuration_files() {
  const std::string given = environment_variable("PIP_CONFIG_FILE");
  if (given == "/dev/null") return {};
  Strings files;
  for (const std::string& folder : system_configuration_folders()) files.push_back(folder + "/pip/pip.conf");
  files.emplace_back("/etc/pip.conf");
  if (const std::string home = environment_variable("HOME"); type_of(given) == FileType::absent)
    append(files, {home + "/.pip/pip.conf", user_configuration_folder() + "/pip/pip.conf"});
  if (const std::string prefix = variable_or("VIRTUAL_ENV", std::string(parent_of(parent_of(pip_on_path()))));
      !prefix.empty())
    files.push_back(prefix + "/pip.conf");
  files.push_back(given);
  return files;
}

void read_ini(const std::string& file, IniSections& sections) {
  const std::string text =
      with_plain_line_ends(decode_text_file(read_file(file, limits::configuration_file)));
  IniSection* section = nullptr;
  std::string* value = nullptr;
  for (const IniLine& line : split_ini(text, "=:")) {
    if (line.kind == IniLine::Kind::section)
      section = &sections[std::string(line.name)];
    else if (line.kind == IniLine::Kind::option && section != nullptr)
      value = &(value_in(*section, normal_option(line.name)) = line.value);
    else if (line.kind == IniLine::Kind::continuation && value != nullptr)
      *value += fmt::format("\n{}", line.text);
    else
      throw Failure(fmt::format("{}:{}: pip's configuration needs `[section]` or `name = value` here", file,
                                line.number));
  }
}

// pip expands it in the settings that are paths.
std::string with_home(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? environment_variable("HOME") + path.substr(1) : path;
}

double number_for(std::string_view option, const std::string& value, double least, double most) {
  double number = -1;
  const char* end = value.data() + value.size();
  if (std::from_chars(value.data(), end, number).ptr == end && number >= least && number <= most)
    return number;
  throw Failure(fmt::format("{} takes a number from {} to {}, not '{}'", option, least, most, value));
}

}  // namespace

std::string user_configuration_folder() { return variable_or("XDG_CONFIG_HOME", with_home("~/.config")); }

Strings system_configuration_folders() { return split_any(variable_or("XDG_CONFIG_DIRS", "/etc/xdg"), ":"); }

void PipSettings::set(std::string_view option, const std::string& value) {
  if (index.set(option, option == "find-links" ? with_home(value) : value)) return;
  if (option == "timeout") network.timeout = number_for(option, value, 0.1, 86400);
  if (option == "retries") network.retries = static_cast<unsigned>(number_for(option, value, 0, 100));
  if (option == "cert") network.certificates = with_home(value);
  if (option == "client-cert") network.client_certificate = with_home(value);
  if (option == "proxy") network.proxy = value;
  if (option == "no-proxy-env") network.uses_proxy_variables = !means_yes(value);
  if (option == "trusted-host") network.trusted_hosts.push_back(lower(value));
}

PipSettings read_pip_settings() {
  IniSections sections;
  for (const std::string& file : configuration_files())
    if (type_of(file) == FileType::regular && access(file.c_str(), R_OK) == 0) read_ini(file, sections);
  for (char* const* entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view name = before(*entry, "="); name.starts_with("PIP_") && mentions(*entry, "="))
      value_in(sections[":env:"], normal_option(name.substr(4))) = *entry + name.size() + 1;

  // A later list takes the place of an earlier one, and each of the options that oppose another adds to it.
  constexpr std::array lists{"constraint", "extra-index-url", "find-links", "trusted-host"};
  constexpr std::array opposed{"all-releases", "no-binary", "only-binary", "only-final"};
  IniSection options;
  for (const char* section : {"global", "install", ":env:"}) {
    for (const auto& [option, value] : sections[section]) {
      if (value.empty()) continue;
      (contains(opposed, option) ? options.emplace_back(option, "").second : value_in(options, option)) =
          value;
    }
  }

  PipSettings settings;
  try {
    for (const auto& [option, value] : options)
      for (const std::string& each : contains(lists, option) ? split_any(value) : Strings{value})
        settings.set(option, each);
  } catch (const Failure& error) {
    throw Failure(fmt::format("in pip's configuration or variables, {}", error.what()));
  }
  return settings;
}

// No command of pip prints its default, but its help has it.
std::string default_index_of_pip() {
  const std::string pip = pip_on_path();
  if (pip.empty()) return "";
  Strings variables{"COLUMNS=10000", "NO_COLOR=1"};
  if (!audited_paths().empty()) variables.emplace_back("PYTHONNOUSERSITE=1");  // it may be one of them
  const ProcessOutput help = run_program({pip, "install", "--help"}, {.variables = variables});
  for (const std::string& line : split_any(help.text, "\n")) {
    constexpr std::string_view lead = "(default ";
    const size_t at = line.find(lead);
    if (!help.succeeded || !trim(line).starts_with("-i, --index-url") || at == std::string::npos) continue;
    const std::string_view address = before(std::string_view(line).substr(at + lead.size()), ") ");
    return net::is_web_address(address) ? std::string(address) : "";
  }
  return "";
}

}  // namespace wheelaudit::install
