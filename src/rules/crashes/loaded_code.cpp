#include "wheelaudit/rules/loaded_code.hpp"

#include "wheelaudit/cpu/spelling.hpp"
#include "wheelaudit/model/phrases.hpp"

namespace wheelaudit {

void cite_code(Finding& finding, const Slice& slice, const CodePlace& place, std::string_view remark) {
  const std::string instruction = spell_instruction(*instruction_set_of(slice.architecture_name()), place);
  const std::string function = place.function.empty()
                                   ? fmt::format("the function at {:#x}", place.function_address)
                                   : demangle(place.function);
  finding.evidence.push_back(
      fmt::format("`{}` at {:#x} in {}, {}", instruction, place.address, some_symbols({function}), remark));
  finding.details["instruction"] = instruction;
  finding.details["function"] = function;
  finding.details["address"] = static_cast<std::int64_t>(place.address);
}

void for_each_loaded_code(const Trial& trial,
                          const std::function<void(const Load&, const File&, const Slice&)>& visit) {
  std::unordered_set<const File*> seen;
  for (const Load& load : trial.graph.loads) {
    if (load.role == Role::copy || load.role == Role::program) continue;
    for (const LoadedObject& object : load.added())
      if (object.file->origin == File::Origin::input && seen.insert(object.file).second)
        if (const Slice* slice = trial.platform.slice_of(*object.file)) visit(load, *object.file, *slice);
  }
}

}  // namespace wheelaudit
