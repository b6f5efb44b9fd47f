#include "rules/archive/problems.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/layout.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto write_again = "correct the build, and write the wheel again";
constexpr CauseType<> name_not_utf8{"not-utf8", "the name is not UTF-8, which uv and PyPI refuse",
                                    write_again};
constexpr CauseType<> control_in_name{"control-character",
                                      "the name has a control character, which uv refuses", write_again};
constexpr CauseType<> name_twice{
    "name-twice", "the archive holds this name twice, and installers differ on which copy counts",
    write_again};
constexpr CauseType<Subject> same_place{"same-place", "it installs to the same place as {}, which differs",
                                        write_again};
constexpr CauseType<> file_and_folder{"file-and-folder", "the name is both a file and a folder", write_again};
constexpr CauseType<Text, Text> misnamed_data{
    "misnamed-data",
    "{} is not named like {}, so pip moves its files to their install folders and uv does not", write_again};
constexpr CauseType<> nested_script{"nested-script", "it is in a subfolder of scripts, which uv refuses",
                                    write_again};

std::optional<Cause> name_fault(std::string_view name) {
  if (is_printable_ascii(name)) return {};
  while (!name.empty()) {
    const int code = take_code_point(name);
    if (code < 0) return name_not_utf8();
    if (is_invisible(code)) return control_in_name();
  }
  return {};
}

std::optional<Cause> placement_fault(const Tree& tree, const File& file) {
  if (const File* last = tree.has_doubled_paths ? tree.find(file.path) : &file; last != &file) {
    if (last->member == file.member) return name_twice();
    if (last->digest != file.digest) return same_place(last->member);
  }
  if (tree.folders.contains(file.path)) return file_and_folder();
  const std::string_view scheme = packaging::data_scheme_of(file.member);
  if (scheme.empty()) return {};
  const std::string& dist_info = tree.wheel()->dist_info;
  const std::string_view folder = before(file.member, "/");
  if (!dist_info.empty() && folder.substr(0, folder.rfind('.')) != dist_info.substr(0, dist_info.rfind('.')))
    return misnamed_data(folder, dist_info);
  if (scheme == "scripts" && std::ranges::count(file.member, '/') > 2) return nested_script();
  return {};
}

void check_ambiguity(const InputContext& input, Findings& out) {
  report_problems(input.tree, Problem::Kind::ambiguous, out);
  if (input.tree.kind != InputKind::wheel) return;
  for (const File& file : input.tree.files) {
    std::optional<Cause> fault = name_fault(file.member);
    if (!fault && !file.is_folder) fault = placement_fault(input.tree, file);
    if (fault) out.push_back({std::move(*fault), file.member});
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
    .example = {"A script appended a second `demo/__init__.py` to a finished wheel.",
                "Change the source, and build the wheel again."},
    .remedy = use_another_build,
    .impact = Impact::install,
    .check_input = check_ambiguity};

}  // namespace wheelaudit::rules
