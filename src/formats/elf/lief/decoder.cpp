#include "formats/elf/decoder.hpp"

#include <LIEF/BinaryStream/SpanStream.hpp>
#include <LIEF/ELF.hpp>

#include "wheelaudit/base/io/lief.hpp"

namespace wheelaudit::formats {

namespace {

namespace lief = LIEF::ELF;

// LIEF's headers clash with <elf.h>, so the gABI's numbers are taken from LIEF or written out.
constexpr std::uint16_t base_version_flag = 1;  // VER_FLG_BASE: the definition names the file itself
constexpr std::uint16_t weak_version_flag = 2;  // VER_FLG_WEAK: the loader goes on without the version
// LIEF tells the byte order from the CPU, and drops DT_FILTER for most. This one has neither trouble.
constexpr lief::ARCH wrapper_cpu = lief::ARCH::AARCH64;

// LIEF parses only whole files, so this puts a dynamic section into one, with `tables` at address 0. No other
// address is mapped, so LIEF follows no entry to anything else.
std::unique_ptr<const lief::Binary> parse_wrapped(const ElfHeader& header, Bytes dynamic, Bytes tables = {}) {
  const size_t word = header.is_64_bit ? 8 : 4;
  const size_t header_size = header.is_64_bit ? 64 : 52;
  const size_t segment_size = header.is_64_bit ? 56 : 32;
  const size_t segments = tables.empty() ? 1 : 2;
  const size_t body = header_size + segments * segment_size;

  ByteWriter file(header.little_endian);
  const auto put = [&](size_t width, std::initializer_list<std::uint64_t> numbers) {
    for (const std::uint64_t number : numbers) file.append_number(number, width);
  };
  const auto put_segment = [&](lief::Segment::TYPE type, size_t address, size_t size) {
    put(word, {0});  // p_type, and with 64 bits p_flags
    file.overwrite(file.size() - word, lief::Segment::to_value(type), 4);
    put(word, {body + address, address, address, size, size});
    put(4, {0, 0});  // the rest
  };
  put(1, {0x7F, 'E', 'L', 'F', word / 4, header.little_endian ? 1U : 2U, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  put(2, {static_cast<std::uint64_t>(lief::Header::FILE_TYPE::DYN), static_cast<std::uint64_t>(wrapper_cpu)});
  put(4, {1});                     // e_version
  put(word, {0, header_size, 0});  // e_entry, e_phoff, e_shoff
  put(4, {0});                     // e_flags
  put(2, {header_size, segment_size, segments, 0, 0, 0});
  if (!tables.empty()) put_segment(lief::Segment::TYPE::LOAD, 0, tables.size());
  put_segment(lief::Segment::TYPE::DYNAMIC, tables.size(), dynamic.size());
  file.append(tables);
  file.append(dynamic);

  silence_lief();
  lief::ParserConfig config;
  config.parse_relocations = config.parse_dyn_symbols = config.parse_symtab_symbols = false;
  config.parse_notes = config.parse_overlay = false;
  config.parse_symbol_versions = !tables.empty();
  std::unique_ptr<lief::Binary> binary = lief::Parser::parse(file.bytes(), config);
  if (!binary) throw Malformed("its dynamic section cannot be decoded");
  return binary;
}

void append_entry(ByteWriter& dynamic, const ElfHeader& header, lief::DynamicEntry::TAG tag,
                  std::uint64_t value) {
  for (const std::uint64_t field : {lief::DynamicEntry::to_value(tag), value})
    dynamic.append_number(field, header.is_64_bit ? 8 : 4);
}

std::unique_ptr<const lief::Binary> parse_versions(const ElfHeader& header, const VersionTables& tables) {
  using enum lief::DynamicEntry::TAG;
  ByteWriter dynamic(header.little_endian);
  ByteWriter body(header.little_endian);

  const auto add_table = [&](Bytes table, auto address_tag, auto count_tag, std::uint64_t count) {
    if (count == 0) return;
    append_entry(dynamic, header, address_tag, body.append(table));
    append_entry(dynamic, header, count_tag, count);
  };
  add_table(tables.needs.bytes(), VERNEED, VERNEEDNUM, tables.need_count);
  add_table(tables.definitions.bytes(), VERDEF, VERDEFNUM, tables.definition_count);
  add_table(as_bytes(tables.names), STRTAB, STRSZ, tables.names.size());
  append_entry(dynamic, header, DT_NULL_, 0);
  return parse_wrapped(header, dynamic.bytes(), body.bytes());
}

// LIEF reads a note in this machine's byte order, and steps through properties as a 64-bit file pads them.
std::vector<std::uint32_t> copy_note(const ElfHeader& header, const ByteView& note) {
  constexpr std::uint32_t property_note = 5;  // NT_GNU_PROPERTY_TYPE_0
  const bool needs_padding = !header.is_64_bit && note.u32(8) == property_note;
  std::vector<std::uint32_t> words{note.u32(0), 0, note.u32(8), 0};
  std::memcpy(&words[3], "GNU", 4);
  for (ByteView rest = note.from(16); rest.size() >= 4;) {
    const std::uint64_t size = needs_padding ? 8 + round_up(rest.u32(4), 4) : 4;
    for (std::uint64_t at = 0; at < size; at += 4) words.push_back(rest.u32(at));
    if (needs_padding) words.resize(round_up(words.size(), 2));
    rest = rest.from(size);
  }
  words[1] = static_cast<std::uint32_t>(4 * words.size() - 16);
  return words;
}

int isa_level_needed(const lief::NoteGnuProperty& note) {
  using enum lief::X86ISA::ISA;
  constexpr std::array levels{BASELINE, V2, V3, V4};
  int highest = 0;
  for (const auto& property : note.properties()) {
    if (!lief::X86ISA::classof(property.get())) continue;
    for (int level = 1; std::cmp_less_equal(level, levels.size()); ++level)
      if (contains(static_cast<const lief::X86ISA&>(*property).values(),
                   std::pair(lief::X86ISA::FLAG::NEEDED, levels[level - 1])))
        highest = std::max(highest, level);
  }
  return highest;
}

}  // namespace

std::vector<DynamicEntry> decode_dynamic_entries(const ElfHeader& header, Bytes entries) {
  // LIEF gives no entry at all unless one names a string table, so such an entry goes in front.
  ByteWriter dynamic(header.little_endian);
  append_entry(dynamic, header, lief::DynamicEntry::TAG::STRTAB, 0);
  dynamic.append(entries);
  const auto binary = parse_wrapped(header, dynamic.bytes());
  std::vector<DynamicEntry> decoded;
  for (const lief::DynamicEntry& entry : binary->dynamic_entries()) {
    // LIEF keeps a CPU in the high bits of a tag, and so cuts a wide tag down to one that means something
    // else.
    const std::uint64_t tag = lief::DynamicEntry::to_value(entry.tag());
    const bool is_whole = lief::DynamicEntry::from_value(tag, wrapper_cpu) == entry.tag();
    decoded.push_back({is_whole ? tag : UINT64_MAX, entry.value()});
  }
  if (!decoded.empty()) decoded.erase(decoded.begin());
  return decoded;
}

VersionIndex decode_versions(const VersionTables& tables, ElfFacts& facts) {
  VersionIndex index;
  if (tables.need_count + tables.definition_count == 0) return index;
  const auto binary = parse_versions(facts.header, tables);
  for (const lief::SymbolVersionRequirement& library : binary->symbols_version_requirement()) {
    for (const lief::SymbolVersionAuxRequirement& need : library.auxiliary_symbols()) {
      index.needs[need.other() & version_number_mask] = static_cast<int>(facts.version_needs.size());
      facts.version_needs.push_back({library.name(), need.name(), (need.flags() & weak_version_flag) != 0});
    }
  }
  for (const lief::SymbolVersionDefinition& definition : binary->symbols_version_definition()) {
    for (const lief::SymbolVersionAux& name : definition.symbols_aux()) {
      facts.version_definitions.push_back(name.name());
      if ((definition.flags() & base_version_flag) == 0)
        index.definitions[definition.ndx() & version_number_mask] = name.name();
    }
  }
  return index;
}

GnuNote decode_gnu_note(const ElfHeader& header, const ByteView& note) {
  const std::vector<std::uint32_t> words = copy_note(header, note);
  LIEF::SpanStream stream(reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size());

  silence_lief();
  const auto decoded = lief::Note::create(stream, "", lief::Header::FILE_TYPE::DYN, lief::ARCH::X86_64,
                                          lief::Header::CLASS::ELF64);
  if (!decoded) return {};
  if (const auto* properties = decoded->cast<lief::NoteGnuProperty>())
    return {.isa_level = isa_level_needed(*properties)};
  const auto* abi = decoded->cast<lief::NoteAbi>();
  if (abi == nullptr) return {};
  const auto version = abi->version();
  if (!version) return {};
  // glibc keeps one byte of each number.
  const auto part = [&](size_t index) { return version->at(index) & 0xFF; };
  return {.kernel = {part(0), part(1), part(2)}, .is_for_linux = abi->abi() == lief::NoteAbi::ABI::LINUX};
}

}  // namespace wheelaudit::formats
