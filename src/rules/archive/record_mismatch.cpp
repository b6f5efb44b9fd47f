#include <deque>

#include "wheelaudit/archive/digest.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

namespace {

class RecordCheck {
 public:
  RecordCheck(const Tree& tree, Findings& out) : installed_(tree.kind == InputKind::environment), out_(out) {
    for (const File& file : tree.files)
      by_member_[mentions(file.member, "\\") ? slashed_.emplace_back(replace_all(file.member, "\\", "/"))
                                             : file.member] = &file;
  }

  void run(const Package& package) {
    const std::string own = join_path(package.dist_info, "RECORD");
    if (!package.record) {
      if (!installed_ && !package.dist_info.empty() && !by_member_.contains(own))
        add(package, own, "RECORD is missing");
      return;
    }
    for (const std::string& fault : package.record->faults) add(package, own, fault);
    std::unordered_set<std::string_view> listed_names;
    for (const RecordRow& row : package.record->rows) {
      listed_names.insert(row.member);
      if (row.member != own)
        check_row(package, row);
      else if (!row.hash.empty() && !installed_)
        add(package, own, "RECORD gives a hash for itself, which cannot be right");
    }
    if (installed_) return;
    for (const auto& [name, file] : by_member_)
      if (!file->is_folder && !listed_names.contains(name) && name != own + ".jws" && name != own + ".p7s")
        add(package, file->member, "the file is not listed in RECORD");
  }

 private:
  Finding& add(const Package& package, const std::string& member, std::string message,
               Severity severity = Severity::error) {
    return out_.emplace_back(Finding{
        .severity = severity,
        .member = member,
        .message = std::move(message),
        .help = installed_ ? "reinstall " + package.name.project
                           : "build the wheel again; a step that changes files must also rewrite RECORD",
        .distribution = installed_ ? package.name.project : ""});
  }

  void check_row(const Package& package, const RecordRow& row) {
    const auto found = by_member_.find(row.member);
    // conda rewrites paths inside the files that it installs, and keeps its own list.
    if (installed_ && (row.hash.empty() || package.installer == "conda")) return;
    if (row.member.ends_with('/'))
      add(package, row.member, "RECORD lists a folder", Severity::warning);
    else if (found == by_member_.end())
      add(package, row.member,
          installed_ ? "RECORD lists the file, but it is gone"
                     : "RECORD lists the file, but the archive lacks it");
    else if (!found->second->damaged)
      check_content(package, row, *found->second);
  }

  void check_content(const Package& package, const RecordRow& row, const File& file) {
    const std::string_view algorithm = before(row.hash, "=");
    const std::string_view stated =
        std::string_view(row.hash).substr(std::min(row.hash.size(), algorithm.size() + 1));
    const std::string actual = to_base64(file.digest);
    if (row.hash.empty()) {
      if (!row.member.ends_with("/RECORD.jws") && !row.member.ends_with("/RECORD.p7s"))
        add(package, file.member, "RECORD gives no hash for the file");
    } else if (!Digest::is_allowed(algorithm)) {
      add(package, file.member,
          fmt::format("RECORD uses '{}', but the hash must be sha256 or stronger", algorithm));
    } else if (lower(stated) == to_hex(file.digest)) {
      if (!installed_)
        add(package, file.member,
            "the hash in RECORD is right, but is encoded as hex, not as URL-safe base64");
    } else if (stated != actual &&
               replace_all(replace_all(before(stated, "="), "+", "-"), "/", "_") == actual) {
      if (!installed_)
        add(package, file.member,
            "the hash in RECORD is right, but is wrongly encoded: it must be URL-safe base64 without "
            "padding");
    } else if (stated != actual && file.package != &package) {
      add(package, file.member,
          fmt::format("{} has installed another file under this name", file.package->name.project),
          Severity::warning);
    } else if (stated != actual) {
      add(package, file.member, "the content differs from the hash in RECORD").details = {
          {"expected", std::string(stated)}, {"actual", actual}};
    } else if (!row.size.empty() && parse_number(row.size) != file.size) {
      Finding& finding = add(package, file.member,
                             fmt::format("RECORD gives a size of {}, but the file has {}", row.size,
                                         counted(file.size, "byte")));
      finding.headline = "the size differs from the one in RECORD";
    }
  }

  bool installed_;
  Findings& out_;
  std::unordered_map<std::string_view, const File*> by_member_;
  std::deque<std::string> slashed_;
};

void check_records(const Subject& subject, Findings& out) {
  if (subject.tree.packages.empty() || !subject.tree.listed) return;
  RecordCheck check(subject.tree, out);
  for (const auto& package : subject.tree.packages) check.run(*package);
}

}  // namespace

extern const Rule record_mismatch{
    .id = "record-mismatch",
    .summary = "RECORD does not describe the files",
    .severity = "error",
    .explanation =
        "RECORD must list every file with its hash, in sha256 or stronger and in URL-safe base64 without "
        "padding. pip, uv and PyPI check none of it, but stricter installers do, and a mismatch shows that a "
        "file changed after the build. In an environment, the installed files are checked.",
    .check_input = check_records};

}  // namespace wheelaudit
