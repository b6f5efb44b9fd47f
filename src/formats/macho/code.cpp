#include "wheelaudit/formats/macho/code.hpp"

#include "formats/macho/tables.hpp"

namespace wheelaudit::formats {

namespace {

using SectionType = MachOSection::Type;

CodeLayout layout_of_code(InstructionSet set, const SliceStream& slice) {
  const SliceLayout& layout = slice.layout();
  const std::uint64_t start = slice.range().offset;
  CodeLayout code{.set = set, .first_offset = start};
  for (const MachOSection& section : layout.sections)
    code.segments.push_back({start + section.range.offset, section.address, section.range.size,
                             section.is_code, section.type == SectionType::strings});
  // Each distance is a LEB128 number, and zeros pad the end.
  code.functions = {start + layout.function_starts.offset, layout.function_starts.size,
                    [address = layout.base, shift = 0U](const ByteView& unread,
                                                        std::vector<std::uint64_t>& starts) mutable {
                      for (const std::uint8_t byte : unread.bytes()) {
                        address += std::uint64_t{byte & 0x7FU} << shift;
                        shift = byte < 0x80 ? 0 : std::min(shift + 7, 56U);
                        if (shift == 0) starts.push_back(address);
                      }
                      return unread.size();
                    }};
  return code;
}

// What Apple's compilers take for granted: Core 2, and Penryn from macOS 10.12, and on arm64 the M1, unless
// the code is for a phone (clang's default -mcpu for each target).
Extensions baseline_of(InstructionSet set, const MachOFacts& facts) {
  using enum Extension;
  const MachOFacts::Build& build = facts.builds[0];
  if (set == InstructionSet::aarch64)
    return build.system == AppleSystem::ios ? Extensions() : Extensions::between(crc32, rcpc2);
  return Extensions::between(sse3, build.minimum >= Version{10, 12} ? sse4_1 : ssse3) | cx16;
}

// Its symbols are looked at only where they lie in the head of the member, so nothing is inflated again.
class MachOCode final : public FileCode {
 public:
  MachOCode(InstructionSet instruction_set, Source& file, const SliceStream& slice, const MachOFacts& facts)
      : FileCode(instruction_set, file, layout_of_code(instruction_set, slice).segments),
        slice_(slice.range()),
        layout_(slice.layout()),
        facts_(facts),
        symbols_(if_near(layout_.symbols)),
        names_(if_near(layout_.symbol_names)),
        indirect_symbols_(if_near(layout_.indirect_symbols)) {
    baseline = baseline_of(set, facts);
    for (const MachOSection& section : layout_.sections) add_initialisers(section);
    if (layout_.main) start_functions.push_back(layout_.base + *layout_.main);
    for (const std::string& name : facts.module_entry_points)
      if (const std::uint64_t offset = facts.exports->offset_of("_" + name))
        start_functions.push_back(layout_.base + offset);
  }

  Callee through(std::uint64_t pointer) override {
    for (const MachOSection& section : layout_.sections) {
      const bool has_pointers =
          section.type == SectionType::symbol_pointers || section.type == SectionType::lazy_symbol_pointers;
      if (!has_pointers || pointer - section.address >= section.range.size) continue;
      const std::uint64_t at = 4 * (section.first_indirect_symbol + (pointer - section.address) / 8);
      if (at + 4 > indirect_symbols_.size()) break;
      const std::uint64_t index = indirect_symbols_.u32(at);
      if (index >= symbol_count()) break;
      return address_of_symbol(index) != 0 ? Callee{address_of_symbol(index)}
                                           : Callee{.import = name_of_symbol(index)};
    }
    return {};
  }

  bool imports(std::string_view name) const override {
    return contains(facts_.imports, fmt::format("_{}", name), &MachOFacts::Import::name);
  }

  bool may_ask_system_for_cpu() override {
    return imports("sysctlbyname") || imports("sysctl") || imports("sigsetjmp");
  }

  void drop_labels(std::vector<CodeRange>& functions) override {
    const FileRange& range = layout_.unwind_info;
    if (range.size == 0 || range.size > limits::member_head) return;
    const Buffer table = source.read(slice_.offset + range.offset, range.size, "unwind information");
    try {
      std::vector<CodeRange> compiled;
      std::ranges::copy_if(functions, std::back_inserter(compiled), [&](const CodeRange& function) {
        return has_unwind_encoding({table.bytes(), "unwind information"}, function.address - layout_.base);
      });
      functions = std::move(compiled);
    } catch (const Malformed&) {
      return;  // dyld does not read it
    }
  }

  void name_functions(const std::vector<CodePlace*>& places, bool /*reads_far*/) override {
    std::unordered_multimap<std::uint64_t, CodePlace*> unnamed;
    for (CodePlace* place : places) unnamed.emplace(place->function_address, place);
    for (std::uint64_t index = 0; index < symbol_count() && !unnamed.empty(); ++index)
      while (const auto named = unnamed.extract(address_of_symbol(index)))
        named.mapped()->function = name_of_symbol(index);
  }

 private:
  static constexpr std::uint64_t symbol_size = 16;

  ByteView if_near(const FileRange& range) const {
    const Bytes head = source.in_memory();
    const std::uint64_t offset = slice_.offset + range.offset;
    const bool is_near = offset + range.size <= std::min<std::uint64_t>(head.size(), limits::member_head);
    return {is_near ? head.subspan(offset, range.size) : Bytes(), "table"};
  }

  // With either kind of fixups, the low half of a stored pointer is the function's distance from the header.
  void add_initialisers(const MachOSection& section) {
    if (section.type != SectionType::initialiser_pointers && section.type != SectionType::initialiser_offsets)
      return;
    const ByteView list = if_near(section.range);
    const size_t step = section.type == SectionType::initialiser_pointers ? 8 : 4;
    for (size_t at = 0; at + step <= list.size() && start_functions.size() < limits::code_functions;
         at += step)
      start_functions.push_back(layout_.base + list.u32(at));
  }

  std::uint64_t symbol_count() const { return symbols_.size() / symbol_size; }

  // 0 for an import, and for a debugger's entry.
  std::uint64_t address_of_symbol(std::uint64_t index) const {
    constexpr std::uint8_t kind_bits = 0xEE;
    constexpr std::uint8_t in_a_section = 0x0E;
    const ByteView symbol = symbols_.slice(index * symbol_size, symbol_size);
    return (symbol.u8(4) & kind_bits) == in_a_section ? symbol.u64(8) : 0;
  }

  // Without the underscore that C names get.
  std::string_view name_of_symbol(std::uint64_t index) const {
    const std::uint64_t at = std::min<std::uint64_t>(symbols_.u32(index * symbol_size), names_.size());
    std::string_view name = as_text(names_.from(at).bytes()).substr(0, 4 * limits::kib);
    if (name.starts_with('_')) name.remove_prefix(1);
    return name.substr(0, name.find('\0'));
  }

  FileRange slice_;
  const SliceLayout& layout_;
  const MachOFacts& facts_;
  ByteView symbols_;
  ByteView names_;
  ByteView indirect_symbols_;
};

}  // namespace

void MachOCodeScanner::feed(Bytes chunk) {
  if (!std::exchange(has_started_, true))
    for (const auto& [cpu, range] : list_mach_o_slices(chunk, file_size_))
      if (const auto set = instruction_set_of(cpu); set && !contains(slices_, *set, &SliceScan::set))
        slices_.push_back({SliceStream(range), *set});
  for (auto& [stream, set, scanner] : slices_) {
    const Bytes bytes = stream.take(chunk);
    if (bytes.empty()) continue;
    if (!scanner) scanner.emplace(layout_of_code(set, stream));
    scanner->feed(bytes);
  }
}

CodeFacts MachOCodeScanner::finish(Source& file, const FileRange& slice, const MachOFacts& facts) {
  for (auto& [stream, set, scanner] : slices_) {
    if (!scanner || stream.range() != slice || instruction_set_of(facts.cpu) != set) continue;
    MachOCode code(set, file, stream, facts);
    CodeFacts found = scanner->finish(code);
    scanner.reset();
    return found;
  }
  return {};
}

}  // namespace wheelaudit::formats
