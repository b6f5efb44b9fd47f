#pragma once

#include "wheelaudit/base/io/temporary.hpp"
#include "wheelaudit/scan/content.hpp"

namespace wheelaudit::repair {

// A wheel that is being rewritten. Its tree shows the new content, so it can be audited before it is written.
class Draft {
 public:
  // Makes its temporary files in `folder`, where the result will go.
  Draft(std::string path, const std::string& folder, scan::ScanContext& context);

  const std::string& path() const { return path_; }
  const Tree& tree() const { return *tree_; }
  const Package& package() const { return *tree_->wheel(); }
  const TemporaryFolder& workspace() const { return workspace_; }

  // These return a temporary file that will be the member's content. Call refresh() after changing it.
  std::string check_out(const std::string& member);
  std::string add(const std::string& member, std::uint32_t mode);
  void add_text(const std::string& member, std::string_view text, std::uint32_t mode = 0644);
  // Reads the changed members into the tree.
  void refresh();

  void set_platforms(const Strings& platforms);
  // Writes the wheel, with a new WHEEL and RECORD, into the workspace and returns its file name.
  std::string write(int compression_level);

 private:
  struct Replacement {
    std::string file;
    std::optional<std::uint32_t> mode;  // the old member's if there is none
  };

  std::string path_;
  scan::ScanContext& context_;
  std::unique_ptr<Tree> tree_;
  TemporaryFolder workspace_;
  InputFile input_;
  std::vector<formats::ZipEntry> entries_;
  std::unordered_map<std::string, size_t> places_;  // of members, among the files and the entries alike
  std::map<std::string, Replacement> replacements_;
  std::set<std::string> stale_;
};

}  // namespace wheelaudit::repair
