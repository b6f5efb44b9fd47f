#include "wheelaudit/driver/siblings/sibling_trees.hpp"

namespace wheelaudit::driver {

std::shared_ptr<const Tree> SiblingTrees::of(const scan::Input& wheel) {
  constexpr size_t most_latest = 32;
  Slot& slot = [&]() -> Slot& {
    const std::scoped_lock lock(mutex_);
    return slots_[wheel.path];
  }();
  const std::scoped_lock reading(slot.reading);
  std::shared_ptr<const Tree> tree = slot.tree.lock();
  if (tree) return tree;
  slot.tree = tree = scan::scan_wheel(wheel, context_, File::Origin::sibling);

  const std::scoped_lock lock(mutex_);
  if (std::exchange(slot.was_read, true))
    read_twice_.push_back(tree);
  else
    latest_.push_back(tree);
  if (latest_.size() > most_latest) latest_.pop_front();
  return tree;
}

}  // namespace wheelaudit::driver
