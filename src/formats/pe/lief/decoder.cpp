#include "formats/pe/decoder.hpp"

#include <LIEF/BinaryStream/BinaryStream.hpp>
#include <LIEF/PE/Binary.hpp>
#include <LIEF/PE/ImportEntry.hpp>
#include <LIEF/PE/Parser.hpp>

#include "wheelaudit/base/io/lief.hpp"

namespace wheelaudit::formats {

namespace {

namespace lief = LIEF::PE;

class ImportStream final : public LIEF::BinaryStream {
 public:
  // LIEF owns the stream and is not written for exceptions, so the first one waits in `failure`.
  ImportStream(PeImage& image, std::exception_ptr& failure)
      : BinaryStream(STREAM_TYPE::UNKNOWN), image_(image), failure_(failure) {}

  std::uint64_t size() const override { return image_.file().size(); }

  // This is how LIEF takes a copy of a section, and of what follows the last.
  LIEF::ok_error_t peek_data(std::vector<std::uint8_t>& /*out*/, std::uint64_t /*offset*/,
                             std::uint64_t /*size*/, std::uint64_t /*address*/) override {
    return LIEF::ok();
  }

  LIEF::result<const void*> read_at(std::uint64_t offset, std::uint64_t size,
                                    std::uint64_t /*address*/) const override {
    try {
      if (!failure_) return read(offset, size);
    } catch (const std::runtime_error&) {
      failure_ = std::current_exception();
    }
    return make_error_code(lief_errors::read_error);
  }

 private:
  const void* read(std::uint64_t offset, std::uint64_t size) const {
    require_range(offset, size, this->size(), "table of imports");
    bytes_read_ += size;
    if (bytes_read_ > limits::pe_imports)
      throw LimitExceeded(fmt::format("its imports take more than {}", human_size(limits::pe_imports)));
    if (const Bytes headers = image_.pruned_headers(); offset + size <= headers.size())
      return headers.data() + offset;
    if (const Bytes block = image_.file().from(offset, "table of imports"); size <= block.size())
      return block.data();
    seam_.resize(size);
    image_.file().copy(offset, seam_, "table of imports");
    return seam_.data();
  }

  PeImage& image_;
  std::exception_ptr& failure_;
  mutable std::uint64_t bytes_read_ = 0;
  mutable std::vector<std::uint8_t> seam_;
};

// Drivers and firmware are for other loaders. So is a .NET assembly, which may claim any CPU.
PeFacts::Type type_of(const lief::Binary& binary, const PeImage& image) {
  using enum lief::OptionalHeader::SUBSYSTEM;
  const auto subsystem = binary.optional_header().subsystem();
  const bool is_assembly =
      image.directory(PeImage::Directory::dot_net).address != 0 && binary.imports().size() <= 1;
  if (is_assembly || (subsystem != WINDOWS_GUI && subsystem != WINDOWS_CUI)) return PeFacts::Type::other;
  return binary.header().has_characteristic(lief::Header::CHARACTERISTICS::DLL) ? PeFacts::Type::library
                                                                                : PeFacts::Type::program;
}

PeFacts::Imports imports_of(const lief::Import& import) {
  PeFacts::Imports imports{.dll = lower(import.name()), .slots = import.import_address_table_rva()};
  for (const auto& entry : import.entries())
    imports.symbols.push_back(entry.is_ordinal() ? fmt::format("#{}", entry.ordinal()) : entry.name());
  return imports;
}

}  // namespace

void decode_headers_and_imports(PeImage& image, PeFacts& facts) {
  silence_lief();
  lief::ParserConfig config;
  config.parse_signature = config.parse_exports = config.parse_rsrc = config.parse_reloc = false;
  std::exception_ptr failure;
  const auto binary = lief::Parser::parse(std::make_unique<ImportStream>(image, failure), config);
  if (failure) std::rethrow_exception(failure);
  if (!binary) throw Malformed("its headers cannot be decoded");
  facts.type = type_of(*binary, image);
  facts.linker = {binary->optional_header().major_linker_version(),
                  binary->optional_header().minor_linker_version()};
  for (const lief::Import& import : binary->imports()) facts.imports.push_back(imports_of(import));
}

}  // namespace wheelaudit::formats
