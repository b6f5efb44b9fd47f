// What the readers of lock files share.
#pragma once

#include "wheelaudit/base/toml.hpp"
#include "wheelaudit/install/index/lock_file.hpp"

namespace wheelaudit::install {

// One table of a lock file. An absent key gives an empty value, and one of another type throws Failure.
class LockTable {
 public:
  LockTable(const toml::table& table, const Document& document) : table_(&table), document_(&document) {}

  bool has(std::string_view key) const { return table_->contains(key); }
  std::string text(std::string_view key) const;
  bool is_true(std::string_view key) const;
  bool is_text(std::string_view key) const { return has(key) && table_->get(key)->is_string(); }
  std::string required_text(std::string_view key) const;
  Strings texts(std::string_view key) const;
  // In normal form.
  Strings names(std::string_view key) const;
  // Each is checked to be a marker.
  std::string marker(std::string_view key, const packaging::MarkerSets& sets) const;
  Strings markers(std::string_view key, const packaging::MarkerSets& sets) const;
  LockTable table(std::string_view key) const;
  std::vector<LockTable> tables(std::string_view key) const;
  std::vector<std::vector<LockTable>> lists_of_tables(std::string_view key) const;
  Strings keys() const;

  // The file at a location that this table gives, which must have its hashes and size.
  OfferedFile offer(const std::string& reference, Fetcher::Form form, const std::string& file_name,
                    const std::vector<std::pair<std::string, std::string>>& hashes, Fetcher& fetcher) const;
  // Installers refuse a package whose files are named for another release.
  void require_own_files(const Pin& pin, Installer installer) const;
  Failure fault(std::string_view message) const;

 private:
  void require_marker(const std::string& marker, const packaging::MarkerSets& sets) const;
  std::vector<LockTable> tables_in(const toml::array* items, std::string_view key) const;
  Failure wrong_type(std::string_view key, std::string_view wanted) const;

  const toml::table* table_;
  const Document* document_;
};

// Takes the wheels or the sdist off the pin, where the installer's settings rule them out.
void keep_formats(Pin& pin, bool takes_wheels, bool takes_sdist, std::string_view settings);

// The names in normal form. Throws Failure for one that the lock file does not have.
Strings known_choices(const Strings& asked, const Strings& known, std::string_view what,
                      const Document& document);

}  // namespace wheelaudit::install
