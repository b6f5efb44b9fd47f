#include "wheelaudit/elf/reduced_image.hpp"

#include <elf.h>

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/limits.hpp"

namespace wheelaudit {

namespace {

template <class Record>
void put(std::string& table, const Record& record) {
  table.append(reinterpret_cast<const char*>(&record), sizeof record);
}

// The result is always 64-bit and in this machine's byte order.
class Reducer {
 public:
  Reducer(ElfImage& image, const ByteView& strings) : image_(image), old_strings_(strings) {}

  void copy_name(const DynamicSection::Entry& entry) { add_entry(entry.tag, intern(entry.value)); }

  // Like the loader, these follow the links and ignore the counts.
  void copy_needs(std::uint64_t address) {
    const ByteView table = window(address, "version needs");
    for (std::uint64_t at = 0, next = 1; next != 0; at += next, ++need_count_) {
      if (table.u16(at) != VER_NEED_CURRENT) throw Malformed("its version needs are in an unknown format");
      std::string versions;
      for (std::uint64_t aux = at + table.u32(at + 8), step = 1; step != 0; aux += step) {
        count_version();
        step = table.u32(aux + 12);
        put(versions,
            Elf64_Vernaux{table.u32(aux), table.u16(aux + 4), table.u16(aux + 6), intern(table.u32(aux + 8)),
                          step != 0 ? Elf64_Word{sizeof(Elf64_Vernaux)} : 0});
      }
      next = table.u32(at + 12);
      put(needs_,
          Elf64_Verneed{VER_NEED_CURRENT, static_cast<Elf64_Half>(versions.size() / sizeof(Elf64_Vernaux)),
                        intern(table.u32(at + 4)), sizeof(Elf64_Verneed),
                        next != 0 ? static_cast<Elf64_Word>(sizeof(Elf64_Verneed) + versions.size()) : 0});
      needs_ += versions;
    }
  }

  void copy_definitions(std::uint64_t address) {
    const ByteView table = window(address, "version definitions");
    for (std::uint64_t at = 0, next = 1; next != 0; at += next, ++definition_count_) {
      if (table.u16(at) != VER_DEF_CURRENT)
        throw Malformed("its version definitions are in an unknown format");
      count_version();
      next = table.u32(at + 16);
      put(definitions_,
          Elf64_Verdef{VER_DEF_CURRENT, table.u16(at + 2), table.u16(at + 4), 1, table.u32(at + 8),
                       sizeof(Elf64_Verdef),
                       next != 0 ? Elf64_Word{sizeof(Elf64_Verdef) + sizeof(Elf64_Verdaux)} : 0});
      put(definitions_, Elf64_Verdaux{intern(table.u32(at + table.u32(at + 12))), 0});
    }
  }

  std::vector<std::uint8_t> finish() {
    constexpr std::uint64_t body_offset = sizeof(Elf64_Ehdr) + 2 * sizeof(Elf64_Phdr);
    std::string body;
    const auto place = [&](const std::string& table, std::uint64_t tag, std::uint64_t count_tag,
                           std::uint64_t count) {
      if (table.empty()) return;
      add_entry(tag, body_offset + body.size());
      add_entry(count_tag, count);
      body += table;
      body.resize(round_up(body.size(), 8));
    };
    place(strings_, DT_STRTAB, DT_STRSZ, strings_.size());
    place(needs_, DT_VERNEED, DT_VERNEEDNUM, need_count_);
    place(definitions_, DT_VERDEF, DT_VERDEFNUM, definition_count_);
    add_entry(DT_NULL, 0);

    const std::uint64_t dynamic_offset = body_offset + body.size();
    const std::uint64_t size = dynamic_offset + dynamic_.size();
    constexpr unsigned char order = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    std::string file;
    put(file, Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, order, EV_CURRENT},
                         .e_type = ET_DYN,
                         .e_machine = order == ELFDATA2LSB ? EM_X86_64 : EM_PPC64,
                         .e_version = EV_CURRENT,
                         .e_phoff = sizeof(Elf64_Ehdr),
                         .e_ehsize = sizeof(Elf64_Ehdr),
                         .e_phentsize = sizeof(Elf64_Phdr),
                         .e_phnum = 2});
    put(file, Elf64_Phdr{PT_LOAD, PF_R, 0, 0, 0, size, size, 8});
    put(file, Elf64_Phdr{PT_DYNAMIC, PF_R, dynamic_offset, dynamic_offset, dynamic_offset, dynamic_.size(),
                         dynamic_.size(), 8});
    file += body + dynamic_;
    return {file.begin(), file.end()};
  }

 private:
  // The tables have no stated size.
  ByteView window(std::uint64_t address, std::string_view what) {
    window_ = image_.read_at(
        address, std::clamp<std::uint64_t>(image_.available_at(address), 1, limits::elf_version_table), what);
    return image_.view(window_, what);
  }

  void add_entry(std::uint64_t tag, std::uint64_t value) {
    put(dynamic_, Elf64_Dyn{static_cast<Elf64_Sxword>(tag), {value}});
  }

  Elf64_Word intern(std::uint64_t old_offset) {
    const auto offset = static_cast<Elf64_Word>(strings_.size());
    strings_.append(old_strings_.c_string(old_offset)).push_back('\0');
    if (strings_.size() > limits::elf_dynamic_names)
      throw LimitExceeded("its library and version names are too long");
    return offset;
  }

  void count_version() {
    if (++versions_ > limits::elf_versions)
      throw LimitExceeded(fmt::format("it has more than {} symbol versions", limits::elf_versions));
  }

  ElfImage& image_;
  ByteView old_strings_;
  Buffer window_;
  std::string strings_{'\0'};
  std::string needs_;
  std::string definitions_;
  std::string dynamic_;
  std::uint64_t need_count_ = 0;
  std::uint64_t definition_count_ = 0;
  std::uint64_t versions_ = 0;
};

}  // namespace

std::vector<std::uint8_t> reduce_image(ElfImage& image, const DynamicSection& dynamic,
                                       const ByteView& strings) {
  Reducer reducer(image, strings);
  for (const DynamicSection::Entry& entry : dynamic.entries())
    if (entry.tag == DT_NEEDED || entry.tag == DT_SONAME || entry.tag == DT_RPATH || entry.tag == DT_RUNPATH)
      reducer.copy_name(entry);
  if (const auto address = dynamic.find(DT_VERDEF)) reducer.copy_definitions(*address);
  if (const auto address = dynamic.find(DT_VERNEED)) reducer.copy_needs(*address);
  return reducer.finish();
}

}  // namespace wheelaudit
