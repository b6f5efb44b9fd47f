#include "wheelaudit/analysis/loader/load_store.hpp"

namespace wheelaudit::analysis {

LoadStore::LoadStore(const Installation& installation) {
  const auto allow_for = [&](const Tree& tree) {
    for (const File* file : tree.binaries) most_lookups_ += file->size / limits::bytes_for_a_lookup;
  };
  allow_for(installation.tree());
  for (const auto& sibling : installation.siblings()) allow_for(*sibling);
}

std::string_view LoadStore::keep_path(const File& file, const std::string& opened_as) {
  return opened_as == file.path ? file.path : *paths_.insert(opened_as).first;
}

std::span<const Dependency> LoadStore::keep_dependencies(const File& file,
                                                         const std::vector<Dependency>& dependencies) {
  std::span<const Dependency>& latest = latest_dependencies_[&file];
  if (!std::ranges::equal(latest, dependencies)) latest = dependencies_.emplace_back(dependencies);
  return latest;
}

std::span<const Attempt> LoadStore::keep_trail(std::vector<Attempt> trail) {
  if (trails_.empty() || trails_.back() != trail) trails_.push_back(std::move(trail));
  return trails_.back();
}

void LoadStore::count_symbol_lookups(std::uint64_t count) {
  symbol_lookups_ += count;
  if (symbol_lookups_ / limits::symbols_in_a_lookup > most_lookups_)
    throw LimitExceeded(fmt::format(
        "loading its binaries takes more than {} lookups of libraries, which is the limit for their size",
        most_lookups_));
}

}  // namespace wheelaudit::analysis
