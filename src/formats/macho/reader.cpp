#include "wheelaudit/formats/macho/reader.hpp"

#include "formats/macho/tables.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

namespace {

class SliceReader {
 public:
  SliceReader(Source& file, const FileRange& slice) : file_(file), slice_(slice) {}

  void read(MachOFacts& facts, const EarlyPageHashes& early) const {
    const Buffer header = part({0, std::min(mach_header_size, slice_.size)}, "header");
    const std::optional<std::uint64_t> size = size_of_commands({header.bytes(), "header"});
    if (!size) return;
    const SliceLayout layout({part({0, *size}, "load commands").bytes(), "load commands"}, slice_.size);
    decode_load_commands(layout, facts);
    facts.segments = layout.segments;
    facts.uuid_count = layout.uuid_count;
    facts.install_name_count = layout.install_name_count;
    facts.is_for_shared_cache = layout.is_for_shared_cache;
    if (!layout.segments.empty() && layout.symbol_names.size > 0)
      facts.symbol_names_offset = layout.symbol_names.offset;
    read_symbols(layout, facts);
    if (facts.cpu != "arm64" || facts.build_for(AppleSystem::macos) == nullptr) return;
    facts.signature = layout.signature
                          ? check_signature(file_, slice_, part(*layout.signature, "signature").bytes(),
                                            layout.signature->offset, early)
                          : CodeSignature{CodeSignature::State::absent};
  }

 private:
  Buffer part(const FileRange& range, std::string_view what) const {
    require_range(range.offset, range.size, slice_.size, what);
    require_small_table(range.size, what);
    return file_.read(slice_.offset + range.offset, range.size, what);
  }

  void read_symbols(const SliceLayout& layout, MachOFacts& facts) const {
    for (const FileRange& table : layout.bindings)
      read_binding_opcodes(part(table, "table of imports").bytes(), facts);
    facts.has_chained_fixups = layout.chained_fixups.has_value();
    if (layout.chained_fixups && layout.chained_fixups->size > 0)
      read_chained_imports(part(*layout.chained_fixups, "table of imports").bytes(), facts);
    std::ranges::sort(facts.imports);
    facts.imports.erase(std::ranges::unique(facts.imports).begin(), facts.imports.end());

    if (!layout.exports) return;
    facts.exports.emplace(part(*layout.exports, "export trie"));
    for (const char* prefix : {"_PyInit", "_PyModExport"})
      for (const std::string& name : facts.exports->starting_with(prefix))
        if (is_module_entry_point(name.substr(1))) facts.module_entry_points.push_back(name.substr(1));
  }

  Source& file_;
  FileRange slice_;
};

}  // namespace

Slices MachOReader::finish(Source& file) {
  const Buffer head = file.read(0, std::min(file.size(), 4 * limits::kib), "header");
  Slices slices;
  for (const auto& [cpu, range] : list_mach_o_slices(head.bytes(), file.size())) {
    require_uncut(range.offset, range.size, file.size(), "its " + cpu + " slice");
    const auto facts = std::make_shared<MachOFacts>();
    facts->cpu = cpu;
    SliceReader(file, range).read(*facts, page_hashes_);
    if (facts->is_native()) facts->code = code_.finish(file, range, *facts);
    slices.push_back(facts);
  }
  return slices;
}

}  // namespace wheelaudit::formats
