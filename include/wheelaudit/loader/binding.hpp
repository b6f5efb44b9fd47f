// Version checks and symbol lookup (glibc's elf/dl-version.c and elf/dl-lookup.c).
#pragma once

#include "wheelaudit/elf/facts.hpp"
#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

using LoadedNames = std::unordered_map<std::string, int>;

class Binder {
 public:
  explicit Binder(const Platform& platform) : platform_(platform) {}

  // Fills in the missing versions and symbols of a load whose libraries have been searched for.
  // Python's own symbols are taken on trust, unless `python_is_exact`.
  void bind(Load& load, const LoadedNames& names, bool python_is_exact);

 private:
  // Most imports are defined by a direct dependency, and a file has the same ones in most loads.
  struct Memo {
    std::vector<const File*> dependencies;
    bool with_python_symbols = false;
    std::vector<const Import*> unsettled;
  };

  std::vector<int> check_versions(Load& load, int requester, const LoadedNames& names) const;
  const Memo& memo_for(const Load& load, const Object& object, const std::vector<int>& providers,
                       bool with_python_symbols);
  void look_up(Load& load, int requester, const Import& import, const std::vector<int>& providers) const;

  const Platform& platform_;
  std::unordered_map<const File*, Memo> memos_;
};

}  // namespace wheelaudit
