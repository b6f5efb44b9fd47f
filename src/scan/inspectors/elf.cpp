// Reads what the loader reads from an ELF file, and then its machine code.

#include "wheelaudit/formats/elf/code.hpp"
#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit::scan {

namespace {

class ElfInspector final : public Inspector {
 public:
  using Inspector::Inspector;

  void feed(Bytes chunk) override { code_.feed(chunk); }

  void finish(Source& bytes) override {
    const auto facts = std::make_shared<formats::ElfFacts>();
    binary_.slices = {facts};
    read_or_record_fault([&] {
      formats::CodeLinks links;
      formats::read_elf(bytes, *facts, formats::ElfDepth::full, &links);
      facts->code = code_.finish(bytes, *facts, links);
      facts->code.aborts_in_fips_mode = formats::has_fips_self_test(bytes, *facts, file_.name());
    });
  }

 private:
  formats::ElfCodeScanner code_{file_.size};
};

}  // namespace

std::unique_ptr<Inspector> inspect_elf(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ElfInspector>(file, binary, notes);
}

}  // namespace wheelaudit::scan
