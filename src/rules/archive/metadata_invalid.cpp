#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/packaging/requires_python.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto correct_metadata =
    "correct the project's metadata and build again; do not rename or edit a wheel by hand";
constexpr CauseType<> no_dist_info{"no-dist-info", "there is no .dist-info folder",
                                   "this is a zip, but not a wheel; build it with a wheel builder"};
constexpr CauseType<Text> several_dist_infos{"several-dist-infos",
                                             "there is more than one .dist-info folder: {}",
                                             "remove the build folder, and build again"};
constexpr CauseType<Text> no_such_metadata{"missing", "{} is missing", correct_metadata};
constexpr CauseType<Text> hidden_first_field{
    "byte-order-mark", "{} starts with a byte order mark, which hides its first field from pip and uv",
    correct_metadata};
constexpr CauseType<Text> metadata_not_utf8{"not-utf8", "{} is not UTF-8", correct_metadata};
constexpr CauseType<Text, Subject, Text> other_project{
    "other-project", "{} is for the project '{}', but the file name says {}", correct_metadata};
constexpr CauseType<Text, Text, Text> other_version{
    "other-version", "{} is for version '{}', but the file name says {}", correct_metadata};
constexpr CauseType<Text, Subject> no_such_field{"no-field", "{} has no {}", correct_metadata};
constexpr CauseType<Text, Subject> invalid_requirement{"invalid-requirement", "{}", correct_metadata};
constexpr CauseType<Subject> requirement_for_pip_only{"requirement-for-pip-only",
                                                      "uv refuses the requirement '{}'", correct_metadata};
constexpr CauseType<> folded_requirement{
    "folded-requirement", "a Requires-Dist runs over several lines, which pip refuses", correct_metadata};
constexpr CauseType<Text, Text> invalid_requires_python{
    "invalid-requires-python", "Requires-Python '{}' is not valid, {}", correct_metadata};
constexpr CauseType<Subject> unknown_wheel_version{
    "wheel-version", "Wheel-Version is '{}', and installers know only 1.x", correct_metadata};
constexpr CauseType<> wheel_version_spelling{
    "wheel-version-spelling", "uv reads Wheel-Version only with those capitals", correct_metadata};
constexpr CauseType<Text> malformed_entry_points{"malformed", "uv and PyPI cannot read entry_points.txt: {}",
                                                 correct_metadata};
constexpr CauseType<Text, Subject> refused_entry_point{"refused-entry-point", "{}", correct_metadata};
constexpr CauseType<Subject, Subject> unloadable_entry_point{
    "unloadable-entry-point",
    "the entry point '{}' is '{}', which cannot be loaded, and which pip refuses from Python 3.15 on",
    correct_metadata};

class MetadataCheck {
 public:
  MetadataCheck(const Tree& tree, Findings& out) : tree_(tree), wheel_(*tree.wheel()), out_(out) {}

  void run() {
    if (wheel_.dist_info.empty()) {
      out_.push_back({no_dist_info()});
      return;
    }
    if (wheel_.dist_info_folders.size() > 1)
      out_.push_back({several_dist_infos(listed(wheel_.dist_info_folders))});
    const auto [project, version] = packaging::split_folder_name(wheel_.dist_info);
    compare_with_name("", "the .dist-info folder", project, version);
    if (is_readable("METADATA", wheel_.metadata)) check_metadata(*wheel_.metadata);
    if (is_readable("WHEEL", wheel_.wheel)) check_wheel(*wheel_.wheel);
    if (wheel_.entry_points) check_entry_points(*wheel_.entry_points);
  }

 private:
  void add(std::string_view file, Cause cause, Severity severity = Severity::error) {
    out_.push_back({std::move(cause), file.empty() ? wheel_.dist_info : join_path(wheel_.dist_info, file),
                    severity, severity == Severity::error ? Impact::install : Impact::promise});
  }

  bool is_readable(std::string_view name, const std::optional<Headers>& headers) {
    const File* file =
        tree_.find(packaging::installed_path(join_path(wheel_.dist_info, name), tree_.site_packages));
    if (file == nullptr) add(name, no_such_metadata(name));
    if (!headers) return false;
    if (headers->has_byte_order_mark) add(name, hidden_first_field(name));
    if (!headers->is_valid_utf8) add(name, metadata_not_utf8(name));
    return !headers->has_byte_order_mark;
  }

  void compare_with_name(std::string_view file, std::string_view what, std::string_view project,
                         std::string_view version) {
    const WheelName& name = wheel_.name;
    if (!name.fault.empty()) return;
    if (normal_project_name(project) != normal_project_name(name.project))
      add(file, other_project(what, project, name.project));
    // Old builders wrote `_` for `+` in the folder's name.
    else if (!packaging::same_version(version, name.version) &&
             (!file.empty() || version != replace_all(name.version, "+", "_")))
      add(file, other_version(what, version, name.version));
  }

  void check_metadata(const Headers& metadata) {
    bool complete = true;
    for (const char* key : {"Metadata-Version", "Name", "Version"}) {
      if (metadata.get(key).empty()) add("METADATA", no_such_field("METADATA", key));
      complete = complete && !metadata.get(key).empty();
    }
    if (complete) compare_with_name("METADATA", "METADATA", metadata.get("Name"), metadata.get("Version"));
    for (const Requirement& requirement : wheel_.requirements) {
      if (!requirement.fault.empty())
        add("METADATA", invalid_requirement(requirement.fault, requirement.text));
      else if (!packaging::uv_reads(requirement))
        add("METADATA", requirement_for_pip_only(requirement.text));
    }
    if (metadata.has_folded_requirement) add("METADATA", folded_requirement());
    const std::string pythons = metadata.get("Requires-Python");
    if (!packaging::uv_reads_requires_python(pythons))
      add("METADATA", invalid_requires_python(pythons, "and uv refuses the wheel"));
    else if (!packaging::is_valid_specifier(pythons))
      add("METADATA",
          invalid_requires_python(pythons, pythons == "UNKNOWN"
                                               ? "so pip ignores it"
                                               : "so pip ignores it, and uv 0.14 or later refuses the wheel"),
          Severity::warning);
  }

  void check_wheel(const Headers& wheel) {
    const std::string version = wheel.get("Wheel-Version");
    if (version.empty())
      add("WHEEL", no_such_field("WHEEL", "Wheel-Version"));
    else if (Version::parse(version)[0] != 1)
      add("WHEEL", unknown_wheel_version(version));
    else if (std::ranges::none_of(wheel.fields,
                                  [](const auto& field) { return field.first == "Wheel-Version"; }))
      add("WHEEL", wheel_version_spelling());
  }

  void check_entry_points(const std::string& text) {
    constexpr std::string_view file = "entry_points.txt";
    if (const std::string fault = packaging::ini_fault(text); !fault.empty()) {
      add(file, malformed_entry_points(fault));
      return;
    }
    for (const packaging::EntryPoint& entry : packaging::parse_entry_points(text)) {
      if (const std::string fault = packaging::installer_fault(entry); !fault.empty())
        add(file, refused_entry_point(fault, entry.name));
      else if (!packaging::is_object_reference(*entry.target))
        add(file, unloadable_entry_point(entry.name, *entry.target), Severity::warning);
    }
  }

  const Tree& tree_;
  const Package& wheel_;
  Findings& out_;
};

}  // namespace

extern const Rule metadata_invalid{
    .id = "metadata-invalid",
    .summary = ".dist-info, WHEEL or METADATA is missing, unreadable or at odds with the file name",
    .severity = "error; warning for a fault that today's installers pass over",
    .explanation =
        "A wheel has one `.dist-info` folder, named for its project and version, with METADATA and WHEEL in "
        "UTF-8 and without a byte order mark. pip or uv refuses a wheel in which these disagree, or whose "
        "requirements, Requires-Python or entry points it cannot parse.",
    .example = {"The file was renamed from version 1.0 to 1.1, and METADATA still says 1.0.",
                "Set the version in pyproject.toml, and build again."},
    .remedy = use_another_build,
    .impact = Impact::install,
    .check_input = [](const InputContext& input, Findings& out) {
      if (input.tree.kind == InputKind::wheel && input.tree.listed) MetadataCheck(input.tree, out).run();
    }};

}  // namespace wheelaudit::rules
