// Each unit of DWARF has a line table: rows that say from which address on the code is that of which line
// (DWARF 5, section 6.2). libdwarf decodes them, from sections that are handed to it here.
#include <dwarf.h>
#include <libdwarf.h>

#include <mutex>

#include "wheelaudit/base/io/on_demand.hpp"
#include "wheelaudit/formats/elf/callers.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::formats {

namespace {

struct Libdwarf {
  OnDemandLibrary library{fmt::format("libdwarf.so.{}", DW_LIBDWARF_VERSION_MAJOR).c_str()};
  WHEELAUDIT_FUNCTION_OF(library, dwarf_object_init_b);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_object_finish);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_next_cu_header_e);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_dealloc_die);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_srclines_b);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_srclines_from_linecontext);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_srclines_dealloc_b);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_lineaddr);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_lineendsequence);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_lineno);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_linesrc);
  WHEELAUDIT_FUNCTION_OF(library, dwarf_dealloc);
};

// The sections that line tables depend on. libdwarf unpacks those that are compressed.
class DebugSections {
 public:
  // Throws Malformed or LimitExceeded.
  explicit DebugSections(Source& source) : file_size_(source.size()) {
    constexpr auto wanted =
        std::to_array<std::string_view>({".debug_info", ".debug_abbrev", ".debug_line", ".debug_line_str",
                                         ".debug_str", ".debug_str_offsets", ".debug_addr"});
    std::uint64_t left = limits::debug_information;
    for (const Section& section : read_sections(source)) {
      if (!contains(wanted, section.name) || !section.has_content || has(section.name)) continue;
      constexpr std::uint64_t compressed = 0x800;  // SHF_COMPRESSED; its header has the unpacked size
      std::uint64_t unpacked = 0;
      if ((section.flags & compressed) != 0)
        unpacked = ByteView(source.read(section.offset, 16, "debug section").bytes(), "debug section").u64(8);
      if (std::max(section.size, unpacked) > left) throw LimitExceeded("its debug information is too large");
      left -= std::max(section.size, unpacked);
      contents_.push_back(source.read(section.offset, section.size, "debug section"));
      sections_.push_back(section);
    }
  }

  bool has(std::string_view name) const { return contains(sections_, name, &Section::name); }

  Dwarf_Obj_Access_Interface_a access() {
    static constexpr Dwarf_Obj_Access_Methods_a methods{
        .om_get_section_info =
            [](void* self, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a* out, int*) {
              const Section& section = of(self).sections_[index];
              *out = {.as_name = section.name.c_str(),
                      .as_type = section.type,
                      .as_flags = section.flags,
                      .as_size = section.size,
                      .as_entrysize = 1};
              return DW_DLV_OK;
            },
        .om_get_byte_order = [](void*) -> Dwarf_Small { return DW_END_little; },
        .om_get_length_size = [](void*) -> Dwarf_Small { return 4; },
        .om_get_pointer_size = [](void*) -> Dwarf_Small { return 8; },
        .om_get_filesize = [](void* self) -> Dwarf_Unsigned { return of(self).file_size_; },
        .om_get_section_count = [](void* self) -> Dwarf_Unsigned { return of(self).sections_.size(); },
        .om_load_section =
            [](void* self, Dwarf_Unsigned index, Dwarf_Small** out, int*) {
              *out = of(self).contents_[index].span().data();
              return DW_DLV_OK;
            }};
    return {this, &methods};
  }

 private:
  static DebugSections& of(void* self) { return *static_cast<DebugSections*>(self); }

  std::uint64_t file_size_;
  // As in ELF, the first is a blank.
  std::vector<Section> sections_{1};
  std::vector<Buffer> contents_{1};
};

// Null after the last. libdwarf reads back what it stores, so no field may be left out.
Dwarf_Die next_unit(const Libdwarf& dwarf, Dwarf_Debug debug) {
  Dwarf_Die unit = nullptr;
  std::array<Dwarf_Unsigned, 4> offsets{};
  std::array<Dwarf_Half, 5> sizes{};
  Dwarf_Sig8 signature{};
  Dwarf_Error error = nullptr;
  const int status =
      dwarf.dwarf_next_cu_header_e(debug, 1, &unit, &offsets[0], &sizes[0], &offsets[1], &sizes[1], &sizes[2],
                                   &sizes[3], &signature, &offsets[2], &offsets[3], &sizes[4], &error);
  return status == DW_DLV_OK ? unit : nullptr;
}

// `callers` is sorted. libdwarf keeps each error until the end, and none of them matters here.
void search_rows(const Libdwarf& dwarf, Dwarf_Debug debug, std::span<Dwarf_Line> rows,
                 std::span<Caller*> callers) {
  Dwarf_Error error = nullptr;
  const auto address_of = [](const Caller* caller) { return caller->place.address; };
  Dwarf_Line previous = nullptr;
  Dwarf_Addr start = 0;
  bool is_dropped = false;
  for (Dwarf_Line row : rows) {
    Dwarf_Addr end = 0;
    Dwarf_Bool ends_sequence = 0;
    dwarf.dwarf_lineaddr(row, &end, &error);
    dwarf.dwarf_lineendsequence(row, &ends_sequence, &error);
    // A function that the linker dropped leaves a sequence that starts at 0.
    if (previous == nullptr && end == 0 && ends_sequence == 0) is_dropped = true;
    for (auto found = std::ranges::lower_bound(callers, start, {}, address_of);
         previous != nullptr && !is_dropped && found != callers.end() && address_of(*found) < end; ++found) {
      char* file = nullptr;
      Dwarf_Unsigned line = 0;
      if ((*found)->line != 0 || dwarf.dwarf_lineno(previous, &line, &error) != DW_DLV_OK ||
          dwarf.dwarf_linesrc(previous, &file, &error) != DW_DLV_OK)
        break;
      (*found)->line = line;
      (*found)->source_file = std::string_view(file).substr(0, limits::kib);
      dwarf.dwarf_dealloc(debug, file, DW_DLA_STRING);
    }
    previous = ends_sequence != 0 ? nullptr : row;
    is_dropped = is_dropped && ends_sequence == 0;
    start = end;
  }
}

}  // namespace

void find_source_lines(Source& source, std::vector<Caller*> callers) {
  std::optional<DebugSections> sections;
  try {
    if (!callers.empty()) sections.emplace(source);
  } catch (const Malformed&) {
    return;
  } catch (const LimitExceeded&) {
    return;
  }
  if (!sections || !sections->has(".debug_line")) return;
  // libdwarf has a few variables of its own that no lock guards.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static const Libdwarf dwarf;
  std::ranges::sort(callers, {}, [](const Caller* caller) { return caller->place.address; });
  Dwarf_Obj_Access_Interface_a access = sections->access();
  Dwarf_Debug debug = nullptr;
  Dwarf_Error error = nullptr;
  if (dwarf.dwarf_object_init_b(&access, nullptr, nullptr, DW_GROUPNUMBER_ANY, &debug, &error) != DW_DLV_OK) {
    if (error != nullptr) dwarf.dwarf_dealloc(debug, error, DW_DLA_ERROR);
    return;
  }
  // Units may all name one table, so the rows are counted.
  std::uint64_t rows_left = limits::debug_rows;
  for (Dwarf_Die unit = nullptr; rows_left > 0 && (unit = next_unit(dwarf, debug)) != nullptr;) {
    Dwarf_Unsigned version = 0;
    Dwarf_Small tables = 0;
    Dwarf_Line_Context context = nullptr;
    if (dwarf.dwarf_srclines_b(unit, &version, &tables, &context, &error) == DW_DLV_OK) {
      Dwarf_Line* rows = nullptr;
      Dwarf_Signed count = 0;
      if (dwarf.dwarf_srclines_from_linecontext(context, &rows, &count, &error) == DW_DLV_OK)
        search_rows(dwarf, debug, {rows, static_cast<size_t>(count)}, callers);
      rows_left -= std::min(rows_left, static_cast<std::uint64_t>(count));
      dwarf.dwarf_srclines_dealloc_b(context);
    }
    dwarf.dwarf_dealloc_die(unit);
  }
  dwarf.dwarf_object_finish(debug);
}

}  // namespace wheelaudit::formats
