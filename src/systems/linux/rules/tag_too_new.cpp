#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text> meets_older_tag{"meets-older", "tagged {}, but it meets {}",
                                                "`wheelaudit retag` would let older systems install it"};

void check_tag_age(const rules::InputContext& input, const LinuxNeeds& needs, Findings& out) {
  const Package* wheel = input.tree.wheel();
  const PlatformTag lowest = PlatformTag::parse(needs.lowest_tag);
  if (wheel == nullptr || lowest.libc == Libc::none) return;
  std::optional<PlatformTag> claimed;
  for (const PlatformTag& tag : wheel->name.platform_tags())
    if (tag.libc == lowest.libc && tag.architecture == lowest.architecture &&
        (!claimed || tag.libc_version < claimed->libc_version))
      claimed = tag;
  if (!claimed || claimed->libc_version <= lowest.libc_version) return;
  out.push_back({.cause = meets_older_tag(claimed->policy_name(), lowest.policy_name()),
                 .severity = Severity::note,
                 .details = {{"meets", lowest.text}}});
}

}  // namespace

extern const rules::Rule tag_too_new{
    .id = "tag-too-new",
    .summary = "the wheel meets an older tag than it claims",
    .severity = "note",
    .explanation =
        "Nothing is broken, but pip will not install the wheel on older systems where it would load.",
    .example = {"A wheel is tagged `manylinux_2_34`, and needs nothing after glibc 2.17.",
                "Run `wheelaudit retag`, so that older systems can install it."},
    .check_needs = on_linux<check_tag_age>};

}  // namespace wheelaudit::systems
