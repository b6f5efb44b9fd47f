
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<> no_record{"missing", "RECORD is missing"};
constexpr CauseType<> own_hash{"own-hash", "RECORD gives a hash for itself, which cannot be right"};
constexpr CauseType<> not_listed{"unlisted", "the file is not listed in RECORD"};
constexpr CauseType<> folder_listed{"folder", "RECORD lists a folder"};
constexpr CauseType<Text> listed_but_absent{"absent", "RECORD lists the file, but {}"};
constexpr CauseType<> no_hash_listed{"no-hash", "RECORD gives no hash for the file"};
constexpr CauseType<Subject> weak_hash{"weak-hash",
                                       "RECORD uses '{}', but the hash must be sha256 or stronger"};
constexpr CauseType<> hash_in_hex{
    "hex", "the hash in RECORD is right, but is encoded as hex, not as URL-safe base64"};
constexpr CauseType<> hash_misencoded{
    "encoding",
    "the hash in RECORD is right, but is wrongly encoded: it must be URL-safe base64 without padding"};

constexpr CauseType<> content_differs{"content", "the content differs from the hash in RECORD"};
constexpr CauseType<Text, Text> size_differs{.name = "size",
                                             .message = "RECORD gives a size of {}, but the file has {}",
                                             .headline = "the size differs from the one in RECORD"};

// Finds members by the names that RECORD gives them. RECORD mostly follows the archive's order, and then no
// index is built.
class MemberFinder {
 public:
  explicit MemberFinder(const Tree& tree) : files_(tree.files), in_order_(!tree.has_doubled_paths) {}

  const File* find(std::string_view name) {
    while (next_ < files_.size() && files_[next_].is_folder) ++next_;
    if (in_order_ && next_ < files_.size() && files_[next_].member == name) return &files_[next_++];
    if (by_name_.empty()) {
      by_name_.reserve(files_.size());
      for (const File& file : files_) by_name_[name_of(file)] = &file;
    }
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    next_ = place_of(*found->second) + 1;
    return found->second;
  }

  size_t place_of(const File& file) const { return static_cast<size_t>(&file - files_.data()); }

  std::string_view name_of(const File& file) {
    return mentions(file.member, "\\") ? slashed_.emplace_back(replace_all(file.member, "\\", "/"))
                                       : file.member;
  }

 private:
  std::span<const File> files_;
  bool in_order_;
  size_t next_ = 0;
  std::unordered_map<std::string_view, const File*> by_name_;
  std::deque<std::string> slashed_;
};

class RecordCheck {
 public:
  RecordCheck(const Tree& tree, Findings& out)
      : files_(tree.files),
        members_(tree),
        installed_(tree.kind == InputKind::environment),
        all_was_read_(tree.problems.empty()),
        out_(out) {}

  void run(const Package& package) {
    const std::string own = join_path(package.dist_info, "RECORD");
    if (!package.record) {
      if (!installed_ && !package.dist_info.empty() && members_.find(own) == nullptr)
        add_damage(package, own, no_record());
      return;
    }
    for (const Cause& fault : package.record->faults) add_damage(package, own, fault);
    std::vector<bool> is_listed(installed_ ? 0 : files_.size());
    // A member that RECORD names again and again has its first fault told.
    std::unordered_set<std::string_view> at_fault;
    for (const RecordRow& row : package.record->rows) {
      if (out_.size() > limits::findings) return;
      if (at_fault.contains(row.member)) continue;
      const size_t known = out_.size();
      const File* file = members_.find(row.member);
      if (file != nullptr && !installed_) is_listed[members_.place_of(*file)] = true;
      if (row.member != own)
        check_row(package, row, file);
      else if (!row.hash.empty() && !installed_)
        add(package, own, own_hash());
      if (out_.size() > known) at_fault.insert(row.member);
    }
    if (installed_) return;
    for (const File& file : files_) {
      if (out_.size() > limits::findings) return;
      if (is_listed[members_.place_of(file)] || file.is_folder) continue;
      const std::string_view name = members_.name_of(file);
      if (members_.find(name) == &file && name != own + ".jws" && name != own + ".p7s")
        add(package, file.member, not_listed());
    }
  }

 private:
  Finding& add(const Package& package, const std::string& member, Cause cause,
               Severity severity = Severity::error, std::string_view condition = "") {
    cause.remedy = installed_ ? fmt::format("{}reinstall {}", condition, package.name.project) : "";
    cause.help = installed_ ? cause.remedy
                            : "build the wheel again; a step that changes files must also rewrite RECORD";
    return out_.emplace_back(Finding{.cause = std::move(cause),
                                     .member = member,
                                     .severity = severity,
                                     .distribution = installed_ ? package.name.project : ""});
  }

  // A wheel whose CRCs are right is what was built, so its RECORD was stale then, and pip and uv install it.
  // An installed file has no such witness, unless it is a binary that is whole: sites patch those.
  Finding& add_difference(const Package& package, const std::string& member, Cause cause, const File* file) {
    if (!installed_) return add(package, member, std::move(cause));
    if (file == nullptr || !file->is_native() || !file->binary->fault.empty())
      return add_damage(package, member, std::move(cause));
    return add(package, member, std::move(cause), Severity::warning, "if it was not patched on purpose, ");
  }

  // Installers refuse it, or what was installed has been harmed. Any other fault breaks only the format.
  Finding& add_damage(const Package& package, const std::string& member, Cause cause) {
    Finding& finding = add(package, member, std::move(cause));
    finding.impact = Impact::install;
    return finding;
  }

  void check_row(const Package& package, const RecordRow& row, const File* file) {
    if (installed_ && (row.hash.empty() || package.is_managed())) return;
    if (row.member.ends_with('/'))
      add(package, row.member, folder_listed(), Severity::warning);
    else if (file == nullptr)
      add_difference(package, row.member,
                     listed_but_absent(!installed_     ? "the archive lacks it"
                                       : all_was_read_ ? "it is gone"
                                                       : "it is gone or cannot be read"),
                     nullptr);
    else if (!file->damaged)
      check_content(package, row, *file);
  }

  void check_content(const Package& package, const RecordRow& row, const File& file) {
    const std::string_view algorithm = before(row.hash, "=");
    const std::string_view stated =
        std::string_view(row.hash).substr(std::min(row.hash.size(), algorithm.size() + 1));
    const std::string actual = formats::to_base64(file.digest);
    if (row.hash.empty()) {
      if (!row.member.ends_with("/RECORD.jws") && !row.member.ends_with("/RECORD.p7s"))
        add(package, file.member, no_hash_listed());
    } else if (!formats::Digest::is_allowed(algorithm)) {
      add(package, file.member, weak_hash(algorithm));
    } else if (stated != actual && lower(stated) == formats::to_hex(file.digest)) {
      if (!installed_) add(package, file.member, hash_in_hex());
    } else if (stated != actual &&
               replace_all(replace_all(before(stated, "="), "+", "-"), "/", "_") == actual) {
      if (!installed_) add(package, file.member, hash_misencoded());
    } else if (stated != actual && file.package != &package) {
      return;  // `file-conflict` tells of it
    } else if (stated != actual) {
      add_difference(package, file.member, content_differs(), &file).details = {
          {"expected", std::string(stated)}, {"actual", actual}};
    } else if (!row.size.empty() && parse_number(row.size) != file.size) {
      add(package, file.member, size_differs(row.size, counted(file.size, "byte")));
    }
  }

  std::span<const File> files_;
  MemberFinder members_;
  bool installed_;
  bool all_was_read_;
  Findings& out_;
};

void check_records(const InputContext& input, Findings& out) {
  if (input.tree.packages.empty() || !input.tree.listed) return;
  RecordCheck check(input.tree, out);
  for (const auto& package : input.tree.packages) check.run(*package);
}

}  // namespace

extern const Rule record_mismatch{
    .id = "record-mismatch",
    .summary = "RECORD does not describe the files",
    .severity = "error; warning for a listed folder, or an installed binary that is whole",
    .explanation =
        "RECORD must list every file with its hash, in sha256 or stronger and in URL-safe base64 without "
        "padding. pip, uv and PyPI check none of it, but stricter installers do, and a mismatch shows that a "
        "file changed after RECORD was written. With a target, that is only a warning for a wheel, since its "
        "CRCs show that it is as it was built. In an environment, the installed files are checked.",
    .example = {"A library was stripped after the wheel was built, and the archive was zipped again.",
                "Strip it before the wheel is packed, or pack with `python -m wheel pack`, which writes a "
                "new RECORD."},
    .remedy = use_another_build,
    .impact = Impact::promise,
    .check_input = check_records};

}  // namespace wheelaudit::rules
