#include "cli/configuration.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/toml.hpp"
#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::cli {

namespace {

constexpr std::int64_t configuration_schema = 1;

// { rule = "...", member = "...", wheel = "...", reason = "..." } becomes RULE:MEMBER@WHEEL.
std::string ignore_from_table(const toml::table& table, const std::string& file) {
  const Strings keys{"rule", "member", "wheel", "reason"};
  for (const auto& [key, value] : table) {
    if (!contains(keys, key.str()))
      throw Failure(fmt::format("{}: unknown key '{}' in an ignore{}", place_of(file, key.source()),
                                key.str(), did_you_mean(key.str(), keys)));
    if (!value.is_string())
      throw Failure(fmt::format("{}: {} takes a string", place_of(file, key.source()), key.str()));
  }
  const auto part = [&](const char* lead, const char* key) {
    return table.contains(key) ? lead + table[key].value_or(std::string()) : "";
  };
  if (!table.contains("rule")) throw Failure(place_of(file, table.source()) + ": an ignore needs a rule");
  return part("", "rule") + part(":", "member") +
         (table.contains("wheel")             ? part("@", "wheel")
          : mentions(part("", "member"), "@") ? "@*"
                                              : "");
}

ConfigurationValue read_value(const std::string& key, const toml::node& node, const std::string& file) {
  using enum ConfigurationValue::Type;
  const std::string where = place_of(file, node.source());
  if (const auto* value = node.as_string()) return {text, value->get(), where};
  if (const auto* value = node.as_integer()) return {number, std::to_string(value->get()), where};
  if (const auto* value = node.as_boolean()) return {boolean, value->get() ? "true" : "false", where};
  if (const auto* table = node.as_table(); table != nullptr && key == "ignore")
    return {text, ignore_from_table(*table, file),
            table->contains("rule") ? place_of(file, table->get("rule")->source()) : where};
  // As a number, 3.10 would be 3.1.
  throw Failure(fmt::format("{}: {} cannot take a value of this kind{}", where, key,
                            node.is_floating_point() ? "; put it in quotes" : ""));
}

}  // namespace

std::optional<Configuration> parse_configuration(std::string_view bytes, const std::string& file) {
  const toml::table document = parse_toml(bytes, file);
  const toml::table* table = document["tool"]["wheelaudit"].as_table();
  if (table == nullptr && base_name(file) == "pyproject.toml") return std::nullopt;
  Configuration configuration{file};
  for (const auto& [name, node] : table != nullptr ? *table : document) {
    ConfigurationEntry entry{std::string(name.str()), place_of(file, name.source()), node.is_array()};
    if (entry.key == "schema") {
      // toml++ would cast any float to an integer, also one that does not fit.
      if (node.value<double>() == configuration_schema) continue;
      throw Failure(fmt::format("{}: this wheelaudit reads configuration schema {} only", entry.where,
                                configuration_schema));
    }
    if (const toml::array* items = node.as_array())
      for (const toml::node& item : *items) entry.values.push_back(read_value(entry.key, item, file));
    else if (!node.is_table() || entry.key == "ignore")
      entry.values.push_back(read_value(entry.key, node, file));
    configuration.entries.push_back(std::move(entry));
  }
  return configuration;
}

std::optional<Configuration> load_configuration(const std::string& given) {
  if (!given.empty()) {
    auto configuration = parse_configuration(read_file(given, limits::configuration_file), given);
    if (!configuration) throw Failure(given + ": it has no [tool.wheelaudit] table");
    return configuration;
  }
  const std::string start = real_path(".");
  for (std::string folder = start; !folder.empty(); folder = parent_of(folder)) {
    for (const char* name : {"wheelaudit.toml", "pyproject.toml"}) {
      const std::string file = relative_path(join_path(folder, name), start);
      if (type_of(file) != FileType::regular) continue;
      // Another tool's mistakes in a pyproject.toml that says nothing of this one do not matter.
      const std::string bytes = read_file(file, limits::configuration_file);
      if (file.ends_with("pyproject.toml") && !mentions(decode_text_file(bytes), "wheelaudit")) continue;
      if (auto configuration = parse_configuration(bytes, file)) {
        configuration->was_found = true;
        return configuration;
      }
    }
    if (folder == "/" || type_of(join_path(folder, ".git")) != FileType::absent) break;
  }
  return std::nullopt;
}

}  // namespace wheelaudit::cli
