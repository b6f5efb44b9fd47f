#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<> only_metadata{"only-metadata",
                                    "it holds only metadata and requires nothing, so it installs nothing",
                                    "name the packages to ship in the build's configuration"};

void check_emptiness(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (!input.settings.upload || wheel == nullptr || !wheel->metadata || !input.tree.listed) return;
  const auto is_content = [&](const File& file) {
    return !file.is_folder && !is_within(file.member, wheel->dist_info);
  };
  const auto is_always_required = [](const Requirement& requirement) { return !requirement.is_extra; };
  if (std::ranges::none_of(input.tree.files, is_content) &&
      std::ranges::none_of(wheel->requirements, is_always_required))
    out.push_back({only_metadata(), "", Severity::warning});
}

}  // namespace

extern const Rule wheel_empty{
    .id = "wheel-empty",
    .summary = "the wheel installs nothing (with --upload)",
    .severity = "warning",
    .explanation =
        "A build backend that finds no package may still write a wheel. One that "
        "is there only to require other "
        "projects is no finding.",
    .example = {"The code is in `src/demo`, and the backend looked for packages only at the top.",
                "Tell the backend where the package is."},
    .impact = Impact::promise,
    .check_input = check_emptiness};

}  // namespace wheelaudit::rules
