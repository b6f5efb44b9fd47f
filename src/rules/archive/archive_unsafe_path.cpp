#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto use_relative_names = "use relative names with forward slashes";
constexpr CauseType<> nameless{"nameless", "a member has no name", use_relative_names};
constexpr CauseType<> absolute_name{
    "absolute", "the name is an absolute path, which pip refuses and uv drops", use_relative_names};
constexpr CauseType<> backslashes{
    "backslashes",
    "the name has backslashes, so on Linux it installs as one flat file that cannot be imported",
    use_relative_names};
constexpr CauseType<Text> unknown_scheme{
    "unknown-scheme",
    "'{}' is no install location; .data may hold purelib, platlib, scripts, data and headers",
    use_relative_names};
constexpr CauseType<> climbs_out{"climbs-out",
                                 "the name climbs out of the install folder, which pip refuses and uv drops",
                                 use_relative_names};
constexpr CauseType<Count, Count> long_path{
    "long-path", "the name has {} bytes, and no path may have more than {}", "use a shorter name"};
constexpr CauseType<Count, Text, Count> long_part{
    "long-part", "a part of the name has {} {}, and file systems take {}", "use a shorter name"};
constexpr CauseType<> windows_character{
    "windows-character",
    "the name has one of the characters < > : \" | ? *, or a control character, which Windows forbids",
    "give it another name"};
constexpr CauseType<Text> windows_device{"windows-device", "Windows 10 takes the name {} for a device",
                                         "give it another name"};

// macOS and Windows count characters where Linux counts bytes.
std::optional<Cause> length_fault(std::string_view name, const WheelName& wheel) {
  if (name.size() <= limits::file_name) return {};
  if (name.size() >= limits::path) return long_path(name.size(), limits::path - 1);
  const bool counts_bytes = std::ranges::any_of(wheel.platform_tags(), [](const PlatformTag& tag) {
    return tag.is_linux() || tag.system == PlatformTag::System::any;
  });

  for (const std::string_view part : split(name, '/'))
    if (const size_t length = counts_bytes ? part.size() : count_characters(part); length > limits::file_name)
      return long_part(length, counts_bytes ? "bytes" : "characters", limits::file_name);
  return {};
}

std::optional<Cause> path_fault(const File& file) {
  const std::string& name = file.member;
  if (name.empty()) return nameless();
  if (name[0] == '/' ||
      (name.size() > 2 && is_letter(name[0]) && name[1] == ':' && (name[2] == '/' || name[2] == '\\')))
    return absolute_name();
  if (mentions(name, "\\")) return backslashes();
  const std::string_view scheme = packaging::data_scheme_of(name);
  if (!scheme.empty() && !file.is_folder &&
      (!packaging::is_known_data_scheme(scheme) || std::ranges::count(name, '/') < 2))
    return unknown_scheme(scheme);
  if (!mentions(name, "..")) return {};
  int depth = scheme.empty() ? 0 : -2;
  for (const std::string& part : split_any(name, "/")) {
    if (part == ".." && --depth < 0) return climbs_out();
    if (part != ".." && part != ".") ++depth;
  }
  return {};
}

// From Microsoft's "Naming Files, Paths, and Namespaces". Before Windows 11, a device's name is reserved with
// any suffix too.
std::optional<Cause> windows_fault(std::string_view name) {
  if (name.find_first_of("<>:\"|?*") != std::string_view::npos ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }))
    return windows_character();
  for (const std::string_view part : split(name, '/')) {
    const std::string stem = lower(before(part, "."));
    const bool is_port = stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) &&
                         stem[3] >= '1' && stem[3] <= '9';
    if (is_port || contains(std::array{"con", "prn", "aux", "nul"}, stem)) return windows_device(part);
  }
  return {};
}

void check_paths(const InputContext& input, Findings& out) {
  if (input.tree.kind != InputKind::wheel) return;
  const bool is_for_windows =
      contains(input.tree.wheel()->name.platform_tags(), PlatformTag::System::windows, &PlatformTag::system);
  for (const File& file : input.tree.files) {
    std::optional<Cause> fault = path_fault(file);
    if (!fault) fault = length_fault(file.member, input.tree.wheel()->name);
    if (!fault && is_for_windows) fault = windows_fault(file.member);
    if (fault) out.push_back({std::move(*fault), file.member});
  }
}

}  // namespace

extern const Rule archive_unsafe_path{
    .id = "archive-unsafe-path",
    .summary = "a member would land outside the install folder, or under a wrong or too long name",
    .severity = "error",
    .explanation =
        "A member's name must be relative, use forward slashes and stay inside the folder that it installs "
        "to. Under `.data` it must be in purelib, platlib, scripts, data or headers. It must be under 4,096 "
        "bytes, with no part over 255. In a wheel for Windows, it may not be that of a device, such as "
        "`aux.py`, or hold a character that Windows forbids.",
    .example = {"A wheel that was zipped on Windows has the member `demo\\core.py`.",
                "Pack it with a build backend, which writes `demo/core.py`."},
    .remedy = use_another_build,
    .impact = Impact::install,
    .check_input = check_paths};

}  // namespace wheelaudit::rules
