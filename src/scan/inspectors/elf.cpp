// Reads what the loader reads from an ELF file, and then its machine code.

#include "wheelaudit/elf/code.hpp"
#include "wheelaudit/elf/reader.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit {

namespace {

class ElfInspector final : public Inspector {
 public:
  using Inspector::Inspector;

  void feed(Bytes chunk) override { code_.feed(chunk); }

  void finish(Source& bytes) override {
    const auto facts = std::make_shared<ElfFacts>();
    binary_.slices = {facts};
    read_or_record_fault([&] {
      CodeLinks links;
      read_elf(bytes, *facts, ElfDepth::full, &links);
      facts->code = code_.finish(bytes, *facts, links);
      facts->code.aborts_in_fips_mode = has_fips_self_test(bytes, *facts, file_.name());
    });
  }

 private:
  ElfCodeScanner code_{file_.size};
};

}  // namespace

std::unique_ptr<Inspector> inspect_elf(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ElfInspector>(file, binary, notes);
}

}  // namespace wheelaudit
