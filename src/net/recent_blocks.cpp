#include "wheelaudit/net/recent_blocks.hpp"

namespace wheelaudit::net {

RecentBlocks::Block RecentBlocks::find(Place place) {
  const std::scoped_lock lock(mutex_);
  const auto found = by_place_.find(place);
  if (found == by_place_.end()) return nullptr;
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->second;
}

void RecentBlocks::add(Place place, Block block) {
  const std::scoped_lock lock(mutex_);
  if (by_place_.contains(place)) return;
  by_place_[place] = newest_first_.emplace(newest_first_.begin(), place, std::move(block));
  if (newest_first_.size() <= most) return;
  by_place_.erase(newest_first_.back().first);
  newest_first_.pop_back();
}

}  // namespace wheelaudit::net
