// Reads what a loader reads from a Mach-O, PE or WebAssembly file, and then the machine code of the first
// two. A damaged one keeps its list of CPUs.
#include "wheelaudit/formats/macho/reader.hpp"
#include "wheelaudit/formats/pe/code.hpp"
#include "wheelaudit/formats/pe/reader.hpp"
#include "wheelaudit/formats/wasm/reader.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit::scan {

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
    if (binary_.format != Binary::Format::pe) return {formats::read_side_module(bytes)};
    const std::shared_ptr<formats::PeFacts> facts = formats::read_pe(bytes, file_.name());
    facts->code = pe_code_.finish(bytes, *facts);
    return {facts};
  }

  formats::MachOReader mach_o_{file_.size};
  formats::PeCodeScanner pe_code_{file_.size};
};

}  // namespace

std::unique_ptr<Inspector> inspect_foreign(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ForeignInspector>(file, binary, notes);
}

}  // namespace wheelaudit::scan
