#include "wheelaudit/driver/cache/sightings.hpp"

namespace wheelaudit::driver {

Sightings::Sightings(Store& store, std::vector<const analysis::FileSystem*> disks)
    : store_(store), disks_(std::move(disks)), recorded_(disks_.size()) {}

std::optional<std::string> Sightings::record() {
  const std::scoped_lock lock(mutex_);
  Strings link{last_};
  bool has_news = false;
  for (size_t disk = 0; disk < disks_.size(); ++disk) {
    Strings paths_and_fingerprints;
    for (const analysis::FileSystem::Sighting& sighting : disks_[disk]->sightings_from(recorded_[disk])) {
      is_settled_ = is_settled_ && sighting.fingerprint.is_settled;
      append(paths_and_fingerprints, {sighting.path, sighting.fingerprint.text});
      ++recorded_[disk];
      has_news = true;
    }
    link.push_back(packed(paths_and_fingerprints));
  }
  if (!is_settled_) return std::nullopt;
  if (has_news) store_.keep(last_ = key_from(link), link);
  return last_;
}

bool Sightings::still_hold(const std::string& link) {
  const std::scoped_lock lock(mutex_);
  const auto holds = [&](const Strings& content) {
    for (size_t disk = 0; disk < disks_.size(); ++disk) {
      const Strings seen = unpacked(content.at(disk + 1));
      for (size_t i = 0; i + 1 < seen.size(); i += 2)
        if (disks_[disk]->fingerprint_at(seen[i]).text != seen[i + 1]) return false;
    }
    return true;
  };
  Strings passed;
  std::string next = link;
  while (!checked_.contains(next)) {
    const std::optional<Strings> content = store_.find(next);
    if (content && holds(*content))
      passed.push_back(std::exchange(next, content->at(0)));
    else
      checked_[next] = false;
  }
  for (const std::string& each : passed) checked_[each] = checked_.at(next);
  return checked_.at(next);
}

}  // namespace wheelaudit::driver
