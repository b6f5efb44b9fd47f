// Fuzzes the readers of Mach-O, PE and WebAssembly. FUZZ_TARGET names the one to run.
#include <map>

#include "targets.hpp"
#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/macho/reader.hpp"
#include "wheelaudit/formats/pe/code.hpp"
#include "wheelaudit/formats/pe/reader.hpp"
#include "wheelaudit/formats/wasm/reader.hpp"

namespace wheelaudit {
namespace {

Slices fuzz_mach_o(Source& file) {
  // It passes for a large file, which is hashed as it goes by.
  formats::EarlyPageHashes(limits::member_head + 1).feed(file.in_memory());
  formats::MachOReader reader(file.size());
  const size_t half = file.size() / 2;
  reader.feed(file.in_memory().first(half));
  reader.feed(file.in_memory().subspan(half));
  return reader.finish(file);
}

Slices fuzz_pe(Source& file) {
  formats::PeCodeScanner code(file.size());
  code.feed(file.in_memory());
  const std::shared_ptr<formats::PeFacts> facts = formats::read_pe(file, "demo.dll");
  code.finish(file, *facts);
  return {facts};
}

Slices fuzz_wasm(Source& file) { return {formats::read_side_module(file)}; }

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const auto target = std::map<std::string, Slices (*)(Source&)>{
      {"mach-o", fuzz_mach_o},
      {"pe", fuzz_pe},
      {"wasm", fuzz_wasm}}.at(environment_variable("FUZZ_TARGET"));
  MemorySource file({data, size});
  Slices slices;
  try {
    slices = target(file);
  } catch (const Malformed&) {
    return 0;
  } catch (const LimitExceeded&) {
    return 0;
  }
  // What was read may not throw later.
  for (const auto& slice : slices) {
    slice->python_imports();
    slice->defines("leaf");
  }
  return 0;
}
