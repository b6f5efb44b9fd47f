#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto rebuild_help =
    "build it with `python -m build --sdist`; do not rename or edit an sdist by hand";
constexpr CauseType<> no_members{"empty", "the archive has no members", rebuild_help};
constexpr CauseType<> no_pkg_info{"no-pkg-info", "there is no PKG-INFO in its top folder", rebuild_help};
constexpr CauseType<Text> misnamed_pkg_info{
    "misnamed-pkg-info", "twine and PyPI find PKG-INFO only under the plain name {}", rebuild_help};
constexpr CauseType<> marked_pkg_info{
    "byte-order-mark", "PKG-INFO starts with a byte order mark, which hides its fields", rebuild_help};
constexpr CauseType<> pkg_info_not_utf8{"not-utf8", "PKG-INFO is not UTF-8", rebuild_help};
constexpr CauseType<> no_build_file{
    "no-build-file", "it has no pyproject.toml or setup.py, so pip fails wherever no wheel fits",
    "see which files the build backend leaves out"};
constexpr CauseType<Text, Text> misnamed_sdist{
    "file-name", "by its PKG-INFO, PyPI wants the file to be named {}{}",
    "do not rename an sdist; build it again, with a current build backend"};
constexpr CauseType<Text> misnamed_top_folder{
    "folder-name", "by its PKG-INFO, the top folder must be named {}", rebuild_help};
constexpr CauseType<Text> unsafe_member{"unsafe", "{}, which is not safe to unpack",
                                        "leave it out, or put a plain file in its place"};
constexpr CauseType<Text, Subject> beside_top_folder{
    "beside-top-folder", "PyPI wants everything in one top folder, but beside {} it has {}", rebuild_help};

class SdistCheck {
 public:
  SdistCheck(const scan::Sdist& sdist, Findings& out) : sdist_(sdist), out_(out) {}

  void run() {
    check_members();
    if (!sdist_.pkg_info) {
      add("", sdist_.members.empty() ? no_members() : no_pkg_info());
      return;
    }
    if (sdist_.pkg_info_as_named != pkg_info()) add(sdist_.pkg_info_as_named, misnamed_pkg_info(pkg_info()));
    if (sdist_.pkg_info->starts_with(byte_order_mark))
      add(pkg_info(), marked_pkg_info());
    else if (!is_utf8(*sdist_.pkg_info))
      add(pkg_info(), pkg_info_not_utf8());
    check_names(packaging::parse_headers(*sdist_.pkg_info));
    if (sdist_.find("pyproject.toml") == nullptr && sdist_.find("setup.py") == nullptr)
      out_.push_back({no_build_file(), "", Severity::warning});
  }

 private:
  std::string pkg_info() const { return join_path(sdist_.folder, "PKG-INFO"); }

  void add(std::string member, Cause cause) { out_.push_back({std::move(cause), std::move(member)}); }

  // PEP 625.
  void check_names(const Headers& metadata) {
    const std::string project = project_in_file_names(metadata.get("Name"));
    const std::optional<packaging::ProjectVersion> version =
        packaging::ProjectVersion::parse(metadata.get("Version"));
    if (project.empty() || !version) return;
    const std::string stem = fmt::format("{}-{}", project, version->normal_text());
    if (sdist_.file_name != stem + std::string(scan::standard_sdist_ending))
      add("", misnamed_sdist(stem, scan::standard_sdist_ending));
    // Older back ends spell the project in other ways.
    const std::string folder = normal_project_name(sdist_.folder);
    if (folder != normal_project_name(stem) &&
        folder != normal_project_name(project + "-" + metadata.get("Version")))
      add(sdist_.folder, misnamed_top_folder(stem));
  }

  // PEP 721, and the `data` filter of Python's tarfile. pip drops the top folder, so nothing may leave it.
  std::string danger_of(const formats::TarMember& member) const {
    using enum formats::TarMember::Type;
    if (member.name.starts_with('/')) return "the name is an absolute path";
    if (contains(split(member.name, '/'), "..")) return "the name has a `..` in it";
    if (member.type == special) return "it is a device or a pipe";
    if (member.type != symbolic_link && member.type != hard_link) return "";
    const std::string target =
        normal_path(member.type == hard_link ? member.link : join_path(parent_of(member.name), member.link));
    if (member.link.starts_with('/') || !is_within(target, sdist_.folder))
      return fmt::format("it is a link to {}, outside the sdist", member.link);
    if (member.type == hard_link &&
        !std::ranges::binary_search(sdist_.members, target, {}, &formats::TarMember::name))
      return fmt::format("it is a hard link to {}, which is not in the sdist", member.link);
    const auto beneath =
        std::ranges::lower_bound(sdist_.members, member.name + "/", {}, &formats::TarMember::name);
    if (beneath != sdist_.members.end() && is_within(beneath->name, member.name))
      return fmt::format("it is a link, and {} would be written through it", beneath->name);
    return "";
  }

  void check_members() {
    Strings others;
    for (const formats::TarMember& member : sdist_.members) {
      if (const std::string danger = danger_of(member); !danger.empty())
        add(member.name, unsafe_member(danger));
      else if (!is_within(member.name, sdist_.folder))
        others.emplace_back(member.name.empty() ? "an entry for `.`" : before(member.name, "/"));
    }
    sort_unique(others);
    if (!others.empty()) add("", beside_top_folder(sdist_.folder, listed(others)));
  }

  const scan::Sdist& sdist_;
  Findings& out_;
};

void check_sdist(const scan::Sdist& sdist, const RuleSettings& /*settings*/, Findings& out) {
  if (!sdist.problem)
    SdistCheck(sdist, out).run();
  else if (sdist.problem->kind != Problem::Kind::limit)
    out.push_back({.cause = sdist.problem->cause, .flags = {.unread = true}});
}

}  // namespace

extern const Rule sdist_invalid{
    .id = "sdist-invalid",
    .summary = "the sdist is damaged, misnamed, unsafe or without its metadata (with --upload)",
    .severity = "error; warning if there is nothing to build it with",
    .explanation =
        "An sdist is a whole NAME-VERSION.tar.gz, with both parts in normal form. It holds one folder of "
        "that name, with PKG-INFO and a pyproject.toml or setup.py. No member or link may lead out of the "
        "folder. An sdist that could not be read cannot be ignored.",
    .example = {"The sdist is named `My-Demo-1.0.tar.gz`, where PyPI wants `my_demo-1.0.tar.gz`.",
                "Build it with a current backend, by `python -m build --sdist`."},
    .impact = Impact::install,
    .check_sdist = check_sdist};

}  // namespace wheelaudit::rules
