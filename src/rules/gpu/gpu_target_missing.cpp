#include "rules/gpu/gpu_code.hpp"

namespace wheelaudit::rules {

namespace {

// The first field of each is the card's target, and the second its label.
constexpr CauseType<Subject, Text, Text, Text, Text> no_gpu_code{
    "no-code", "{2} no GPU code for {1}", "use a build that has {3}", "the runtime says: {4}"};
constexpr CauseType<Subject, Text, Text> unknown_gpu_code{"unknown",
                                                          "whether there is code for {1} is unknown: {2}"};
constexpr CauseType<Subject, Text, Count, Count> partial_gpu_code{"partial",
                                                                  "{2} of {3} containers have code for {1}"};
constexpr CauseType<Subject, Text, Count, Text> only_ptx_code{
    "only-ptx", "only PTX serves {1} in {2} of {3}, so the first start is slow while the driver compiles it"};

struct Coverage {
  void add(const GpuCode& code, const formats::GpuCard& card) {
    unknown = unknown || !code.unreadable.empty();
    for (const GpuCode::Group& group : code.groups) {
      bool by_binary = false;
      bool by_ptx = false;
      for (const GpuImage& image : group.container.images) {
        const Answer runs = formats::runs_on(image.target, card);
        unknown = unknown || runs == Answer::unknown;
        if (runs == Answer::yes) (formats::is_ptx(image.target) ? by_ptx : by_binary) = true;
        add_unique(targets, image.target);
      }
      total += group.count;
      if (by_binary || by_ptx) serving += group.count;
      if (by_ptx && !by_binary) only_ptx += group.count;
    }
  }

  std::uint64_t total = 0;
  std::uint64_t serving = 0;
  std::uint64_t only_ptx = 0;
  bool unknown = false;
  Strings targets;
};

Finding no_code_for(const formats::GpuCard& card, Coverage coverage, Severity severity,
                    const std::string& member) {
  sort_gpu_targets(coverage.targets);
  const bool amd = card.vendor() == GpuContainer::Vendor::amd;
  return {
      .cause = no_gpu_code(card.target, card.label(),
                           severity == Severity::error ? "there is" : "unlike other members, it has",
                           before(card.target, ":"),
                           amd ? "hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"
                               : "no kernel image is available for execution on the device"),
      .member = member,
      .severity = severity,
      .evidence = {"it has " + join(coverage.targets, " ")},
      .details = {{"gpu", card.target}, {"has", coverage.targets}}};
}

void check_card(const PackageGpuCode& code, const formats::GpuCard& card, Findings& out) {
  Coverage all;
  for (const File* file : code.files) all.add(file->binary->gpu, card);
  const auto note = [&](Cause cause) {
    out.push_back({.cause = std::move(cause), .severity = Severity::note, .details = {{"gpu", card.target}}});
  };
  if (all.serving == 0) {
    const auto unreadable = std::ranges::find_if(
        code.files, [](const File* file) { return !file->binary->gpu.unreadable.empty(); });
    if (!all.unknown)
      out.push_back(
          no_code_for(card, all, Severity::error, code.files.size() == 1 ? code.files[0]->member : ""));
    else
      out.push_back({.cause = unknown_gpu_code(card.target, card.label(),
                                               unreadable != code.files.end()
                                                   ? (*unreadable)->binary->gpu.unreadable
                                                   : "it depends on the card's mode or the linker"),
                     .member = unreadable != code.files.end() ? (*unreadable)->member : "",
                     .severity = Severity::warning,
                     .details = {{"gpu", card.target}}});
    return;
  }
  for (const File* file : code.files) {
    Coverage own;
    own.add(file->binary->gpu, card);
    // Loose objects come one for each target.
    if (file->is_native() && own.serving == 0 && !own.unknown)
      out.push_back(no_code_for(card, own, Severity::warning, file->member));
  }
  if (all.serving < all.total) note(partial_gpu_code(card.target, card.label(), all.serving, all.total));
  if (all.only_ptx > 0)
    note(only_ptx_code(card.target, card.label(), all.only_ptx, counted(all.total, "container")));
}

void check_cards(const Tree& /*tree*/, const PackageGpuCode& code, const GpuSetting& setting, Findings& out) {
  if (code.files.empty()) return;
  for (const formats::GpuCard& card : setting.cards) check_card(code, card, out);
}

}  // namespace

extern const Rule gpu_target_missing{
    .id = "gpu-target-missing",
    .summary = "there is no GPU code that the card can run",
    .severity = "error; warning if only some members lack it, or the targets cannot be read",
    .explanation =
        "A cubin runs on later cards of its own major, and PTX on any later card. AMD code runs on its own "
        "processor alone, with matching xnack and sramecc, or under a generic target. Libraries specialise "
        "many containers for one card, so only a wheel with no code at all for the card fails.",
    .example = {"A wheel has cubins up to `sm_90` and no PTX, and the card is a B200.",
                "Use a build that has `sm_100`, or one with PTX."},
    .impact = Impact::use,
    .label = [](const FindingReport& finding) { return "no " + finding.detail("gpu"); },
    .check_input = [](const InputContext& input,
                      Findings& out) { check_gpu_options(input, check_cards, out); },
    .check_platform = [](const PlatformContext& context,
                         Findings& out) { check_gpu_target(context, check_cards, out); }};

}  // namespace wheelaudit::rules
