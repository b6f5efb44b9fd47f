// A binary that is not for the platform is a fault if something loads it. Many wheels hold one library for
// each system and CPU, and pick among them.
#include "systems/common/checks.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Text, Text, Subject> not_as_promised{
    "cpu", "it is {}, but the tag {} is for {}{}", "build it for this platform, or correct the tag"};

// `foo` for libfoo.so.1, libfoo.1.dylib and foo.dll.
std::string stem_on_any_system(const File& file) {
  const std::string_view stem = before(file.name(), ".");
  return lower(stem.starts_with("lib") ? stem.substr(3) : stem);
}

class CpuCheck {
 public:
  explicit CpuCheck(const rules::PlatformContext& context)
      : context_(context), platform_(tag_platform_of(context)) {
    for (const File* file : context.tree.binaries) {
      const bool serves = platform_.slice_of(*file) != nullptr;
      if (serves || is_emulated(*file) || (!file->binary->fault.empty() && has_own_format(*file)))
        has_code_ = true;
      if (serves) (python::is_extension_module(*file) ? modules_ : libraries_).emplace(name_of(*file), file);
    }
    for (const analysis::Load& load : context.graph.loads)
      for (const File* file : as_plain(load).unusable_libraries)
        if (file->binary) analysis::merge_into(needed_[file], context.reach.breakage_of(load));
  }

  void check(const File& file, Findings& out) const {
    if (!is_misfit(file)) return;
    const std::optional<Severity> severity = severity_for(file);
    if (!severity) return;
    const auto needed = needed_.find(&file);
    const bool is_spare =
        *severity == Severity::warning && !is_opened_on_import(file) && needed == needed_.end();
    const Text remark = !is_spare                                    ? ""
                        : context_.reach.evidence().opening_of(file) ? "; Python code may pick another"
                                                                     : "; nothing seems to load it";
    Finding& finding = out.emplace_back(
        Finding{.cause = not_as_promised(platform_.kind_of(*file.binary), platform_.name, platform_.summary(),
                                         remark, platform_.cpu_in_binaries),
                .member = file.member,
                .severity = *severity,
                .details = {{"architecture", join(file.binary->cpus(), "+")},
                            {"expected", platform_.cpu_in_binaries}}});
    if (is_spare)
      finding.impact = Impact::optional;
    else if (is_opened_on_import(file))
      context_.reach.breakage_of(file).apply_to(finding);
    else if (needed != needed_.end())
      needed->second->apply_to(finding, {file.member});
  }

 private:
  static std::string name_of(const File& file) {
    return python::is_extension_module(file) ? python::ModuleName(file.path).name : stem_on_any_system(file);
  }
  bool has_own_format(const File& file) const { return file.binary->format == format_for(platform_.tag); }
  bool is_emulated(const File& file) const {
    return has_own_format(file) && file.is_native() && file.native()->is_program() &&
           platform_.emulates(*file.native());
  }

  // One with the right CPU that no loader takes, such as debug information, is not this rule's concern.
  bool is_misfit(const File& file) const {
    if (!rules::is_host_code(*file.binary) || !file.binary->fault.empty() || is_emulated(file)) return false;
    if (platform_.slice_of(file) != nullptr) return false;
    if (!has_own_format(file) || file.is_native()) return true;
    return python::is_extension_module(file) && !contains(file.binary->cpus(), platform_.cpu_in_binaries);
  }

  bool is_opened_on_import(const File& file) const {
    return !python::is_extension_module(file) && context_.reach.opening_on_import(file);
  }

  std::optional<Severity> severity_for(const File& file) const {
    if (needed_.contains(&file) || platform_.loads_on_install(file)) return Severity::error;
    if (python::is_extension_module(file))
      return modules_.contains(name_of(file)) ? std::nullopt : std::optional(Severity::error);
    if (is_opened_on_import(file)) return Severity::error;
    if (libraries_.contains(name_of(file))) return std::nullopt;
    if (const auto opening = context_.reach.evidence().opening_of(file)) return severity_if_opened(*opening);
    const bool is_command = packaging::data_scheme_of(file.member) == "scripts";
    if (has_own_format(file) ? is_command || !has_code_ : is_library_name(file.name()) && !has_code_)
      return Severity::error;
    return serves_another_tag(file) ? std::optional(Severity::warning) : std::nullopt;
  }

  // The same line may choose among several by their names, and other code by a condition.
  std::optional<Severity> severity_if_opened(const python::SourceLine& line) const {
    Severity severity = Severity::error;
    for (const auto& [name, library] : libraries_) {
      const std::optional<python::SourceLine> other = context_.reach.evidence().opening_of(*library);
      if (other == line) return std::nullopt;
      if (other) severity = Severity::warning;
    }
    return severity;
  }

  // As a thin file does in a universal wheel.
  bool serves_another_tag(const File& file) const {
    return has_own_format(file) && std::ranges::any_of(context_.needs.tags, [&](const PlatformTag& tag) {
             return tag.architecture != platform_.tag.architecture &&
                    contains(file.binary->cpus(), tag.architecture);
           });
  }

  const rules::PlatformContext& context_;
  const TagPlatform& platform_;
  bool has_code_ = false;
  std::multimap<std::string, const File*> modules_;  // those that are for the platform
  std::multimap<std::string, const File*> libraries_;
  std::unordered_map<const File*, std::optional<analysis::Breakage>> needed_;
};

}  // namespace

void check_cpus(const rules::PlatformContext& context, Findings& out) {
  const CpuCheck check(context);
  for (const File* file : context.tree.binaries) check.check(*file, out);
}

}  // namespace wheelaudit::systems
