#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> names{"extension", "program", "library", "copy"};
  return names.at(static_cast<size_t>(role));
}

const File& Load::blame(const Object& object) const {
  const Object* blamed = &object;
  while (blamed->file->origin != File::Origin::input && blamed->parent >= 0) blamed = &at(blamed->parent);
  return blamed->file->origin == File::Origin::input ? *blamed->file : entry();
}

std::optional<bool> Load::succeeds() const {
  bool certain = true;
  for (const MissingLibrary& library : missing_libraries) {
    if (!library.uncertain) return false;
    certain = false;
  }
  for (const MissingSymbol& symbol : missing_symbols) {
    if (!symbol.lazy && !symbol.doubtful) return false;
    certain = certain && symbol.lazy;
  }
  for (const Object& object : added()) {
    for (const Refusal& refusal : object.refusals) {
      if (refusal.certain) return false;
      certain = false;
    }
  }
  if (!missing_versions.empty() || interpreter_found == Answer::no) return false;
  return certain && interpreter_found == Answer::yes ? std::optional(true) : std::nullopt;
}

}  // namespace wheelaudit
