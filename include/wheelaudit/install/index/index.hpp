// The files of a project, from all the places where pip would look. As for pip, no index goes before another.
#pragma once

#include "wheelaudit/install/index/page.hpp"
#include "wheelaudit/install/offered_file.hpp"
#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit::install {

struct NoSuchProject : Failure {
  using Failure::Failure;
};

// Threads may share it.
class Index {
 public:
  // Reads the pages of --find-links. Throws Failure, also if there is no index to ask.
  Index(Fetcher& fetcher, IndexSettings settings, scan::PassedOver passed_over);

  // Those that the settings allow and whose version meets the specifier, yanked ones too. Of two that are
  // alike, the one that pip takes comes first. Throws Failure, or NoSuchProject if no place has it.
  std::vector<OfferedFile> files_of(const std::string& project, const std::string& specifier) const;
  const IndexSettings& settings() const { return settings_; }

 private:
  struct Listed {
    Document document;  // without its text
    Page page;
  };

  Listed read_page(const Location& location, const WantsFile& wants) const;
  void add_found_page(const Location& location);
  bool is_allowed(const Page::Link& link, const Document& page, const std::string& project,
                  const std::string& version) const;
  void add_found_links(const std::string& reference);
  OfferedFile offer(const Page::Link& link, const Document& page) const;

  Fetcher& fetcher_;
  IndexSettings settings_;
  scan::PassedOver passed_over_;
  std::vector<Location> indexes_;
  Listed found_files_;
  std::deque<Listed> found_pages_;
  std::multimap<std::string, std::pair<const Page::Link*, const Document*>> found_by_project_;
};

// A file that is named directly, and not by a page. Its version is in its name.
OfferedFile offer_of(scan::Input input);

}  // namespace wheelaudit::install
