// Which loads make a difference to others in the same process. Most make none: they find their libraries by
// themselves, and nothing else goes by those names.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

class OrderEffects {
 public:
  explicit OrderEffects(const Installation& installation) : installation_(installation) {}

  // Each takes note of something that Python may open. The load is one into a fresh process.
  void add(const Load& load, bool works);
  void add_opened_name(std::string_view name);

  bool has_contested_name() const { return has_contested_name_; }
  // Whether all the loads together claim more than there is.
  bool is_tls_short() const { return needs_tls_ && static_tls_ > static_tls_reserve; }
  bool is_sought(std::string_view name) const { return sought_.contains(name); }
  // Whether it depends on what came before it, or something later may depend on it.
  bool has_any(const Load& load) const;

 private:
  void seek(std::string_view name);

  const Installation& installation_;
  std::unordered_map<std::string_view, const File*> by_name_;  // null for one that is not found
  std::unordered_set<std::string_view> sought_;  // names and paths that a load would take from the process
  std::unordered_set<const Package*> lacking_symbols_;
  std::unordered_set<const File*> with_tls_;
  std::uint64_t static_tls_ = 0;
  bool needs_tls_ = false;
  bool has_contested_name_ = false;
  mutable std::unordered_map<const Load*, bool> known_;
};

}  // namespace wheelaudit::analysis
