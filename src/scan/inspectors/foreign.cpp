// Reads what a loader reads from a Mach-O, PE or WebAssembly file. A damaged one keeps its list of CPUs.

#include "wheelaudit/macho/reader.hpp"
#include "wheelaudit/pe/reader.hpp"
#include "wheelaudit/scan/inspector.hpp"
#include "wheelaudit/wasm/reader.hpp"

namespace wheelaudit {

namespace {

class ForeignInspector final : public Inspector {
 public:
  ForeignInspector(const File& file, Binary& binary, ScanNotes& notes)
      : file_(file), binary_(binary), notes_(notes), page_hashes_(file.size) {}

  void feed(Bytes chunk) override { page_hashes_.feed(chunk); }

  void finish(Source& bytes) override {
    read_or_record_fault(file_, binary_, notes_, [&] {
      binary_.slices = binary_.format == Binary::Format::mach_o ? read_mach_o(bytes, page_hashes_)
                       : binary_.format == Binary::Format::pe   ? Slices{read_pe(bytes, file_.name())}
                                                                : Slices{read_side_module(bytes)};
    });
  }

 private:
  const File& file_;
  Binary& binary_;
  ScanNotes& notes_;
  EarlyPageHashes page_hashes_;
};

}  // namespace

std::unique_ptr<Inspector> inspect_foreign(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ForeignInspector>(file, binary, notes);
}

}  // namespace wheelaudit
