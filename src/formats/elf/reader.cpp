#include "wheelaudit/formats/elf/reader.hpp"

#include <elf.h>

#include "formats/elf/tables.hpp"
#include "wheelaudit/formats/elf/image.hpp"

namespace wheelaudit::formats {

namespace {

// These are newer than the oldest <elf.h> that the project builds with.
constexpr std::uint64_t relr_tag = 36;          // DT_RELR
constexpr std::uint64_t pie_flag = 0x08000000;  // DF_1_PIE

// A split debug file keeps the original's headers, and none of its code.
bool is_split_debug_file(Source& source) {
  return std::ranges::any_of(read_sections(source), [](const Section& section) {
    return section.name == ".text" && section.is_code && !section.has_content;
  });
}

void add_load_segment(const ProgramHeader& segment, std::uint64_t file_size, ElfFacts& facts) {
  facts.is_cut_in_segment =
      segment.file_size > 0 && !lies_within(segment.offset, segment.file_size, file_size);
  if (segment.file_size > 0) require_uncut(segment.offset, segment.file_size, file_size, "a loaded segment");
  if (segment.file_size > segment.memory_size)
    throw Malformed("a loaded segment is larger in the file than in memory");
  facts.segments.push_back({segment.offset, segment.address, segment.memory_size, segment.alignment,
                            (segment.flags & PF_W) != 0, (segment.flags & PF_X) != 0});
}

void read_flags(const DynamicSection& dynamic, ElfFacts& facts) {
  const std::uint64_t flags_1 = dynamic.find(DT_FLAGS_1).value_or(0);
  facts.is_pie = (flags_1 & pie_flag) != 0;
  facts.no_dlopen = (flags_1 & DF_1_NOOPEN) != 0;
  facts.no_default_folders = (flags_1 & DF_1_NODEFLIB) != 0;
  facts.binds_now = (flags_1 & DF_1_NOW) != 0 || (dynamic.find(DT_FLAGS).value_or(0) & DF_BIND_NOW) != 0 ||
                    dynamic.find(DT_BIND_NOW).has_value();
  facts.has_relr = dynamic.find(relr_tag).has_value();
  facts.has_text_relocations =
      dynamic.find(DT_TEXTREL) || (dynamic.find(DT_FLAGS).value_or(0) & DF_TEXTREL) != 0;
  facts.has_old_hash_table = dynamic.find(DT_HASH).has_value();
  facts.has_version_table = dynamic.find(DT_VERSYM).has_value();
}

Buffer read_strings(ElfImage& image, const DynamicSection& dynamic) {
  const auto address = dynamic.find(DT_STRTAB);
  if (!address) throw Malformed("its dynamic section names no string table");
  Buffer strings = image.read_at(*address, dynamic.find(DT_STRSZ).value_or(0), "string table");
  // A final NUL makes every offset inside the table a whole string.
  if (strings.bytes().empty() || strings.bytes().back() != 0) throw Malformed("its string table has no end");
  return strings;
}

// No name is stored until all are known to be sound, so that a damaged file does not show half of its needs.
VersionIndex read_names(ElfImage& image, const DynamicSection& dynamic, DynamicNames names, ElfFacts& facts) {
  constexpr std::array<std::uint64_t, 6> tags{DT_NEEDED,  DT_SONAME, DT_RPATH,
                                              DT_RUNPATH, DT_FILTER, DT_AUXILIARY};
  std::vector<std::pair<std::uint64_t, std::string_view>> named;
  for (const DynamicEntry& entry : dynamic.entries())
    if (contains(tags, entry.tag)) named.emplace_back(entry.tag, names.take(entry.value));
  const VersionTables versions = copy_version_tables(image, dynamic, names);
  for (const auto& [tag, name] : named) {
    if (tag == DT_NEEDED) facts.needed.emplace_back(name);
    if (tag == DT_SONAME) facts.soname = name;
    if (tag == DT_RPATH) facts.rpath = name;
    if (tag == DT_RUNPATH) facts.runpath = name;
    if (tag == DT_FILTER) facts.filters.emplace_back(name);
    if (tag == DT_AUXILIARY) facts.auxiliary_filters.emplace_back(name);
  }
  return decode_versions(versions, facts);
}

void note_dynamic_place(const ElfImage& image, const ProgramHeader& segment, const DynamicSection& dynamic,
                        ElfFacts& facts) {
  facts.dynamic_section = {segment.address, (segment.flags & PF_W) != 0};
  const auto& entries = dynamic.entries();
  if (const auto debug = std::ranges::find(entries, DT_DEBUG, &DynamicEntry::tag); debug != entries.end())
    facts.dynamic_section.debug_entry =
        segment.address + (2 * (debug - entries.begin()) + 1) * image.word_size();
}

void read_dynamic(ElfImage& image, const ProgramHeader& segment, ElfFacts& facts, ElfDepth depth,
                  CodeLinks& links) {
  const DynamicSection dynamic(image, segment);
  facts.has_dynamic_section = true;
  read_flags(dynamic, facts);
  note_dynamic_place(image, segment, dynamic, facts);
  Buffer strings = read_strings(image, dynamic);
  VersionIndex versions =
      read_names(image, dynamic, DynamicNames(image.view(strings, "string table")), facts);
  if (std::cmp_greater(std::ranges::count(facts.search_path().value_or(""), ':') + 1,
                       limits::elf_search_path_entries))
    throw LimitExceeded(
        fmt::format("its search path has more than {} entries", limits::elf_search_path_entries));
  if (depth != ElfDepth::full) return;
  facts.stray_calls = read_start_code(image, dynamic, links.start_functions);
  read_symbols(image, dynamic, std::move(strings), std::move(versions), facts, links);
}

void read_segments(ElfImage& image, ElfFacts& facts, ElfDepth depth, CodeLinks& links) {
  const std::vector<ProgramHeader>& headers = image.read_program_headers();
  facts.names_interpreter = contains(headers, PT_INTERP, &ProgramHeader::type);
  for (const ProgramHeader& segment : headers)
    if (segment.type == PT_LOAD) add_load_segment(segment, image.source().size(), facts);
  if (facts.segments.empty()) throw Malformed("it has no loadable segment");

  facts.has_section_table = image.header_tail().u16(3 * image.word_size() + 12) != 0;  // e_shnum
  facts.stack = ElfFacts::Stack::unmarked;
  const ProgramHeader* dynamic = nullptr;
  read_notes(image, facts);
  for (const ProgramHeader& segment : headers) {
    if (segment.type == PT_DYNAMIC) dynamic = &segment;

    if (segment.type == PT_GNU_STACK)
      facts.stack =
          (segment.flags & PF_X) != 0 ? ElfFacts::Stack::executable : ElfFacts::Stack::not_executable;
    if (segment.type == PT_TLS) {
      facts.tls_size = segment.memory_size;
      facts.tls_alignment = segment.alignment;
    }
  }
  if (const auto found = std::ranges::find(headers, PT_INTERP, &ProgramHeader::type);
      found != headers.end()) {
    const Buffer path =
        image.source().read(found->offset, std::min(found->file_size, 4 * limits::kib), "interpreter path");
    facts.interpreter = before(as_text(path.bytes()), std::string_view("\0", 1));
  }
  if (dynamic != nullptr && dynamic->file_size > 0)
    read_dynamic(image, *dynamic, facts, depth, links);
  else
    facts.is_debug_file = is_split_debug_file(image.source());
  if (facts.is_program()) links.start_functions.push_back(image.word(image.header_tail(), 0));
}

}  // namespace

void read_elf(Source& source, ElfFacts& facts, ElfDepth depth, CodeLinks* links) {
  CodeLinks unwanted;
  ElfImage image(source);
  facts.header = image.header();
  facts.architecture =
      find_architecture(facts.header.machine, facts.header.is_64_bit, facts.header.little_endian);
  if (!facts.is_native()) return;
  try {
    read_segments(image, facts, depth, links != nullptr ? *links : unwanted);
  } catch (const Malformed&) {
    if (!is_split_debug_file(source)) throw;
    ElfFacts bare;
    bare.header = facts.header;
    bare.architecture = facts.architecture;
    bare.is_debug_file = true;
    facts = bare;
  }
}

std::optional<std::uint64_t> stack_flags_offset(Source& source) {
  ElfImage image(source);
  const bool wide = image.header().is_64_bit;
  std::uint64_t at = image.word(image.header_tail(), image.word_size());
  for (const ProgramHeader& segment : image.read_program_headers()) {
    if (segment.type == PT_GNU_STACK)
      return at + (wide ? offsetof(Elf64_Phdr, p_flags) : offsetof(Elf32_Phdr, p_flags));
    at += wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
  }
  return std::nullopt;
}

}  // namespace wheelaudit::formats
