#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

// `wheelaudit retag` takes only Linux wheels whose binaries meet a tag.
constexpr auto set_tags =
    "have the build choose the tags, or set them with `python -m wheel tags`; do not rename the file";
constexpr CauseType<Text> no_tags{"no-tags", "WHEEL has no tags{}",
                                  "build the wheel again, with a current backend"};
constexpr CauseType<Text, Text> other_tags{"other-tags", "WHEEL says {}, but the file name says {}",
                                           set_tags};

// Some builders write a whole tag set on one line.
Strings expand_tags(const Strings& lines) {
  Strings tags;
  for (const std::string& line : lines) {
    const Strings parts = split_any(lower(line), "-");
    if (parts.size() != 3 || std::ranges::count(line, '.') > 32 || tags.size() > limits::tags)
      tags.push_back(line);
    else
      append(tags, WheelName{.pythons = split_any(parts[0], "."),
                             .abis = split_any(parts[1], "."),
                             .platforms = split_any(parts[2], ".")}
                       .tags());
  }
  sort_unique(tags);
  return tags;
}

std::string without_alias(const std::string& tag) {
  const size_t start = tag.rfind('-') + 1;
  const PlatformTag platform = PlatformTag::parse(tag.substr(start));
  return platform.libc == Libc::none
             ? tag
             : tag.substr(0, start) +
                   PlatformTag::of(platform.libc, platform.libc_version, platform.architecture).text;
}

void check_wheel_tags(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr || !wheel->wheel || !wheel->name.fault.empty()) return;
  const Strings stated = expand_tags(wheel->wheel->all("Tag"));
  Strings named = wheel->name.tags();
  sort_unique(named);
  if (stated == named) return;
  std::unordered_set<std::string> named_plainly;
  for (const std::string& tag : named) named_plainly.insert(without_alias(tag));
  const bool shared = std::ranges::any_of(
      stated, [&](const std::string& tag) { return named_plainly.contains(without_alias(tag)); });
  const char* reason =
      wheel->wheel->tags_follow_blank_line ? ": a blank line ends its fields before them" : "";
  out.push_back({.cause = stated.empty() ? no_tags(reason) : other_tags(listed(stated), listed(named)),
                 .member = join_path(wheel->dist_info, "WHEEL"),
                 .severity = shared ? Severity::warning : Severity::error,
                 .details = {{"wheel_tags", stated}, {"name_tags", named}}});
}

}  // namespace

extern const Rule wheel_tag_mismatch{
    .id = "wheel-tag-mismatch",
    .summary = "WHEEL's tags differ from the file name's",
    .severity = "error if they share none or WHEEL has none, else warning",
    .explanation =
        "Installers choose a wheel by its file name, and later tools, such as `pip check`, read WHEEL. A "
        "difference usually means that the file was renamed to claim a platform it was not built for.",
    .example = {"A `linux_x86_64` wheel was renamed to `manylinux2014_x86_64`, and WHEEL has the old tag.",
                "Run `wheelaudit repair` on the original wheel, which sets both."},
    .remedy = use_another_build,
    .impact = Impact::promise,
    .check_input = check_wheel_tags};

}  // namespace wheelaudit::rules
