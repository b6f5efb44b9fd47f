// Keeps the start of a script that may load libraries, for python/guesses.hpp.

#include "wheelaudit/python/guesses.hpp"
#include "wheelaudit/scan/inspector.hpp"

namespace wheelaudit {

namespace {

class ScriptInspector final : public Inspector {
 public:
  ScriptInspector(const File& file, ScanNotes& notes) : file_(file), notes_(notes) {}

  void feed(Bytes chunk) override {
    const std::string_view text = as_text(chunk).substr(0, 256 * limits::kib);
    if (std::exchange(at_start_, false) && may_load_libraries(text)) kept_ = text;
  }

  void finish(Source& /*bytes*/) override {
    if (!kept_.empty()) notes_.loading_scripts.push_back({&file_, std::move(kept_)});
  }

 private:
  const File& file_;
  ScanNotes& notes_;
  bool at_start_ = true;
  std::string kept_;
};

}  // namespace

std::unique_ptr<Inspector> inspect_script(const File& file, ScanNotes& notes) {
  return std::make_unique<ScriptInspector>(file, notes);
}

}  // namespace wheelaudit
