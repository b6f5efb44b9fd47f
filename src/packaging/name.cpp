#include "wheelaudit/packaging/name.hpp"

#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::packaging {

namespace {

// Browsers and file managers add ` (1)` or ` copy`, and addresses turn `+` into `%2B` or a space.
std::string undo_renaming(std::string_view stem) {
  for (const std::string_view mark : {" - Copy", " copy"})
    if (stem.ends_with(mark)) stem.remove_suffix(mark.size());
  const size_t bracket = stem.rfind('(');
  if (stem.ends_with(')') && bracket != std::string_view::npos &&
      parse_number(stem.substr(bracket + 1, stem.size() - bracket - 2)))
    stem = trim(stem.substr(0, bracket));
  Strings parts;
  for (const std::string_view part : split(stem, '-')) parts.emplace_back(part);
  if (parts.size() > 1) {
    for (const char* plus : {"%2B", "%2b", " "}) parts[1] = replace_all(parts[1], plus, "+");
    parts[1] = replace_all(parts[1], "%21", "!");
  }
  return join(parts, "-");
}

bool is_made_of_words(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return is_alphanumeric(c) || c == '_' || c == '.'; });
}

std::string find_name_fault(const std::vector<std::string_view>& parts) {
  if (parts.size() != 5 && parts.size() != 6)
    return fmt::format(
        "NAME-VERSION[-BUILD]-PYTHON-ABI-PLATFORM has 5 or 6 parts between hyphens, and it has {}",
        parts.size());
  if (!is_made_of_words(parts[0]) || mentions(parts[0], "__") || !is_alphanumeric(parts[0].front()) ||
      !is_alphanumeric(parts[0].back()))
    return fmt::format("'{}' is not a valid project name", parts[0]);
  if (!ProjectVersion::parse(parts[1])) return fmt::format("'{}' is not a valid version", parts[1]);
  if (parts.size() == 6 && (parts[2].empty() || !is_digit(parts[2][0])))
    return fmt::format("the build tag '{}' does not start with a digit", parts[2]);
  std::uint64_t combinations = 1;
  for (const std::string_view tags : std::span(parts).last(3)) {
    if (!is_made_of_words(tags) || contains(split(tags, '.'), ""))
      return fmt::format("'{}' is not a valid tag", tags);
    combinations *= split(tags, '.').size();
  }
  return combinations > limits::tags ? "it has too many tags" : "";
}

bool can_share_python(const PythonTag& a, const PythonTag& b) {
  const auto is_exact = [](const PythonTag& tag) { return tag.abi != "none" && !tag.is_stable_abi(); };
  if (is_exact(a) && is_exact(b)) return a.abi == b.abi;
  if (is_exact(a)) return b.version <= a.version;
  return !is_exact(b) || a.version <= b.version;
}

bool can_share_machine(const PlatformTag& a, const PlatformTag& b) {
  if (a.system == PlatformTag::System::any || b.system == PlatformTag::System::any) return true;
  const auto is_cpu_of_b = [&](const PlatformTag& cpu) {
    return contains(b.by_cpu(), cpu.architecture, &PlatformTag::architecture);
  };
  return a.system == b.system && std::ranges::any_of(a.by_cpu(), is_cpu_of_b) &&
         (a.libc == b.libc || a.libc == Libc::none || b.libc == Libc::none);
}

template <class Tag>
bool any_pair(const std::vector<Tag>& left, const std::vector<Tag>& right,
              bool (*fits)(const Tag&, const Tag&)) {
  for (const Tag& a : left)
    for (const Tag& b : right)
      if (fits(a, b)) return true;
  return false;
}

}  // namespace

WheelName parse_wheel_name(std::string_view file_name) {
  if (file_name.ends_with(".whl")) file_name.remove_suffix(4);
  const std::string stem = undo_renaming(file_name);
  const std::vector<std::string_view> parts = split(stem, '-');
  if (std::string fault = find_name_fault(parts); !fault.empty()) return {.fault = std::move(fault)};
  const auto tags = [&](size_t from_end) { return split_any(lower(parts[parts.size() - from_end]), "."); };
  return {.project = std::string(parts[0]),
          .version = std::string(parts[1]),
          .build = std::string(parts.size() == 6 ? parts[2] : ""),
          .pythons = tags(3),
          .abis = tags(2),
          .platforms = tags(1),
          .renamed = stem != file_name};
}

void recover_name(Package& package) {
  WheelName& name = package.name;
  if (package.metadata) {
    name.project = package.metadata->get("Name");
    name.version = package.metadata->get("Version");
  }
  if (!package.wheel) return;
  for (const std::string& tag : package.wheel->all("Tag")) {
    const Strings parts = split_any(lower(tag), "-");
    if (parts.size() != 3 || name.pythons.size() * name.abis.size() * name.platforms.size() > limits::tags)
      continue;
    add_unique(name.pythons, parts[0]);
    add_unique(name.abis, parts[1]);
    add_unique(name.platforms, parts[2]);
  }
}

std::pair<std::optional<std::uint64_t>, std::string_view> build_order(const WheelName& wheel) {
  const std::string_view text = wheel.build;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  return {parse_number(text.substr(0, digits)), text.substr(digits)};
}

bool can_share_environment(const WheelName& a, const WheelName& b) {
  return any_pair(a.python_tags(), b.python_tags(), can_share_python) &&
         any_pair(a.platform_tags(), b.platform_tags(), can_share_machine);
}

}  // namespace wheelaudit::packaging
