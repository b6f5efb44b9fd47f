#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

std::string_view name_of(Role role) {
  constexpr std::array<std::string_view, 4> names{"extension", "program", "library", "copy"};
  return names.at(static_cast<size_t>(role));
}

const File& Load::blame(const LoadedObject& object) const {
  const LoadedObject* blamed = &object;
  while (blamed->file->origin != File::Origin::input && blamed->parent >= 0) blamed = &at(blamed->parent);
  return blamed->file->origin == File::Origin::input ? *blamed->file : entry();
}

}  // namespace wheelaudit
