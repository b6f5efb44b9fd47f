#include "cli/configure.hpp"

#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/driver/setup.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::cli {

namespace {

std::string from_folder(const std::string& value, Setting::Paths paths, std::string_view folder) {
  const auto relative = [&](const std::string& path) {
    return path.starts_with('/') || path == "-" || !net::scheme_of(path).empty() ? path
                                                                                 : join_path(folder, path);
  };
  if (paths == Setting::Paths::folder_list) {
    Strings folders = split_any(value, ":");
    for (std::string& entry : folders)
      if (!systems::starts_at_origin(entry)) entry = relative(entry);
    return join(folders, ":");
  }
  const bool is_path = paths == Setting::Paths::file ||
                       (paths == Setting::Paths::script && driver::names_a_script(value, folder)) ||
                       (paths == Setting::Paths::file_if_present &&
                        (value.ends_with(".json") || type_of(relative(value)) == FileType::regular));
  return is_path ? relative(value) : value;
}

Strings checked_values(const ConfigurationEntry& entry, const Setting& setting, std::string_view folder) {
  const bool is_flag =
      std::holds_alternative<bool*>(setting.value) || std::holds_alternative<int*>(setting.value);
  if (!std::holds_alternative<Strings*>(setting.value) && (entry.is_list || entry.values.size() != 1))
    throw Failure(fmt::format("{}: {} takes one value", entry.where, entry.key));
  if (!entry.is_list && entry.values.empty())
    throw Failure(fmt::format("{}: {} takes a list of strings", entry.where, entry.key));
  Strings values;
  for (const ConfigurationValue& value : entry.values) {
    if (is_flag != (value.type == ConfigurationValue::Type::boolean))
      throw Failure(
          fmt::format("{}: {} takes {}", value.where, entry.key, is_flag ? "true or false" : "a string"));
    try {
      if (setting.validate != nullptr) setting.validate(value.text);
    } catch (const Failure& error) {
      throw Failure(fmt::format("{}: {}", value.where, error.what()));
    }
    values.push_back(from_folder(value.text, setting.paths, folder));
  }
  return values;
}

}  // namespace

Applied apply_configuration(const Configuration& configuration, const std::vector<Setting>& settings,
                            const CLI::App& command) {
  Applied applied{configuration.was_found};
  Strings keys;
  for (const Setting& setting : settings)
    if (setting.key != "output") keys.emplace_back(setting.key);
  for (const ConfigurationEntry& entry : configuration.entries) {
    if (entry.key == "output" || entry.key == "shard")
      throw Failure(fmt::format("{}: {} can be given only on the command line", entry.where, entry.key));
    if (!contains(keys, entry.key))
      throw Failure(
          fmt::format("{}: unknown key '{}'{}", entry.where, entry.key, did_you_mean(entry.key, keys)));
    const Setting& setting = *std::ranges::find(settings, entry.key, &Setting::key);
    Strings values = checked_values(entry, setting, parent_of(configuration.file));
    if (command.get_option_no_throw("--" + entry.key) == nullptr) continue;  // it is for another command
    const bool given =
        command.count("--" + entry.key) > 0 || (entry.key == "quiet" && command.count("--verbose") > 0);
    const auto* list = std::get_if<Strings*>(&setting.value);
    if (given && list == nullptr) continue;
    std::erase_if(values, [&](const std::string& value) {
      const std::string reason = why_withheld(configuration, entry.key, value);
      if (reason.empty()) return false;
      if (entry.key == "requirements" || entry.key == "files-from")
        applied.withheld_inputs.push_back(fmt::format("{}: {}", entry.where, reason));
      else
        complain(fmt::format("{}: {} is passed over: {}", entry.where, entry.key, reason));
      return true;
    });
    if (values.empty()) continue;
    applied.keys.push_back(entry.key);
    if (list != nullptr)
      (*list)->insert(setting.paths == Setting::Paths::folder_list ? (*list)->end() : (*list)->begin(),
                      values.begin(), values.end());
    if (const auto* text = std::get_if<std::string*>(&setting.value)) **text = values[0];
    if (const auto* flag = std::get_if<bool*>(&setting.value)) **flag = values[0] == "true";
    if (const auto* count = std::get_if<int*>(&setting.value)) **count = values[0] == "true" ? 1 : 0;
  }
  return applied;
}

}  // namespace wheelaudit::cli
