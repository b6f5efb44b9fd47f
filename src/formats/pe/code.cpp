#include "wheelaudit/formats/pe/code.hpp"

#include "wheelaudit/formats/pe/image.hpp"

namespace wheelaudit::formats {

namespace {

bool has_dll_import(const PeFacts& facts, std::string_view name) {
  return std::ranges::any_of(facts.imports,
                             [&](const PeFacts::Imports& each) { return contains(each.symbols, name); });
}

std::vector<CodeSegment> code_segments_of(const PeImage& image) {
  std::vector<CodeSegment> segments;
  for (const PeImage::Section& section : image.sections())
    segments.push_back({section.offset, image.base() + section.mapped.address, section.mapped.size,
                        section.is_code, section.has_constants});
  return segments;
}

// An entry starts with the function's address. On x86 it has three words, and on ARM two.
FunctionTable exception_table_of(const PeImage& image, InstructionSet set) {
  const PeImage::Range table = image.directory(PeImage::Directory::exceptions);
  if (table.size == 0) return {};
  return {image.offset_of(table.address, "exception table"), table.size,
          [base = image.base(), step = set == InstructionSet::x86_64 ? 12U : 8U](
              const ByteView& unread, std::vector<std::uint64_t>& starts) {
            size_t at = 0;
            for (; at + step <= unread.size(); at += step) starts.push_back(base + unread.u32(at));
            return at;
          }};
}

// The constructors of C++ are called through a table that only the runtime's own code knows, so they are not
// among the start functions.
class PeCode final : public FileCode {
 public:
  PeCode(InstructionSet instruction_set, Source& file, const PeImage& image, const PeFacts& facts)
      : FileCode(instruction_set, file, code_segments_of(image)), base_(image.base()), facts_(facts) {
    // Windows requires these (Microsoft's minimum hardware requirements; dotnet/runtime#118101).
    if (set == InstructionSet::aarch64) baseline = Extensions::between(Extension::crc32, Extension::lse);
    if (image.entry_point() != 0) start_functions.push_back(base_ + image.entry_point());
    for (const std::string& name : facts.module_entry_points)
      start_functions.push_back(base_ + facts.exports.address_of(name));
    for (const PeFacts::Imports& each : facts.imports)
      if (!each.is_delayed) by_first_slot_[base_ + each.slots] = &each;
  }

  Callee through(std::uint64_t pointer) override {
    const auto after = by_first_slot_.upper_bound(pointer);
    if (after == by_first_slot_.begin()) return {};
    const auto& [first_slot, dll] = *std::prev(after);
    const std::uint64_t index = (pointer - first_slot) / sizeof(std::uint64_t);
    return index < dll->symbols.size() ? Callee{.import = dll->symbols[index]} : Callee();
  }

  bool imports(std::string_view name) const override { return has_dll_import(facts_, name); }

  bool may_ask_system_for_cpu() override {
    return imports("IsProcessorFeaturePresent") || imports("GetEnabledXStateFeatures");
  }

  void name_functions(const std::vector<CodePlace*>& places, bool /*reads_far*/) override {
    for (CodePlace* place : places) place->function = facts_.exports.name_at(place->function_address - base_);
  }

 private:
  std::uint64_t base_;
  const PeFacts& facts_;
  std::map<std::uint64_t, const PeFacts::Imports*> by_first_slot_;
};

}  // namespace

void PeCodeScanner::feed(Bytes chunk) {
  const std::optional<std::string> cpu = std::exchange(has_started_, true) ? std::nullopt : pe_cpu_of(chunk);
  if (const std::optional<InstructionSet> set = cpu ? instruction_set_of(*cpu) : std::nullopt) {
    try {
      MemorySource head(chunk);
      const PeImage image(head, file_size_);
      scanner_.emplace(CodeLayout{*set, code_segments_of(image), exception_table_of(image, *set)});
    } catch (const std::runtime_error&) {
      return;  // read_pe will say what is wrong, if the loader minds it
    }
  }
  if (scanner_) scanner_->feed(chunk);
}

CodeFacts PeCodeScanner::finish(Source& source, const PeFacts& facts) {
  if (!facts.is_native()) return {};
  if (!scanner_) return read_strings_only(source, has_dll_import(facts, capsule_function));
  PeCode code(*instruction_set_of(facts.cpu), source, PeImage(source, source.size()), facts);
  return scanner_->finish(code);
}

}  // namespace wheelaudit::formats
