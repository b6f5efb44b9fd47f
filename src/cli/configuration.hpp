// wheelaudit.toml, or [tool.wheelaudit] in pyproject.toml.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::cli {

struct ConfigurationValue {
  enum class Type : std::uint8_t { text, number, boolean };

  Type type;
  std::string text;
  std::string where;  // FILE:LINE
};

struct ConfigurationEntry {
  std::string key;
  std::string where;
  bool is_list = false;
  std::vector<ConfigurationValue> values;
};

struct Configuration {
  std::string file;
  std::vector<ConfigurationEntry> entries;
  bool was_found = false;  // and not named by the user
};

// Empty for a pyproject.toml without the table. Throws Failure, naming the file and line.
std::optional<Configuration> parse_configuration(std::string_view bytes, const std::string& file);

// Reads `given`, or else looks from the working directory up to the repository's root.
std::optional<Configuration> load_configuration(const std::string& given);

}  // namespace wheelaudit::cli
