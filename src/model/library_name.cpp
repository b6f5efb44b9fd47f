
#include "wheelaudit/model/library_name.hpp"

namespace wheelaudit::inline model {

namespace {

size_t repair_hash_at(std::string_view name) {
  for (size_t dash = name.find('-'); dash != std::string_view::npos; dash = name.find('-', dash + 1)) {
    const std::string_view word = before(name.substr(dash + 1), "-.");
    if (is_repair_hash(word)) return dash;
  }
  return std::string_view::npos;
}

}  // namespace

bool is_library_name(std::string_view name) {
  return is_shared_object_name(name) || name.ends_with(".dylib") || lower(file_extension(name)) == "dll";
}

std::string link_name_of(std::string_view file_name) {
  return lower(file_extension(file_name)) == "dll" ? lower(file_name) : std::string(file_name);
}

bool is_searched_for(std::string_view needed) { return needed.starts_with('@') || !mentions(needed, "/"); }

std::string_view library_stem(std::string_view name) {
  return name.substr(0, std::min(name.find(".so"), repair_hash_at(name)));
}

bool is_repair_hash(std::string_view word) {
  // delvewheel's are longer than auditwheel's.
  return (word.size() == 8 || word.size() == 32) &&
         word.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

bool has_repair_hash(std::string_view name) { return repair_hash_at(name) != std::string_view::npos; }

}  // namespace wheelaudit::inline model
