// The tab-separated tables of policies/. Lines that start with `#` are comments, and the first other
// line names the columns.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

using Row = std::vector<std::string_view>;

// The rows of a table, without its header. A cell that holds only `-` comes back empty.
std::vector<Row> read_table(std::string_view name);

// A table sorted by its first column, searched where it lies so that start-up parses nothing.
class SortedTable {
 public:
  explicit SortedTable(std::string_view name);
  const Row& columns() const { return columns_; }
  // Empty if no row has the key.
  Row find(std::string_view key) const;

 private:
  Row columns_;
  std::string_view body_;
};

// The content of a data file that the build compiled in, by its base name.
std::string_view embedded(std::string_view name);

}  // namespace wheelaudit::inline base
