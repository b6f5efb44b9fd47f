// Reads what a loader reads from a Mach-O, PE or WebAssembly file, and then the machine code of the first
// two. A damaged one keeps its list of CPUs.
#include "wheelaudit/macho/reader.hpp"
#include "wheelaudit/pe/code.hpp"
#include "wheelaudit/pe/reader.hpp"
#include "wheelaudit/scan/inspector.hpp"
#include "wheelaudit/wasm/reader.hpp"

namespace wheelaudit {

namespace {

class ForeignInspector final : public Inspector {
 public:
  using Inspector::Inspector;

  // Each knows its own format by the first chunk.
  void feed(Bytes chunk) override {
    mach_o_.feed(chunk);
    pe_code_.feed(chunk);
  }

  void finish(Source& bytes) override {
    read_or_record_fault([&] { binary_.slices = read_slices(bytes); });
  }

 private:
  Slices read_slices(Source& bytes) {
    if (binary_.format == Binary::Format::mach_o) return mach_o_.finish(bytes);
    if (binary_.format != Binary::Format::pe) return {read_side_module(bytes)};
    const std::shared_ptr<PeFacts> facts = read_pe(bytes, file_.name());
    facts->code = pe_code_.finish(bytes, *facts);
    return {facts};
  }

  MachOReader mach_o_{file_.size};
  PeCodeScanner pe_code_{file_.size};
};

}  // namespace

std::unique_ptr<Inspector> inspect_foreign(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ForeignInspector>(file, binary, notes);
}

}  // namespace wheelaudit
