#include "wheelaudit/pypi/metadata.hpp"

#include "pypi/values.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::pypi {

namespace {

using Check = std::string (*)(std::string_view value);

constexpr std::array known_versions{"1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6"};
constexpr Version newest_on_pypi{2, 5};
constexpr Version first_with_licence_files{2, 4};
constexpr size_t longest_summary = 512;
constexpr size_t longest_url_label = 32;
constexpr size_t most_faults = 100;

constexpr CauseType<Subject> unknown_field{"unknown-field", "twine refuses the unknown field '{}'"};
constexpr CauseType<Subject> absent_field{"no-field", "PyPI refuses metadata without {}"};
constexpr CauseType<Subject> repeated_field{"repeated-field", "twine and PyPI refuse more than one {}"};
constexpr CauseType<Subject, Text, Text> field_too_new{
    "new-field", "PyPI refuses {} in metadata {}: the field came with {}", "update the build backend"};
constexpr CauseType<Text, Subject, Subject, Text, Text> refused_value{"value", "{} refuses {} '{}': {}",
                                                                      "{4}"};
constexpr CauseType<> two_descriptions{"two-descriptions",
                                       "twine refuses a description that is both in a field and in the body",
                                       "a line that is neither a field nor indented starts the body"};
constexpr CauseType<> two_licences{"two-licences", "PyPI refuses License beside License-Expression",
                                   "keep License-Expression"};
constexpr CauseType<Subject> repeated_label{"repeated-label",
                                            "PyPI refuses a second Project-URL with the label '{}'"};

std::string unless(bool holds, std::string_view fault) { return std::string(holds ? "" : fault); }

std::string metadata_version_fault(std::string_view value) {
  return unless(contains(known_versions, value), "there is no such version");
}

std::string new_metadata_version_fault(std::string_view value) {
  return unless(Version::parse(value) <= newest_on_pypi, "it takes none after " + newest_on_pypi.text());
}

std::string project_name_fault(std::string_view name) {
  const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '.' || c == '_' || c == '-'; };
  return unless(!name.empty() && is_alphanumeric(name.front()) && is_alphanumeric(name.back()) &&
                    std::ranges::all_of(name, is_allowed),
                "a name has letters and digits, with only dots, hyphens and underscores between them");
}

std::string project_version_fault(std::string_view value) {
  return unless(packaging::ProjectVersion::parse(value).has_value(), "it is no version");
}

std::string specifier_fault(std::string_view value) {
  return unless(packaging::is_valid_specifier(value), "it is no version specifier, such as >=3.9");
}

std::string line_break_fault(std::string_view value) {
  constexpr std::array breaks{"\n", "\r", "\v", "\f", "\x1c", "\x1d", "\x1e", "\u0085", "\u2028", "\u2029"};
  return unless(std::ranges::none_of(breaks, [&](const char* each) { return mentions(value, each); }),
                "it must be one line");
}

std::string summary_length_fault(std::string_view value) {
  const size_t length = count_characters(value);
  return unless(length <= longest_summary,
                fmt::format("it has {} characters, and the limit is {}", length, longest_summary));
}

std::string requirement_fault(std::string_view value) {
  const std::string fault = packaging::parse_requirement(value).fault;
  return fault.empty() ? line_break_fault(value) : "it is no requirement";
}

std::string public_requirement_fault(std::string_view value) {
  return packaging::parse_requirement(value).has_url ? "it is a dependency on a URL"
                                                     : requirement_fault(value);
}

std::string licence_path_fault(std::string_view path) {
  const bool has_drive = path.size() > 1 && path[1] == ':';
  return unless(!path.empty() && !path.starts_with('/') && !has_drive && !mentions(path, "..") &&
                    before(path, "*\\") == path && normal_path(path) == path,
                "it must be a plain relative path, with forward slashes and no `..` or `*`");
}

std::string import_name_fault(std::string_view value) {
  constexpr std::string_view keywords =
      "False None True and as assert async await break class continue def del elif else except finally for "
      "from global if import in is lambda nonlocal not or pass raise return try while with yield";
  const std::string_view name = before(value, ";");
  for (const std::string_view part : split(trim(name), '.'))
    if (!python::is_identifier(part) || contains(split(keywords, ' '), part))
      return "it is no name of a module";
  const std::string_view option = value.substr(name.size());
  return unless(option.empty() || (trim(option.substr(1)) == "private" && option.ends_with('e')),
                "only `private` may follow the semicolon");
}

std::string labelled_url_fault(std::string_view value) {
  const std::string_view label = before(value, ",");
  const std::string_view url = trim(value.substr(std::min(label.size() + 1, value.size())));
  if (trim(label).empty() || url.empty()) return "it must be a label, a comma and a URL";
  if (count_characters(trim(label)) > longest_url_label)
    return fmt::format("a label has at most {} characters", longest_url_label);
  return url_fault(url);
}

std::string dynamic_field_fault(std::string_view name);

struct FieldRule {
  enum class Count : std::uint8_t { required, once, many };

  std::string_view name;
  Version since;
  Count count;
  Check of_packaging = nullptr;
  Check of_pypi = nullptr;
  std::string_view help;
};

// The "Core metadata" specification.
std::span<const FieldRule> field_rules() {
  using enum FieldRule::Count;
  static constexpr auto rules = std::to_array<FieldRule>({
      {"Metadata-Version", {1, 0}, required, metadata_version_fault, new_metadata_version_fault},
      {"Name", {1, 0}, required, project_name_fault},
      {"Version", {1, 0}, required, project_version_fault},
      {"Dynamic", {2, 2}, many, dynamic_field_fault},
      {"Platform", {1, 0}, many},
      {"Supported-Platform", {1, 1}, many},
      {"Summary", {1, 0}, once, line_break_fault, summary_length_fault},
      {"Description", {1, 0}, once},
      {"Description-Content-Type", {2, 1}, once, content_type_fault},
      {"Keywords", {1, 0}, once},
      {"Home-page", {1, 0}, once, nullptr, url_fault},
      {"Download-URL", {1, 1}, once, nullptr, url_fault},
      {"Author", {1, 0}, once},
      {"Author-email", {1, 0}, once, nullptr, address_fault},
      {"Maintainer", {1, 2}, once},
      {"Maintainer-email", {1, 2}, once, nullptr, address_fault},
      {"License", {1, 0}, once},
      {"License-Expression",
       {2, 4},
       once,
       licence_expression_fault,
       nullptr,
       "write SPDX identifiers, such as MIT, Apache-2.0 or BSD-3-Clause, or LicenseRef-NAME for a licence of "
       "your own"},
      {"License-File", first_with_licence_files, many, licence_path_fault},
      {"Classifier", {1, 1}, many, nullptr, classifier_fault},
      {"Requires-Dist",
       {1, 2},
       many,
       requirement_fault,
       public_requirement_fault,
       "require a project by its name and versions, as in numpy>=2"},
      {"Requires-Python", {1, 2}, once, specifier_fault},
      {"Requires-External", {1, 2}, many},
      {"Project-URL", {1, 2}, many, nullptr, labelled_url_fault},
      {"Provides-Extra", {2, 1}, many, project_name_fault},
      {"Provides-Dist", {1, 2}, many, nullptr, public_requirement_fault},
      {"Obsoletes-Dist", {1, 2}, many, nullptr, public_requirement_fault},
      {"Import-Name", {2, 5}, many, import_name_fault},
      {"Import-Namespace", {2, 5}, many, import_name_fault},
      {"Requires", {1, 1}, many},
      {"Provides", {1, 1}, many},
      {"Obsoletes", {1, 1}, many},
  });
  return rules;
}

const FieldRule* find_field_rule(std::string_view name) {
  const std::string wanted = lower(name);
  for (const FieldRule& rule : field_rules())
    if (rule.name.size() == name.size() && lower(rule.name) == wanted) return &rule;
  return nullptr;
}

std::string dynamic_field_fault(std::string_view name) {
  const FieldRule* rule = find_field_rule(name);
  if (rule == nullptr) return "there is no such field";
  return unless(rule->count != FieldRule::Count::required && rule->name != "Dynamic",
                "that field cannot be dynamic");
}

// PyPI drops a field that is empty, or that has distutils' word for that.
bool reaches_pypi(const std::vector<std::string_view>& values) {
  return !values.empty() && trim(values.back()) != "UNKNOWN" && (values.size() > 1 || !values[0].empty());
}

class Validator {
 public:
  explicit Validator(const packaging::Message& metadata) : metadata_(metadata) {
    const std::string_view version = metadata.first("Metadata-Version").value_or("");
    if (contains(known_versions, version)) version_ = Version::parse(version);
  }

  std::vector<MetadataFault> run() {
    for (const FieldRule& rule : field_rules()) check_field(rule);
    std::set<std::string_view> unknown;
    for (const auto& [key, value] : metadata_.fields)
      if (find_field_rule(key) == nullptr && unknown.insert(key).second)
        add(key, unknown_field(shortened(key)));
    check_fields_together();
    return std::move(faults_);
  }

 private:
  void add(std::string_view field, Cause cause, bool stops_installers = false) {
    if (faults_.size() < most_faults)
      faults_.push_back({std::string(field), std::move(cause), stops_installers});
  }

  void check_field(const FieldRule& rule) {
    const std::vector<std::string_view> values =
        rule.name == "License-File" ? licence_files_of(metadata_) : metadata_.all(rule.name);
    if (values.empty()) {
      if (rule.count == FieldRule::Count::required)
        add(rule.name, absent_field(rule.name), /*stops_installers=*/true);
    } else if (values.size() > 1 && rule.count != FieldRule::Count::many) {
      add(rule.name, repeated_field(rule.name));
    } else if (!version_.empty() && version_ < rule.since) {
      add(rule.name, field_too_new(rule.name, version_.text(), rule.since.text()));
    } else if (const bool imports_nothing =
                   rule.name == "Import-Name" && values.size() == 1 && values[0].empty();
               !imports_nothing) {
      for (const std::string_view value : values) check_value(rule, value, reaches_pypi(values));
    }
  }

  void check_value(const FieldRule& rule, std::string_view value, bool is_sent) {
    constexpr size_t most_hints = 10;
    std::string fault = rule.of_packaging != nullptr ? rule.of_packaging(value) : "";
    const bool stops_installers = !fault.empty() && rule.name == "Requires-Dist";
    if (fault.empty() && is_sent && rule.of_pypi != nullptr) fault = rule.of_pypi(value);
    if (fault.empty()) return;
    add(rule.name,
        refused_value(is_sent ? "PyPI" : "twine", rule.name, shortened(value), fault,
                      rule.name == "Classifier" && faults_.size() < most_hints ? nearest_classifiers(value)
                                                                               : std::string(rule.help)),
        stops_installers);
  }

  void check_fields_together() {
    if (metadata_.first("Description") && !metadata_.body.empty()) add("Description", two_descriptions());
    if (reaches_pypi(metadata_.all("License")) && reaches_pypi(metadata_.all("License-Expression")))
      add("License", two_licences());
    std::map<std::string_view, size_t> labels;
    for (const std::string_view value : metadata_.all("Project-URL"))
      if (const std::string_view label = trim(before(value, ",")); ++labels[label] == 2)
        add("Project-URL", repeated_label(shortened(label)));
  }

  const packaging::Message& metadata_;
  Version version_;  // empty if it is not valid
  std::vector<MetadataFault> faults_;
};

}  // namespace

std::string shortened(std::string_view value) {
  constexpr size_t most_shown = 80;
  std::string_view rest = value;
  for (size_t count = 0; count < most_shown && !rest.empty(); ++count) take_code_point(rest);
  return fmt::format("{}{}", value.substr(0, value.size() - rest.size()), rest.empty() ? "" : "...");
}

std::vector<MetadataFault> validate_metadata(const packaging::Message& metadata) {
  return Validator(metadata).run();
}

std::vector<std::string_view> licence_files_of(const packaging::Message& metadata) {
  const Version version = Version::parse(metadata.first("Metadata-Version").value_or(""));
  return version >= first_with_licence_files ? metadata.all("License-File") : std::vector<std::string_view>();
}

}  // namespace wheelaudit::pypi
