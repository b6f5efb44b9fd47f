// The memory and the work of one loader. Each entry point is loaded alone, so many modules over the same
// libraries give many loads that are nearly alike. What they have in common is kept once, and the work that
// they take together is bounded.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

class LoadStore {
 public:
  explicit LoadStore(const Installation& installation);

  // What these give lives as long as the store.
  template <class SystemLoad>
  SystemLoad& keep_load(SystemLoad load) {
    const auto kept = std::make_shared<SystemLoad>(std::move(load));
    loads_.push_back(kept);
    return *kept;
  }
  std::string_view keep_path(const File& file, const std::string& opened_as);
  std::span<const Dependency> keep_dependencies(const File& file,
                                                const std::vector<Dependency>& dependencies);
  std::span<const Attempt> keep_trail(std::vector<Attempt> trail);

  // A lookup is a library that is asked for, or a place that is tried. Both throw LimitExceeded.
  void count_lookups(std::uint64_t count) { count_symbol_lookups(count * limits::symbols_in_a_lookup); }
  void count_symbol_lookups(std::uint64_t count);

 private:
  std::uint64_t most_lookups_ = limits::lookups;
  std::uint64_t symbol_lookups_ = 0;
  std::vector<std::shared_ptr<const Load>> loads_;
  std::unordered_set<std::string> paths_;
  std::deque<std::vector<Dependency>> dependencies_;
  std::unordered_map<const File*, std::span<const Dependency>> latest_dependencies_;
  std::deque<std::vector<Attempt>> trails_;
};

}  // namespace wheelaudit::analysis
