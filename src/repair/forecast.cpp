#include "wheelaudit/repair/forecast.hpp"

#include "repair/tag_choice.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/scan/disk.hpp"

namespace wheelaudit::repair {

namespace {

// What patchelf would make of the facts.
void apply_in_memory(const Patch& patch, File& file) {
  if (formats::elf_of(file) == nullptr) return;
  formats::ElfFacts elf = *formats::elf_of(file);
  const auto rename = [&](std::string& library) { library = value_or(patch.replaced, library, library); };
  std::erase_if(elf.needed, [&](const std::string& library) { return contains(patch.removed, library); });
  std::ranges::for_each(elf.needed, rename);
  std::ranges::for_each(elf.version_needs, rename, &formats::VersionNeed::library);
  if (!patch.soname.empty()) elf.soname = patch.soname;
  if (patch.search_path) {
    elf.rpath = elf.runpath = std::nullopt;
    if (!patch.search_path->empty()) elf.rpath = join(*patch.search_path, ":");
  }
  file.binary = formats::make_elf_binary(std::move(elf));
}

void follow_in_memory(const RepairPlan& plan, Tree& tree, scan::ScanContext& context) {
  for (const auto& [member, source] : plan.bundled) {
    tree.files.push_back({.member = member, .package = tree.wheel(), .is_executable = true});
    scan::scan_file(source, tree.files.back(), context);
  }
  std::map<std::string_view, std::string_view> new_places;
  for (const auto& [member, script] : plan.moved_scripts) new_places.emplace(script, member);
  for (File& file : tree.files) {
    file.member = value_or(new_places, file.member, file.member);
    file.path = packaging::installed_path(file.member, tree.site_packages);
    if (const auto* patch = find_in(plan.patches, file.member)) apply_in_memory(*patch, file);
  }
  tree.index();
}

}  // namespace

std::optional<RepairForecast> forecast_repair(const scan::Input& wheel, const std::string& plat,
                                              const BundleOptions& options, scan::ScanContext& context) {
  const std::unique_ptr<Tree> tree = scan::scan_wheel(wheel, context);
  Strings exclude = options.exclude;
  Strings ignore;
  const auto audit_as = [&](const Strings& platforms) {
    tree->packages.front()->name.platforms = platforms;
    return driver::audit_tree({.exclude = exclude, .ignore = ignore}, *tree, wheel.path, context,
                              /*describe=*/false);
  };
  const WheelName claimed = tree->wheel()->name;
  const Result input = audit_as(claimed.platforms);
  if (input.symbol_tag.empty()) return std::nullopt;
  RepairForecast forecast;
  try {
    require_undamaged(input);
    const std::optional<PlatformTag> asked =
        asked_tag(plat, PlatformTag::parse(input.symbol_tag).architecture);
    const RepairPlan plan = plan_repair(*tree, asked ? systems::Policy::of(*asked) : std::nullopt, options);
    append(exclude, plan.excluded);
    ignore = {"record-mismatch", "wheel-tag-mismatch"};  // `repair` writes those files again
    follow_in_memory(plan, *tree, context);
    const TagChooser chooser(claimed, audit_as);
    if (asked) chooser.require(*asked);
    const PlatformTag tag = asked && asked->libc == Libc::none ? *asked : chooser.oldest_tag_met(asked);
    if (Result output = audit_as({tag.text}); output.verdict != Verdict::pass)
      throw Refused(Refused::Stage::output, "the result would fail its audit", std::move(output));
    forecast.tag = tag.text;
    for (const auto& [member, source] : plan.bundled) forecast.bundled.push_back(source);
  } catch (const Refused& refusal) {
    forecast.refusal =
        fmt::format("{} ({})", refusal.what(), listed(refusal.result.rules_with(Severity::error)));
  } catch (const Failure& failure) {
    forecast.refusal = replace_all(failure.what(), "cannot repair: ", "");
  }
  return forecast;
}

}  // namespace wheelaudit::repair
