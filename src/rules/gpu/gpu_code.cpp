#include "rules/gpu/gpu_code.hpp"

namespace wheelaudit::rules {

namespace {

void check_packages(const Tree& tree, const GpuSetting& setting, GpuCheck check, Findings& out) {
  if (setting.cards.empty() && setting.driver.empty()) return;
  std::vector<PackageGpuCode> packages;
  for (const File* file : tree.binaries) {
    auto package = std::ranges::find(packages, file->package, &PackageGpuCode::package);
    if (package == packages.end()) package = packages.insert(packages.end(), {file->package});
    const GpuCode& code = file->binary->gpu;
    const bool runs = file->is_native() || file->binary->format == Binary::Format::gpu_code;
    if (runs && (!code.groups.empty() || !code.unreadable.empty())) package->files.push_back(file);
  }
  for (const PackageGpuCode& package : packages) {
    const size_t first = out.size();
    check(tree, package, setting, out);
    if (tree.kind == InputKind::environment && package.package != nullptr)
      for (Finding& finding : std::span(out).subspan(first))
        finding.distribution = package.package->name.project;
  }
}

}  // namespace

void check_gpu_options(const InputContext& input, GpuCheck check, Findings& out) {
  if (!input.settings.has_targets)
    check_packages(input.tree, {input.settings.gpus, input.settings.gpu_driver}, check, out);
}

void check_gpu_target(const PlatformContext& context, GpuCheck check, Findings& out) {
  if (context.against != PlatformContext::Against::target) return;
  const RuleSettings& options = context.settings;
  check_packages(context.tree,
                 {options.gpus.empty() ? context.platform.gpus : options.gpus,
                  options.gpu_driver.empty() ? context.platform.gpu_driver : options.gpu_driver},
                 check, out);
}

}  // namespace wheelaudit::rules
