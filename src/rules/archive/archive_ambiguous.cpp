#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/rules/problems.hpp"
#include "wheelaudit/wheel/layout.hpp"

namespace wheelaudit {

namespace {

std::string name_fault(std::string_view name) {
  if (is_printable_ascii(name)) return "";
  while (!name.empty()) {
    const int code = take_code_point(name);
    if (code < 0) return "the name is not UTF-8, which uv and PyPI refuse";
    if (is_invisible(code)) return "the name has a control character, which uv refuses";
  }
  return "";
}

std::string placement_fault(const Tree& tree, const File& file) {
  if (const File* last = tree.has_doubled_paths ? tree.find(file.path) : &file; last != &file) {
    if (last->member == file.member)
      return "the archive holds this name twice, and installers differ on which copy counts";
    if (last->digest != file.digest)
      return fmt::format("it installs to the same place as {}, which differs", last->member);
  }
  if (tree.folders.contains(file.path)) return "the name is both a file and a folder";
  const std::string_view scheme = data_scheme_of(file.member);
  if (scheme.empty()) return "";
  const std::string& dist_info = tree.wheel()->dist_info;
  const std::string_view folder = before(file.member, "/");
  if (!dist_info.empty() && folder.substr(0, folder.rfind('.')) != dist_info.substr(0, dist_info.rfind('.')))
    return fmt::format("{} is not named as {} is, so pip spreads it out and uv does not", folder, dist_info);
  if (scheme == "scripts" && std::ranges::count(file.member, '/') > 2)
    return "it is in a subfolder of scripts, which uv refuses";
  return "";
}

void check_ambiguity(const Subject& subject, Findings& out) {
  report_problems(subject.tree, Problem::Kind::ambiguous, out);
  if (subject.tree.kind != InputKind::wheel) return;
  for (const File& file : subject.tree.files) {
    std::string fault = name_fault(file.member);
    if (fault.empty() && !file.is_folder) fault = placement_fault(subject.tree, file);
    if (!fault.empty())
      out.push_back(
          {.member = file.member, .message = fault, .help = "correct the build, and write the wheel again"});
  }
}

}  // namespace

extern const Rule archive_ambiguous{
    .id = "archive-ambiguous",
    .summary = "installers would disagree on the content",
    .severity = "error",
    .explanation =
        "pip reads a zip's central directory, while uv streams its local records. Duplicate names, records "
        "that differ, stray bytes and unusual compression let them install different files, or make one of "
        "them refuse the wheel. Where the fault keeps a member from being read, the finding cannot be "
        "ignored.",
    .remedy = use_another_build,
    .impact = Impact::install,
    .check_input = check_ambiguity};

}  // namespace wheelaudit
