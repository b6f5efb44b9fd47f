// Finds GPU containers, and the names of libraries among a file's strings.

#include "wheelaudit/formats/gpu/scanner.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit::scan {

namespace {

class GpuInspector final : public Inspector {
 public:
  using Inspector::Inspector;

  void feed(Bytes chunk) override { scanner_.feed(chunk); }

  void finish(Source& bytes) override {
    scanner_.finish(bytes, binary_);
    if (std::max(binary_.library_names.size(), binary_.stubs.size()) > limits::library_names)
      notes_.problems.push_back(
          {Problem::Kind::limit, file_.member,
           past_limit(fmt::format("its strings name more than {} libraries", limits::library_names))});
  }

 private:
  formats::GpuScanner scanner_{file_.size};
};

}  // namespace

std::unique_ptr<Inspector> inspect_gpu_code(const File& file, Binary& binary, ScanNotes& notes) {
  return std::make_unique<GpuInspector>(file, binary, notes);
}

}  // namespace wheelaudit::scan
