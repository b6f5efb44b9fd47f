#include "wheelaudit/systems/linux/loader/load.hpp"

namespace wheelaudit::systems {

void LinuxLoad::sum_up() {
  bool is_certain = interpreter_found == Answer::yes && missing_libraries.empty();
  is_refused = !missing_versions.empty() || interpreter_found == Answer::no;
  bool fails = contains(missing_libraries, false, &analysis::MissingLibrary::uncertain);
  for (const MissingSymbol& symbol : missing_symbols) {
    lacks_symbols = lacks_symbols || !symbol.lazy;
    fails = fails || (!symbol.lazy && !symbol.doubtful);
  }
  for (const analysis::LoadedObject& object : added()) {
    for (const Refusal& refusal : refusals_of(object)) {
      is_refused = is_refused || refusal.certain;
      is_certain = false;
    }
  }
  if (fails || is_refused)
    succeeds = false;
  else if (is_certain && !lacks_symbols)
    succeeds = true;
}

void for_each_loaded(const LinuxLoadGraph& graph,
                     const std::function<void(const LinuxLoad&, const analysis::LoadedObject&)>& visit) {
  analysis::for_each_own_binary(graph, [&](const analysis::Load& load, const analysis::LoadedObject& object) {
    if (formats::is_native_elf(*object.file)) visit(static_cast<const LinuxLoad&>(load), object);
  });
}

}  // namespace wheelaudit::systems
