// Symbol versions are two linked lists. DT_VERNEED has a record for each library, which leads to the versions
// that are needed of it. DT_VERDEF has one for each version that the file defines. Each version has a number,
// and DT_VERSYM gives one to each symbol (Linux Standard Base Core, "Symbol Versioning").
#include <elf.h>

#include "formats/elf/tables.hpp"

namespace wheelaudit::formats {

namespace {

// The records are alike in both classes. The loader follows their links and ignores the counts, while LIEF
// trusts the counts. So each copy gets true counts, and the offsets of its new place. No other field is read.
class VersionCopier {
 public:
  VersionCopier(ElfImage& image, DynamicNames& names)
      : image_(image), names_(names), tables_(image.header().little_endian) {}

  void copy_needs(std::uint64_t address) {
    const ByteView table = window(address, "version needs");
    ByteWriter& out = tables_.needs;
    for (std::uint64_t at = 0, next = 1; next != 0; at += next, ++tables_.need_count) {
      if (table.u16(at) != VER_NEED_CURRENT) throw Malformed("its version needs are in an unknown format");
      const ByteWriter versions =
          copy_needed_versions(table, at + table.u32(at + offsetof(Elf64_Verneed, vn_aux)));
      next = table.u32(at + offsetof(Elf64_Verneed, vn_next));
      const size_t copy = out.append(table.slice(at, sizeof(Elf64_Verneed)).bytes());
      out.append(versions.bytes());
      out.overwrite(copy + offsetof(Elf64_Verneed, vn_cnt), versions.size() / sizeof(Elf64_Vernaux), 2);
      out.overwrite(copy + offsetof(Elf64_Verneed, vn_file),
                    copy_name(table, at + offsetof(Elf64_Verneed, vn_file)), 4);
      out.overwrite(copy + offsetof(Elf64_Verneed, vn_aux), sizeof(Elf64_Verneed), 4);
      out.overwrite(copy + offsetof(Elf64_Verneed, vn_next), next != 0 ? out.size() - copy : 0, 4);
    }
  }

  // A definition's first name is its own. The others are those of its parents, which the loader passes over.
  void copy_definitions(std::uint64_t address) {
    const ByteView table = window(address, "version definitions");
    ByteWriter& out = tables_.definitions;
    for (std::uint64_t at = 0, next = 1; next != 0; at += next, ++tables_.definition_count) {
      if (table.u16(at) != VER_DEF_CURRENT)
        throw Malformed("its version definitions are in an unknown format");
      count_version();
      next = table.u32(at + offsetof(Elf64_Verdef, vd_next));
      const size_t copy = out.append(table.slice(at, sizeof(Elf64_Verdef)).bytes());
      out.append_number(copy_name(table, at + table.u32(at + offsetof(Elf64_Verdef, vd_aux))), 4);
      out.append_number(0, 4);  // no name follows
      out.overwrite(copy + offsetof(Elf64_Verdef, vd_cnt), 1, 2);
      out.overwrite(copy + offsetof(Elf64_Verdef, vd_aux), sizeof(Elf64_Verdef), 4);
      out.overwrite(copy + offsetof(Elf64_Verdef, vd_next), next != 0 ? out.size() - copy : 0, 4);
    }
  }

  VersionTables take() { return std::move(tables_); }

 private:
  ByteWriter copy_needed_versions(const ByteView& table, std::uint64_t at) {
    ByteWriter out(image_.header().little_endian);
    for (std::uint64_t next = 1; next != 0; at += next) {
      count_version();
      next = table.u32(at + offsetof(Elf64_Vernaux, vna_next));
      const size_t copy = out.append(table.slice(at, sizeof(Elf64_Vernaux)).bytes());
      out.overwrite(copy + offsetof(Elf64_Vernaux, vna_name),
                    copy_name(table, at + offsetof(Elf64_Vernaux, vna_name)), 4);
      out.overwrite(copy + offsetof(Elf64_Vernaux, vna_next), next != 0 ? sizeof(Elf64_Vernaux) : 0, 4);
    }
    return out;
  }

  // The tables have no stated size.
  ByteView window(std::uint64_t address, std::string_view what) {
    window_ = image_.read_at(
        address, std::clamp<std::uint64_t>(image_.available_at(address), 1, limits::elf_version_table), what);
    return image_.view(window_, what);
  }

  // Returns the new offset of the name that a field points to.
  size_t copy_name(const ByteView& table, std::uint64_t field) {
    const size_t offset = tables_.names.size();
    tables_.names.append(names_.take(table.u32(field))).push_back('\0');
    return offset;
  }

  void count_version() {
    if (++versions_ > limits::elf_versions)
      throw LimitExceeded(fmt::format("it has more than {} symbol versions", limits::elf_versions));
  }

  ElfImage& image_;
  DynamicNames& names_;
  VersionTables tables_;
  Buffer window_;
  std::uint64_t versions_ = 0;
};

}  // namespace

VersionTables copy_version_tables(ElfImage& image, const DynamicSection& dynamic, DynamicNames& names) {
  VersionCopier copier(image, names);
  if (const auto address = dynamic.find(DT_VERDEF)) copier.copy_definitions(*address);
  if (const auto address = dynamic.find(DT_VERNEED)) copier.copy_needs(*address);
  return copier.take();
}

}  // namespace wheelaudit::formats
