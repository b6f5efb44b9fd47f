#include "wheelaudit/repair/rewrite.hpp"

#include <filesystem>

#include "repair/draft.hpp"
#include "repair/sbom.hpp"
#include "repair/tag_choice.hpp"
#include "repair/zip_writer.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::repair {

namespace {

void copy_file(const std::string& from, const std::string& to) {
  InputFile input(from);
  NewFile output(to);
  for_each_piece(input, [&](Bytes piece) { output.write(piece); });
}

std::string shim_for(const std::string& member) {
  // The name is written as hex, so that no character in it can end the string.
  return fmt::format(
      "#!python\nimport os\nimport sys\nimport sysconfig\n\n"
      "program = os.path.join(sysconfig.get_path(\"platlib\"), bytes.fromhex(\"{}\").decode())\n"
      "os.execv(program, sys.argv)\n",
      formats::to_hex(member));
}

// "; use ..." for a wheel of another system, or nothing.
std::string other_tool_for(const std::vector<PlatformTag>& tags, bool is_to_bundle) {
  using enum PlatformTag::System;
  static const std::map<PlatformTag::System, std::string_view> ways{
      {macos, "for macOS, use `delocate-wheel`"},
      {windows, "for Windows, use `delvewheel repair`"},
      {android, "for Android, use `auditwheel repair`"},
      {ios, "for iOS, link the libraries statically"},
      {pyodide, "for Pyodide, use `pyodide auditwheel repair`"}};
  const auto way = tags.empty() ? ways.end() : ways.find(tags[0].system);
  if (way == ways.end()) return "";
  return fmt::format("; {}",
                     is_to_bundle ? way->second : "to change its tag, use `wheel tags --platform-tag`");
}

class Rewriter {
 public:
  Rewriter(const std::string& path, const RewriteOptions& options, scan::ScanContext& context,
           const std::function<void(const std::string&)>& log)
      : options_(options),
        context_(context),
        log_(log),
        draft_(path, options.folder, context),
        exclude_(options.exclude),
        claimed_(draft_.package().name.platform_tags()) {}

  std::string run() {
    // A damaged archive must never come out looking sound. But tests keep broken ELF files, and a build may
    // add a file after RECORD was written.
    Strings accepted = options_.ignore;
    const std::optional<Record>& record = draft_.package().record;
    std::erase_if(accepted, [&](const std::string& ignore) {
      return !ignore.starts_with("elf-corrupt") &&
             !(ignore.starts_with("record-mismatch") && record && record->faults.empty());
    });
    const Result input = audit(draft_.tree(), accepted);
    require_undamaged(input);
    if (input.symbol_tag.empty()) return pass_on_pure_wheel();

    const std::string architecture = PlatformTag::parse(input.symbol_tag).architecture;
    require_claimed(architecture, input);
    const std::optional<PlatformTag> asked = asked_tag(options_.plat, architecture);
    if (options_.bundle) bundle(asked ? systems::Policy::of(*asked) : std::nullopt, *options_.bundle);
    if (options_.update_tags) retag(asked);
    const std::string sbom = make_sbom(draft_.package().name, bundled_files_);
    if (!sbom.empty()) draft_.add_text(join_path(draft_.package().dist_info, sbom_member), sbom);

    const std::string name = draft_.write(options_.compression_level);
    const Result output =
        audit(*scan::scan_wheel({draft_.workspace().file(name)}, context_), options_.ignore);
    if (output.verdict != Verdict::pass)
      throw Refused(Refused::Stage::output, "the result would fail its audit; --ignore accepts a finding",
                    output);
    const std::string destination = publish(name);
    tell_warnings(output, destination);
    return destination;
  }

 private:
  Result audit(const Tree& tree, const Strings& ignore) const {
    return driver::audit_tree({.exclude = exclude_, .ignore = ignore, .cpu = options_.cpu}, tree,
                              draft_.path(), context_, /*describe=*/false);
  }

  void tell_warnings(const Result& output, const std::string& destination) const {
    const Strings rules = output.rules_with(Severity::warning);
    if (!rules.empty())
      log_(fmt::format("`wheelaudit check {}` warns of {}", destination, listed(rules, rules.size())));
  }

  // A cross build that went wrong must not come out under the name of the build machine's own wheel.
  void require_claimed(const std::string& architecture, const Result& input) const {
    const auto names_it = [&](const PlatformTag& tag) {
      return tag.system == PlatformTag::System::any ||
             (tag.is_linux() && find_architecture(tag.architecture) == find_architecture(architecture));
    };
    if (std::ranges::none_of(claimed_, names_it))
      throw Refused(
          Refused::Stage::tag,
          fmt::format(
              "it is tagged {}, but its binaries are for {}, and a wheel's architecture is never changed",
              listed(draft_.package().name.platforms), architecture),
          only_errors_of(input, std::array{"architecture-mismatch"}));
  }

  std::string publish(const std::string& name) const {
    const std::string destination = join_path(options_.folder, name);
    draft_.workspace().publish(name, destination);
    return destination;
  }

  std::string pass_on_pure_wheel() const {
    if (!options_.allow_pure)
      throw Refused(Refused::Stage::input,
                    "it has no Linux binaries, so it is not a platform wheel for Linux" +
                        other_tool_for(claimed_, options_.bundle.has_value()),
                    {});
    const std::string name = draft_.package().name.file_name();
    if (std::error_code error;
        !std::filesystem::copy_file(draft_.path(), draft_.workspace().file(name), error))
      throw Failure("cannot copy it: " + error.message());
    return publish(name);
  }

  void bundle(const std::optional<systems::Policy>& policy, const BundleOptions& options) {
    RepairPlan plan = plan_repair(draft_.tree(), policy, options);
    append(exclude_, plan.excluded);
    if (plan.patches.empty() && plan.tidied.empty()) return;
    const Patcher patcher(options.patcher);
    const bool needs_patcher =
        std::ranges::any_of(plan.patches, [](const auto& each) { return each.second.needs_patchelf(); });
    if (needs_patcher && !patcher.obstacle().empty()) throw Failure(patcher.obstacle());
    for (const std::string& remark : plan.remarks) log_(remark);
    if (!patcher.obstacle().empty()) plan.tidied.clear();
    for (const auto& [member, tidy] : plan.tidied) {
      log_(fmt::format("dropping the build machine's folders from the search path of {}", member));
      plan.patches[member].search_path = tidy.search_path;
      plan.patches[member].as_runpath = tidy.as_runpath;
    }
    std::map<std::string, std::string> files;
    for (const auto& [member, source] : plan.bundled) {
      log_(fmt::format("bundling {} as {}", source, member));
      copy_file(source, files[member] = draft_.add(member, 0755));
      bundled_files_.push_back({source});
    }
    for (const auto& [member, script] : plan.moved_scripts) {
      copy_file(draft_.check_out(script), files[member] = draft_.add(member, 0755));
      draft_.add_text(script, shim_for(member), 0755);
    }
    std::vector<std::tuple<const Patch*, std::string, std::string>> jobs;
    jobs.reserve(plan.patches.size());
    for (const auto& [member, patch] : plan.patches)
      jobs.emplace_back(&patch, files.contains(member) ? files[member] : draft_.check_out(member), member);
    // A package manager takes as long to answer as patchelf takes on a large file.
    context_.pool.for_each(jobs.size() + bundled_files_.size(), [&](size_t i) {
      if (i >= jobs.size()) {
        BundledFile& bundled = bundled_files_[i - jobs.size()];
        bundled.owner = owner_of(bundled.path);
        return;
      }
      const auto& [patch, file, member] = jobs[i];
      patcher.apply(*patch, file, member);
    });
    draft_.refresh();
  }

  void retag(const std::optional<PlatformTag>& asked) {
    const TagChooser chooser(draft_.package().name, [&](const Strings& platforms) {
      draft_.set_platforms(platforms);
      return audit(draft_.tree(), options_.ignore);
    });
    draft_.set_platforms(chooser.choose_platforms(asked, options_, log_));
  }

  const RewriteOptions& options_;
  scan::ScanContext& context_;
  const std::function<void(const std::string&)>& log_;
  Draft draft_;
  Strings exclude_;
  std::vector<PlatformTag> claimed_;
  std::vector<BundledFile> bundled_files_;
};

}  // namespace

std::string rewrite_wheel(const std::string& path, const RewriteOptions& options, scan::ScanContext& context,
                          const std::function<void(const std::string&)>& log) {
  make_folders(options.folder, "cannot make " + options.folder);
  Rewriter rewriter(path, options, context, log);
  try {
    return rewriter.run();
  } catch (const Failure& failure) {
    throw Failure(fmt::format("{}: {}", path, failure.what()));
  }
}

}  // namespace wheelaudit::repair
