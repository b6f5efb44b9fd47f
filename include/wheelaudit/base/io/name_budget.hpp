#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// Any number of a table's entries may point at one long name, so the table's size does not bound the copies.
class NameBudget {
 public:
  std::string take(std::string name) {
    bytes_ += name.size();
    if (++count_ > limits::link_symbols || bytes_ > limits::link_names)
      throw LimitExceeded(fmt::format("it has more than {} symbols, or more than {} in their names",
                                      limits::link_symbols, human_size(limits::link_names)));
    return name;
  }

 private:
  std::uint64_t count_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace wheelaudit::inline base
