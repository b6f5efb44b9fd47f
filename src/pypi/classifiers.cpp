#include "pypi/values.hpp"
#include "wheelaudit/base/table.hpp"

namespace wheelaudit::pypi {

std::string classifier_fault(std::string_view classifier) {
  static const SortedTable table("classifiers.tsv");
  const Row row = table.find(classifier);
  if (row.empty() && classifier.starts_with("Private ::")) return "it is there to stop an upload";
  if (row.empty()) return fmt::format("it is not in PyPI's list as of {}", table.columns()[3]);
  if (row[1] == "current") return "";
  return row[2].empty() ? "it is deprecated" : fmt::format("it is deprecated in favour of {}", row[2]);
}

std::string nearest_classifiers(std::string_view classifier) {
  Strings current;
  for (const Row& row : read_table("classifiers.tsv"))
    if (row[1] == "current") current.emplace_back(row[0]);
  const std::string hint = did_you_mean(classifier, current);
  return hint.empty() ? "" : hint.substr(hint.find(' ') + 1);
}

}  // namespace wheelaudit::pypi
