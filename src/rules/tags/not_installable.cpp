#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

void check_installable(const Judgement& judgement, Findings& out) {
  const Package* wheel = judgement.tree.wheel();
  if (wheel == nullptr || wheel->name.platforms.empty() || judgement.against == Judgement::Against::own_tag)
    return;
  if (judgement.platform.kind == Platform::Kind::any_linux) return;
  const std::string reason = why_not_installable(wheel->name, judgement.platform);
  if (reason.empty()) return;
  WheelName retagged = wheel->name;
  retagged.platforms = {judgement.needs.lowest_tag};
  const bool curable = PlatformTag::parse(judgement.needs.lowest_tag).libc != Libc::none &&
                       why_not_installable(retagged, judgement.platform).empty();
  out.push_back(
      {.message = reason,
       .help = curable ? fmt::format("its binaries meet {}, so `wheelaudit retag` would make it installable",
                                     judgement.needs.lowest_tag)
                       : "use a wheel that was built for this system",
       .consequence =
           fmt::format("pip says: {} is not a supported wheel on this platform", wheel->name.file_name())});
}

}  // namespace

extern const Rule not_installable{
    .id = "not-installable",
    .summary = "pip on the target, or under --plat, would not accept the tags",
    .severity = "error",
    .explanation =
        "pip compares the wheel's tags with the machine's architecture, libc and Python, and looks no "
        "further. A named target has no Python, so give --python-version to have that part judged.",
    .check_platform = check_installable};

}  // namespace wheelaudit
