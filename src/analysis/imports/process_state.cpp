#include "wheelaudit/analysis/imports/process_state.hpp"

namespace wheelaudit::analysis {

void Region::take_in(Region& module) {
  if (!module.has_openings_) return;
  has_openings_ = true;
  imported_.push_back(&module);
  for (std::vector<Region*> left{&module}; !left.empty();) {
    Region* next = left.back();
    left.pop_back();
    if (next->is_open()) continue;
    next->condition_ = condition_;
    append(left, next->imported_);
  }
}

}  // namespace wheelaudit::analysis
