// What glibc's or musl's loader does with an entry point, beyond finding its libraries.
#pragma once

#include "wheelaudit/analysis/loader/load.hpp"
#include "wheelaudit/systems/linux/loader/refusal.hpp"

namespace wheelaudit::systems {

struct MissingVersion {
  int requester;
  const formats::VersionNeed* need;
  int provider;             // none if nothing loaded goes by the library's name
  std::string better_copy;  // one on the platform that has the version
};

struct MissingSymbol {
  enum class Cause : std::uint8_t { undefined, not_in_named_library, no_version_table };

  int requester;
  const formats::Import* import;
  Cause cause = Cause::undefined;
  bool lazy = false;      // fails only when it is called
  bool doubtful = false;  // a library of the interpreter might define it
};

struct LinuxLoad : analysis::Load {
  const std::vector<Refusal>& refusals_of(const analysis::LoadedObject& object) const {
    return refusals[static_cast<size_t>(&object - objects.data())];
  }
  // Fills in the answers that every system gives.
  void sum_up();

  std::vector<std::vector<Refusal>> refusals;  // for each object
  Answer interpreter_found = Answer::yes;
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;
  std::vector<int> static_tls_owners;

  bool has_bound_python = false;  // CPython's own symbols were looked up in a real interpreter
};

struct LinuxLoadGraph final : analysis::LoadGraph {
  std::vector<std::reference_wrapper<const LinuxLoad>> linux_loads;  // the same as `loads`
};

// Calls `visit` once for each object that the input is to answer for, with the first load that has it.
// Imports come before the other loads.
void for_each_loaded(const LinuxLoadGraph& graph,
                     const std::function<void(const LinuxLoad&, const analysis::LoadedObject&)>& visit);

}  // namespace wheelaudit::systems
