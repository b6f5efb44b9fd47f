// Reads what the loader reads from an ELF file.

#include "wheelaudit/elf/reader.hpp"
#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit {

namespace {

class ElfInspector final : public Inspector {
 public:
  ElfInspector(const File& file, Binary& binary, ScanNotes& notes)
      : file_(file), binary_(binary), notes_(notes) {}

  void finish(Source& bytes) override {
    const auto facts = std::make_shared<ElfFacts>();
    binary_.slices = {facts};
    try {
      read_elf(bytes, *facts);
    } catch (const Malformed& error) {
      binary_.fault = error.what();
    } catch (const LimitExceeded& error) {
      binary_.fault = error.what();
      notes_.problems.push_back({Problem::Kind::limit, file_.member, error.what()});
    }
  }

 private:
  const File& file_;
  Binary& binary_;
  ScanNotes& notes_;
};

}  // namespace

std::unique_ptr<Inspector> inspect_elf(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<ElfInspector>(file, binary, notes);
}

}  // namespace wheelaudit
