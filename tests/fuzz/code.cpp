// Fuzzes all that reads machine code and debug information. FUZZ_TARGET chooses among the three.
#include "wheelaudit/formats/elf/code.hpp"

#include "formats/cpu/analyses.hpp"
#include "targets.hpp"
#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/cpu/spelling.hpp"
#include "wheelaudit/formats/elf/callers.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit {
namespace {

// Bare code, mapped a page above 0. Every other pointer leads to an import.
class BareCode final : public formats::MappedCode {
 public:
  static constexpr std::uint64_t start = 4096;

  BareCode(formats::InstructionSet instruction_set, Bytes bytes)
      : formats::MappedCode(instruction_set), bytes_(bytes) {}

  Bytes at(std::uint64_t address) override {
    return address - start < bytes_.size() ? bytes_.subspan(address - start) : Bytes();
  }
  Callee through(std::uint64_t pointer) override {
    constexpr std::array imports{"abort", "exit", "PyLong_FromLong", "__libc_start_main", "getauxval"};
    return pointer % 2 == 0 ? Callee{pointer} : Callee{0, imports[pointer % imports.size()]};
  }

 private:
  Bytes bytes_;
};

void fuzz_instructions(Bytes bytes) {
  for (const formats::InstructionSet set :
       {formats::InstructionSet::x86_64, formats::InstructionSet::aarch64}) {
    BareCode code(set, bytes);
    const formats::CodeRange all{BareCode::start, bytes.size()};
    const std::array<std::uint64_t, 2> starts{all.address, all.address + 64};
    const std::array functions{formats::CodeRange{starts[0], 64}, formats::CodeRange{starts[1], all.size}};
    CodeFacts facts;
    formats::follow_start_code(code, starts, starts[1], facts);
    for (const ExtensionUse& use : facts.extensions) formats::spell_instruction(set, use.place);
    formats::FunctionSample(code, functions).widespread();
    formats::has_cpu_test(code, all, functions);
    formats::find_references(set, bytes, all.address, starts);
    formats::read_numpy_check(set, bytes);
    if (set != formats::InstructionSet::aarch64) continue;
    formats::find_lone_atomic(code, starts);
    formats::read_page_size_check(code, all, starts[1]);
  }
}

// The marks and the sample must not depend on where the chunks are cut.
void fuzz_code(Bytes bytes) {
  MemorySource source(bytes);
  const auto scan = [&](size_t chunk_size) {
    formats::ElfFacts facts;
    formats::CodeLinks links;
    formats::read_elf(source, facts, formats::ElfDepth::full, &links);
    formats::ElfCodeScanner scanner(bytes.size());
    for (size_t at = 0; at < bytes.size(); at += chunk_size)
      scanner.feed(bytes.subspan(at, std::min(chunk_size, bytes.size() - at)));
    const CodeFacts code = scanner.finish(source, facts, links);
    return std::tuple(code.extensions.size(), code.flushes_to_zero.has_value(), code.allocator_page_size,
                      code.numpy.value_or(NumpyUse()).api_version,
                      formats::has_fips_self_test(source, facts, "libcrypto.so"));
  };
  if (scan(bytes.size() + 1) != scan(bytes.size() % 1500 + 1)) std::abort();
}

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const std::string target = environment_variable("FUZZ_TARGET");
  MemorySource source({data, size});
  try {
    if (target == "instructions") fuzz_instructions({data, size});
    if (target == "code") fuzz_code({data, size});
    if (target == "callers") formats::find_callers(source, {"getrandom", "exp"});
  } catch (const Malformed&) {
    return 0;
  } catch (const LimitExceeded&) {
    return 0;
  }
  return 0;
}
