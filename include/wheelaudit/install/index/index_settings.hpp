// The options of pip that choose files.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::install {

// Two options that exclude each other, such as --only-binary and --no-binary. Each takes projects, `:all:` or
// `:none:`, and naming a project for one takes it off the other, so their order counts (pip's FormatControl).
struct OpposedOptions {
  void add(const std::string& value, bool to_first);
  // Whether the first holds for the project, or the second. Empty if neither does.
  std::optional<bool> first_holds_for(const std::string& project) const;

  std::set<std::string> first;
  std::set<std::string> second;
};

struct IndexSettings {
  // Takes one of pip's options, by its long name. False if it is none of these. Throws Failure.
  bool set(std::string_view option, const std::string& value);
  bool takes_wheels_of(const std::string& project) const { return formats.first_holds_for(project) != false; }
  bool takes_sdists_of(const std::string& project) const { return formats.first_holds_for(project) != true; }

  std::string index_url;
  Strings extra_index_urls;
  Strings find_links;
  bool no_index = false;
  OpposedOptions formats;      // only-binary and no-binary
  OpposedOptions prereleases;  // all-releases and only-final
  bool prefers_wheels = false;
  std::optional<double> uploaded_before;  // in seconds since 1970
  Strings constraints;                    // files
  bool requires_hashes = false;
  bool never_requires_hashes = false;
  bool ignores_dependencies = false;
};

// As pip and uv read a flag from a variable.
bool means_yes(std::string_view value);
// An ISO 8601 date with or without a time, which is local unless it names its zone.
std::optional<double> parse_time(const std::string& text);

}  // namespace wheelaudit::install
