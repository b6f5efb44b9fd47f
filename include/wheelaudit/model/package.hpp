// A distribution's name and metadata, as written. The rules check them.
#pragma once

#include "wheelaudit/model/cause.hpp"
#include "wheelaudit/model/tag.hpp"

namespace wheelaudit::inline model {

// PEP 503's form, with `-` between words.
std::string normal_project_name(std::string_view name);
// The same with `_`, as file names have it.
std::string project_in_file_names(std::string_view name);

struct WheelName {
  // Every combination of the three tag lists.
  Strings tags() const;
  std::vector<PlatformTag> platform_tags() const;
  std::vector<PythonTag> python_tags() const;
  std::string file_name() const;

  std::string project;
  std::string version;
  std::string build;
  Strings pythons;
  Strings abis;
  Strings platforms;
  std::string fault;     // why installers cannot parse it
  bool renamed = false;  // a download changed it, and file_name() gives the proper one
};

// The values of the fields with a key, which compares without case.
template <class Text>
std::vector<Text> values_under(const std::vector<std::pair<Text, Text>>& fields, std::string_view key) {
  const std::string wanted = lower(key);
  std::vector<Text> values;
  for (const auto& [name, value] : fields)
    if (name.size() == key.size() && lower(name) == wanted) values.push_back(value);
  return values;
}

// METADATA or WHEEL: fields in the form of e-mail headers.
struct Headers {
  // Keys compare without case. Empty if absent.
  std::string get(std::string_view key) const;
  Strings all(std::string_view key) const;

  std::vector<std::pair<std::string, std::string>> fields;
  bool has_byte_order_mark = false;
  bool is_valid_utf8 = true;
  bool tags_follow_blank_line = false;
  bool has_folded_requirement = false;  // a Requires-Dist that runs over several lines
};

struct Requirement {
  std::string project;  // in normal form
  std::string specifier;
  std::string text;  // without the marker
  bool has_url = false;
  bool is_extra = false;  // it applies nowhere unless an extra is asked for
  Strings extras;         // that it asks of the project, in normal form
  std::string marker;
  std::string fault;  // why pip refuses it; the other fields then hold what could be made out
};

struct RecordRow {
  std::string member;
  std::string hash;  // ALGORITHM=DIGEST
  std::string size;
};

struct Record {
  // By member, those of the rows that do not use SHA-256.
  std::unordered_map<std::string_view, std::string_view> unusual_algorithms() const;

  std::vector<RecordRow> rows;
  std::vector<Cause> faults;
  bool has_byte_order_mark = false;
};

// A wheel, or a distribution installed in an environment.
struct Package {
  enum class Installer : std::uint8_t { pip, uv, conda, system };

  bool is_pure() const { return contains(name.platforms, "any"); }
  // conda and the system change files after RECORD is written.
  bool is_managed() const { return installer == Installer::conda || installer == Installer::system; }

  WheelName name;
  std::string file_name;
  std::uint64_t archive_size = 0;
  Strings dist_info_folders;
  std::string dist_info;  // the one that was read
  std::optional<Headers> metadata;
  std::string metadata_text;  // of a wheel
  std::optional<Headers> wheel;
  std::optional<Record> record;
  std::optional<std::string> entry_points;
  std::vector<Requirement> requirements;
  bool has_lost_library = false;  // its RECORD lists one that is not on the disk
  Installer installer = Installer::pip;
};

}  // namespace wheelaudit::inline model
