
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit {

Strings Binary::cpus() const {
  Strings names;
  names.reserve(slices.size());
  for (const auto& slice : slices) names.push_back(slice->architecture_name());
  return names;
}

}  // namespace wheelaudit
