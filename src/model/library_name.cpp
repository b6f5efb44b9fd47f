
#include "wheelaudit/model/library_name.hpp"

#include "wheelaudit/model/text.hpp"

namespace wheelaudit {

namespace {

size_t repair_hash_at(std::string_view name) {
  for (size_t dash = name.find('-'); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
    const std::string_view word = before(name.substr(dash + 1), "-.");
    if (is_repair_hash(word)) return dash;
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view library_stem(std::string_view name) {
  return name.substr(0, std::min(name.find(".so"), repair_hash_at(name)));
}

bool is_repair_hash(std::string_view word) { return word.size() == 8 && parse_number(word, 16); }

bool has_repair_hash(std::string_view name) { return repair_hash_at(name) != std::string_view::npos; }

}  // namespace wheelaudit
