#include "wheelaudit/analysis/imports/breakage.hpp"

namespace wheelaudit::analysis {

// A package that fails takes its modules with it, so they need no mention.
void Breakage::add_broken(const std::string& name) {
  const auto is_inside = [](const std::string& module, const std::string& package) {
    return module.starts_with(package) && (module.size() == package.size() || module[package.size()] == '.');
  };
  if (breaks.size() >= limits::broken_names ||
      std::ranges::any_of(breaks, [&](const std::string& known) { return is_inside(name, known); }))
    return;
  std::erase_if(breaks, [&](const std::string& known) { return is_inside(known, name); });
  breaks.push_back(name);
}

bool Breakage::merge(const Breakage& other) {
  const auto rank = [](const Breakage& breakage) {
    return std::tuple(breakage.impact == Impact::optional, breakage.is_inferred, breakage.reach,
                      breakage.impact, breakage.chain.empty(), breakage.chain.size(),
                      -static_cast<std::ptrdiff_t>(breakage.centrality));
  };
  const bool is_worse = rank(other) < rank(*this);
  std::set<std::string> all_stops = std::move(stops);
  all_stops.insert(other.stops.begin(), other.stops.end());
  const Breakage former = is_worse ? std::exchange(*this, other) : Breakage();
  const Breakage& lesser = is_worse ? former : other;
  stops = std::move(all_stops);
  // A function that fails when it is called does not stop the import of its module.
  const bool is_alike =
      (lesser.impact == Impact::use) == (impact == Impact::use) && (is_inferred || !lesser.is_inferred);
  if (is_alike)
    for (const std::string& name : lesser.breaks) add_broken(name);
  return is_worse;
}

void merge_into(std::optional<Breakage>& known, const Breakage& more) {
  if (known)
    known->merge(more);
  else
    known = more;
}

void Breakage::apply_to(Finding& finding, const Strings& onward) const {
  finding.impact = impact;
  finding.breaks = breaks;
  finding.stops = stops;
  finding.chain = chain;
  if (!chain.empty()) append(finding.chain, onward);
  finding.flags.inferred = is_inferred;
}

}  // namespace wheelaudit::analysis
