#include "wheelaudit/formats/elf/code.hpp"

#include <elf.h>

#include "formats/elf/tables.hpp"

namespace wheelaudit::formats {

namespace {

std::optional<InstructionSet> instruction_set_in(const ElfHeader& header) {
  const Architecture* architecture =
      find_architecture(header.machine, header.is_64_bit, header.little_endian);
  return architecture != nullptr ? instruction_set_of(architecture->name) : std::nullopt;
}

// After a header of 12 bytes, each entry has a function's distance from the table, and that of its record.
FunctionTable unwind_table_of(const ElfImage& image, std::uint64_t file_size) {
  const auto& headers = image.program_headers();
  const auto table = std::ranges::find(headers, PT_GNU_EH_FRAME, &ProgramHeader::type);
  if (table == headers.end() || !lies_within(table->offset, table->file_size, file_size)) return {};
  return {
      table->offset, table->file_size,
      [address = table->address, is_usual = std::optional<bool>()](
          const ByteView& unread, std::vector<std::uint64_t>& starts) mutable -> size_t {
        constexpr std::string_view usual_encodings = "\x01\x1B\x03\x3B";
        size_t at = is_usual ? 0 : 12;
        if (at > unread.size()) return 0;
        if (!is_usual) is_usual = unread.text(0, 4) == usual_encodings;
        if (!*is_usual) return unread.size();
        for (; at + 8 <= unread.size(); at += 8)
          starts.push_back(address + static_cast<std::uint64_t>(static_cast<std::int32_t>(unread.u32(at))));
        return at;
      }};
}

void add_exported_functions(const DynamicSymbols& symbols, CodeSampler& sampler) {
  std::vector<std::uint64_t> starts;
  for (std::uint64_t index = 1; index < symbols.count(); ++index)
    if (const std::uint64_t address = symbols.symbol(index).address) starts.push_back(address);
  std::ranges::sort(starts);
  sampler.add_starts(starts);
}

class ElfCode final : public FileCode {
 public:
  ElfCode(InstructionSet instruction_set, ElfImage& image, const ElfFacts& facts, const CodeLinks& links)
      : FileCode(instruction_set, image.source(), code_segments_of(image, image.source().size())),
        image_(image),
        facts_(facts),
        links_(links) {
    start_functions = links.start_functions;
    hands_on_main = image.word(image.header_tail(), 0);
    has_pages_of_any_size = true;
  }

  Callee through(std::uint64_t pointer) override {
    const auto found = std::ranges::lower_bound(links_.pointers, pointer, {}, &CodeLinks::Pointer::place);
    if (found != links_.pointers.end() && found->place == pointer) {
      const DynamicSymbol symbol = links_.symbols->symbol(found->symbol);
      return {symbol.address, symbol.is_import ? links_.symbols->name(found->symbol) : ""};
    }
    // A pointer that stays writable may be set by a test of the CPU. Where a relative relocation fills in
    // another, GNU ld also stores the address in place.
    const bool is_fixed = std::ranges::any_of(image_.program_headers(), [&](const ProgramHeader& segment) {
      return segment.type == PT_GNU_RELRO && pointer - segment.address < segment.memory_size;
    });
    const Bytes stored = is_fixed && is_all_near() ? mapped_at(pointer, false) : Bytes();
    return {stored.size() >= 8 ? ByteView(stored, "pointer").u64(0) : 0};
  }

  bool imports(std::string_view name) const override { return contains(facts_.imports, name, &Import::name); }

  // It may also try an instruction and catch SIGILL. libgcc's `__getauxval` serves only its own atomics.
  bool may_ask_system_for_cpu() override {
    constexpr auto askers = std::to_array<std::string_view>(
        {"getauxval", "__cpu_model", "__cpu_indicator_init", "sigsetjmp", "__sigsetjmp"});
    const auto asks = [&](const Import& each) {
      return contains(askers, each.name) || each.name.starts_with("__x86_get_cpu");
    };
    return facts_.uses_ifunc || std::ranges::any_of(facts_.imports, asks) ||
           source_mentions(source, "/proc/cpuinfo") || source_mentions(source, "/proc/self/auxv");
  }

  void name_functions(const std::vector<CodePlace*>& places, bool reads_far) override {
    const auto has_name = [](const CodePlace* place) { return !place->function.empty(); };
    name_elf_functions(image_, links_, places, 0);
    if (is_all_near() || (reads_far && std::ranges::none_of(places, has_name)))
      name_elf_functions(image_, {}, places, limits::elf_table);
  }

 private:
  bool is_all_near() const { return source.size() <= limits::member_head; }

  ElfImage& image_;
  const ElfFacts& facts_;
  const CodeLinks& links_;
};

}  // namespace

std::vector<CodeSegment> code_segments_of(const ElfImage& image, std::uint64_t file_size) {
  const std::vector<ProgramHeader>& headers = image.program_headers();
  const auto table = std::ranges::find(headers, PT_GNU_EH_FRAME, &ProgramHeader::type);
  std::vector<CodeSegment> segments;
  for (const ProgramHeader& segment : headers) {
    if (segment.type != PT_LOAD || segment.file_size == 0 ||
        !lies_within(segment.offset, segment.file_size, file_size))
      continue;
    const bool is_code = (segment.flags & PF_X) != 0;
    // Older linkers put constants in the segment of the code, as they do the table of functions.
    const bool has_constants =
        !is_code || table == headers.end() || table->offset - segment.offset < segment.file_size;
    segments.push_back({segment.offset, segment.address, segment.file_size, is_code,
                        has_constants && (segment.flags & PF_W) == 0});
  }
  return segments;
}

void ElfCodeScanner::prepare(const ElfImage& image, InstructionSet set) {
  scanner_.emplace(CodeLayout{set, code_segments_of(image, file_size_), unwind_table_of(image, file_size_)});
  has_started_ = true;
}

void ElfCodeScanner::feed(Bytes chunk) {
  if (!std::exchange(has_started_, true)) {
    try {
      MemorySource head(chunk);
      ElfImage image(head);
      image.read_program_headers();
      if (const auto set = instruction_set_in(image.header())) prepare(image, *set);
    } catch (const Malformed&) {
      return;  // its program headers lie further on, or read_elf will say what is wrong
    }
  }
  if (scanner_) scanner_->feed(chunk);
}

CodeFacts ElfCodeScanner::finish(Source& source, const ElfFacts& facts, const CodeLinks& links) {
  const std::optional<InstructionSet> set = instruction_set_in(facts.header);
  if (!facts.is_native()) return {};
  if (!set) return read_strings_only(source, contains(facts.imports, capsule_function, &Import::name));
  ElfImage image(source);
  if (image.read_program_headers().size() > limits::code_program_headers) return {};
  if (!scanner_) {
    // patchelf can move the program headers to the end. Such a file is read a second time.
    prepare(image, *set);
    for_each_piece(source, [&](Bytes piece) { feed(piece); });
  }
  if (CodeSampler& sampler = scanner_->sampler(); sampler.functions().empty() && links.symbols != nullptr)
    add_exported_functions(*links.symbols, sampler);
  ElfCode code(*set, image, facts, links);
  return scanner_->finish(code);
}

bool has_fips_self_test(Source& source, const ElfFacts& facts, std::string_view file_name) {
  const bool is_libcrypto = file_name.starts_with("libcrypto") || facts.soname.starts_with("libcrypto") ||
                            facts.defines("FIPS_selftest_failed");
  return is_libcrypto && source_mentions(source, "FATAL FIPS SELFTEST FAILURE") &&
         source_mentions(source, "/proc/sys/crypto/fips_enabled");
}

}  // namespace wheelaudit::formats
