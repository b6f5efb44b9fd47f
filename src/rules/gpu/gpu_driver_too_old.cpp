#include "rules/gpu/gpu_code.hpp"
#include "wheelaudit/analysis/platform/gpus.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Subject, Text, Text, Text, Text, Text> image_too_new{
    "image", "in {0}, the code for {2} is {3}, which needs driver {4}, not {5}",
    "update the driver, or use a build that has {1}", "the runtime says: {6}"};
constexpr CauseType<Subject, Text, Text> cuda_too_new{
    "cuda", "it is built for CUDA {}, which needs driver {}, not {}",
    "update the driver or install cuda-compat, or use a build for an older CUDA",
    "the runtime says: CUDA driver version is insufficient for CUDA runtime version"};

// The image that serves the card and asks least of the driver. Null if none serves it.
const GpuImage* least_demanding(const GpuContainer& container, const formats::GpuCard& card) {
  const GpuImage* best = nullptr;
  for (const GpuImage& image : container.images)
    if (formats::runs_on(image.target, card) != Answer::no &&
        (best == nullptr || formats::driver_for(image) < formats::driver_for(*best)))
      best = &image;
  return best;
}

void check_code_for_driver(const PackageGpuCode& code, const formats::GpuCard& card, const Version& driver,
                           Findings& out) {
  std::uint64_t serving = 0;
  std::uint64_t too_new = 0;
  const GpuImage* example = nullptr;
  for (const File* file : code.files) {
    for (const GpuCode::Group& group : file->binary->gpu.groups) {
      const GpuImage* image = least_demanding(group.container, card);
      if (image != nullptr) serving += group.count;
      if (image == nullptr || formats::driver_for(*image) <= driver) continue;
      too_new += group.count;
      if (example == nullptr || formats::driver_for(*image) > formats::driver_for(*example)) example = image;
    }
  }
  if (example == nullptr) return;
  const bool ptx = formats::is_ptx(example->target);
  const std::string needed = driver_text(formats::driver_for(*example));
  out.push_back(
      {.cause = image_too_new(fmt::format("{} of {}", too_new, counted(serving, "container")), card.target,
                              card.label(), ptx ? "PTX " + example->ptx_isa.text() : "compressed with zstd",
                              needed, driver_text(driver),
                              ptx ? "the provided PTX was compiled with an unsupported toolchain."
                                  : "device kernel image is invalid"),
       .severity = too_new == serving ? Severity::error : Severity::warning,
       .details = {{"gpu", card.target}, {"needed", needed}}});
}

void check_driver(const Tree& tree, const PackageGpuCode& code, const GpuSetting& setting, Findings& out) {
  if (setting.driver.empty()) return;
  const unsigned major = analysis::cuda_major_of(tree, code.package);
  if (const Version needed = formats::driver_for("cuda", {major}); needed > setting.driver) {
    out.push_back(
        {.cause = cuda_too_new(std::to_string(major), driver_text(needed), driver_text(setting.driver)),
         .details = {{"needed", driver_text(needed)}, {"cuda", std::int64_t{major}}}});
    return;
  }
  for (const formats::GpuCard& card : setting.cards) check_code_for_driver(code, card, setting.driver, out);
}

}  // namespace

extern const Rule gpu_driver_too_old{
    .id = "gpu-driver-too-old",
    .summary = "the code or the CUDA runtime is too new for the driver",
    .severity = "error; warning if only some containers are too new",
    .explanation =
        "Each CUDA major needs a driver of its own series. Within a major, cubins run on any such driver, "
        "but PTX needs one that knows its ISA version. With cuda-compat, pass that package's version as "
        "--driver.",
    .example = {"A wheel is built for CUDA 13, and the node has driver 535.",
                "Update the driver, or use the project's build for CUDA 12."},
    .impact = Impact::use,
    .label = [](const FindingReport& finding) { return "driver " + finding.detail("needed"); },
    .check_input = [](const InputContext& input,
                      Findings& out) { check_gpu_options(input, check_driver, out); },
    .check_platform = [](const PlatformContext& context,
                         Findings& out) { check_gpu_target(context, check_driver, out); }};

}  // namespace wheelaudit::rules
