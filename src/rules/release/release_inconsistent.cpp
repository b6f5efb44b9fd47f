#include "wheelaudit/analysis/platform/audience.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Subject, Text> tag_excluded{
    "tag-excluded", "it is tagged {}, which its Requires-Python '{}' excludes, so it installs nowhere",
    "leave this Python out of the build, or correct requires-python"};
constexpr CauseType<> second_wheel{
    "same-name", "another file has the same name, and PyPI takes only the first", "upload one of them"};
constexpr CauseType<> second_sdist{
    "second-sdist", "the release has another sdist, and PyPI takes only the first", "upload one of them"};
constexpr CauseType<Text, Text, Text> older_version{
    "older-version", "it is of version {}, and would be uploaded along with {} {}",
    "empty the folder before a build"};

// `py2.py3` with `>=3.8` is common, and installs all the same.
void check_excluded_tags(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (!input.settings.upload || wheel == nullptr || !wheel->metadata) return;
  const std::string allowed = wheel->metadata->get("Requires-Python");
  const analysis::Audience by_tags(wheel->name.tags(), "");
  if (by_tags.interpreters.empty() || !analysis::Audience(wheel->name.tags(), allowed).interpreters.empty())
    return;
  out.push_back({.cause = tag_excluded(join(wheel->name.pythons, "."), allowed), .impact = Impact::install});
}

// PyPI knows a file by its name, and takes one sdist for a release.
void find_second_copies(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out) {
  std::set<std::string> seen;
  for (const ReleaseFile* file : files)
    if (!seen.insert(file->is_wheel() ? file->file_name : "").second)
      out[file].push_back({file->is_wheel() ? second_wheel() : second_sdist(), "", Severity::warning});
}

void check_release(std::span<const ReleaseFile> files, ReleaseFindings& out) {
  std::map<packaging::ProjectVersion, std::vector<const ReleaseFile*>> by_version;
  for (const ReleaseFile& file : files)
    if (const auto version = packaging::ProjectVersion::parse(file.name.version))
      by_version[*version].push_back(&file);
  for (const auto& [version, alike] : by_version) {
    const WheelName& newest = by_version.rbegin()->second.front()->name;
    if (version != by_version.rbegin()->first)
      for (const ReleaseFile* file : alike)
        out[file].push_back(
            {older_version(file->name.version, newest.project, newest.version), "", Severity::warning});
    find_second_copies(alike, out);
    compare_modules(alike, out);
    compare_requirements(alike, out);
  }
}

}  // namespace

extern const Rule release_inconsistent{
    .id = "release-inconsistent",
    .summary = "a project's files differ, with no reason in their tags (with --upload)",
    .severity =
        "warning; error for a tag that Requires-Python excludes; note for one platform's own requirements",
    .explanation =
        "The files of one project are compared: their versions, modules, requirements and Requires-Python. A "
        "difference points to a file left from an earlier build, or to a build that failed in part. A module "
        "that only one system, CPU or kind of Python has is no finding.",
    .example = {"`dist/` holds wheels of 1.1, and one of 1.0 from an earlier build.",
                "Empty `dist/` before you build."},
    .impact = Impact::promise,
    .check_input = check_excluded_tags,
    .check_release = check_release};

}  // namespace wheelaudit::rules
