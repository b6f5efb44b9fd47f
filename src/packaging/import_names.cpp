#include "wheelaudit/packaging/import_names.hpp"

#include "wheelaudit/base/table.hpp"

namespace wheelaudit::packaging {

namespace {

Row row_of_module(std::string_view module) {
  static const SortedTable table("import-names.tsv");
  return table.find(module);
}

std::string letters_of(std::string_view name) { return join(split_any(lower(name), "-_."), ""); }

}  // namespace

Likeness likeness(std::string_view module, const std::string& project) {
  constexpr size_t shortest_part = 3;
  const std::string whole = letters_of(project);
  const std::string last = letters_of(module.substr(module.rfind('.') + 1));
  const Row known = row_of_module(module);
  if (last == whole || letters_of(module) == whole ||
      (!known.empty() && contains(split(known[1], ' '), project)))
    return Likeness::same;
  if (std::min(last.size(), whole.size()) < shortest_part) return Likeness::none;
  if (mentions(whole, last) || last.starts_with(whole)) return Likeness::part;
  size_t matched = 0;
  for (const char letter : whole)
    if (matched < last.size() && letter == last[matched]) ++matched;
  return matched == last.size() && last[0] == whole[0] ? Likeness::shortened : Likeness::none;
}

std::string requirement_for_module(std::string_view module) {
  const Row known = row_of_module(module);
  return std::string(known.empty() ? "" : known[2].empty() ? before(known[1], " ") : known[2]);
}

}  // namespace wheelaudit::packaging
