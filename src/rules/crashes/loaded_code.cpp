#include "rules/crashes/loaded_code.hpp"

#include "wheelaudit/formats/cpu/spelling.hpp"

namespace wheelaudit::rules {

void cite_code(Finding& finding, const Slice& slice, const CodePlace& place, std::string_view remark) {
  const std::string instruction =
      formats::spell_instruction(*formats::instruction_set_of(slice.architecture_name()), place);
  const std::string function = place.function.empty()
                                   ? fmt::format("the function at {:#x}", place.function_address)
                                   : demangle(place.function);
  finding.evidence.push_back(
      fmt::format("`{}` at {:#x} in {}, {}", instruction, place.address, some_symbols({function}), remark));
  finding.details["instruction"] = instruction;
  finding.details["function"] = function;
  finding.details["address"] = static_cast<std::int64_t>(place.address);
}

void for_each_loaded_code(
    const PlatformContext& context,
    const std::function<void(const analysis::Load&, const File&, const Slice&)>& visit) {
  std::unordered_set<const File*> seen;
  for (const analysis::Load& load : context.graph.loads) {
    if (load.role == analysis::Role::copy || load.role == analysis::Role::program) continue;
    for (const analysis::LoadedObject& object : load.added())
      if (object.file->origin == File::Origin::input && seen.insert(object.file).second)
        if (const Slice* slice = context.platform.slice_of(*object.file)) visit(load, *object.file, *slice);
  }
}

}  // namespace wheelaudit::rules
