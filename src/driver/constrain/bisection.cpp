#include "driver/constrain/bisection.hpp"

#include <numeric>

#include "wheelaudit/base/limits.hpp"

namespace wheelaudit::driver {

namespace {

class Bisection {
 public:
  Bisection(size_t count, const std::function<FaultNames(size_t)>& faults_of)
      : count_(count), faults_of_(faults_of) {}

  bool is_spent() const { return tried_.size() >= limits::releases_tried; }

  const FaultNames& faults_at(size_t release) {
    const auto [known, is_new] = tried_.try_emplace(release);
    return is_new ? known->second = faults_of_(release) : known->second;
  }

  bool has_any(size_t release, const FaultNames& faults) {
    return std::ranges::any_of(faults_at(release),
                               [&](const std::string& each) { return faults.contains(each); });
  }

  // The first release from `first` on that has none of the faults, or `count`.
  size_t first_without(const FaultNames& faults, size_t first) {
    const size_t start = first;
    size_t beyond = count_;
    for (size_t step = 1; first < count_ && beyond == count_ && !is_spent(); step *= 2) {
      const size_t release = std::min(first + step, count_) - 1;
      if (has_any(release, faults))
        first = release + 1;
      else
        beyond = release;
    }
    if (beyond == count_) std::tie(first, beyond) = search_gaps(faults, start);
    while (first < beyond && !is_spent()) {
      const size_t middle = first + (beyond - first) / 2;
      if (has_any(middle, faults))
        first = middle + 1;
      else
        beyond = middle;
    }
    return beyond;
  }

 private:
  // A long step may pass over all the good releases, to those from before a name was added. This halves the
  // widest run of untried ones, until one is good. It gives that one, and the start of the run before it.
  std::pair<size_t, size_t> search_gaps(const FaultNames& faults, size_t start) {
    while (tried_.size() < limits::releases_tried / 2) {
      std::pair<size_t, size_t> widest;
      size_t first = start;
      for (auto next = tried_.lower_bound(start); next != tried_.end(); first = next++->first + 1)
        if (next->first - first > widest.second - widest.first) widest = {first, next->first};
      if (widest.first == widest.second) break;
      if (const size_t middle = std::midpoint(widest.first, widest.second); !has_any(middle, faults))
        return {widest.first, middle};
    }
    return {count_, count_};
  }

  size_t count_;
  const std::function<FaultNames(size_t)>& faults_of_;
  std::map<size_t, FaultNames> tried_;
};

}  // namespace

std::optional<size_t> find_sound_release(size_t count, size_t installed, const FaultNames& known,
                                         const std::function<FaultNames(size_t)>& faults_of) {
  Bisection search(count, faults_of);
  size_t release =
      count > 0 && installed > 0 && !search.has_any(0, known) ? 0 : search.first_without(known, installed);
  while (release < count && !search.faults_at(release).empty())
    release = search.first_without(search.faults_at(release), release + 1);
  return release < count ? std::optional(release) : std::nullopt;
}

}  // namespace wheelaudit::driver
