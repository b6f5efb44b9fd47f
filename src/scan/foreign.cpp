#include "wheelaudit/scan/foreign.hpp"

#include "wheelaudit/model/errors.hpp"

namespace wheelaudit {

namespace {

struct ForeignSlice final : Slice {
  explicit ForeignSlice(std::string name) : cpu(std::move(name)) {}
  std::string architecture_name() const override { return cpu; }

  std::string cpu;
};

Binary foreign_binary(Binary::Format format, const Strings& cpus) {
  Binary binary{.format = format};
  for (const std::string& cpu : cpus) binary.slices.push_back(std::make_shared<ForeignSlice>(cpu));
  return binary;
}

// A magic number has a twin for 64 bits, which is higher by one.
constexpr std::uint32_t mach_o_magic_64 = 0xFEEDFACF;
constexpr std::uint32_t universal_magic_64 = 0xCAFEBABF;
constexpr std::uint64_t pe_offset_field = 0x3C;
constexpr std::uint32_t pe_magic = 0x4550;  // "PE" and two zeros

// Bit 24 marks a 64-bit CPU.
std::string mach_o_cpu(std::uint32_t type) {
  switch (type) {
    case 7:
      return "i386";
    case 0x01000007:
      return "x86_64";
    case 0x0100000C:
      return "arm64";
    case 18:
      return "ppc";
    case 0x01000012:
      return "ppc64";
    default:
      return fmt::format("CPU type {:#x}", type);
  }
}

std::string pe_cpu(std::uint16_t machine) {
  switch (machine) {
    case 0x014C:
      return "win32";
    case 0x8664:
      return "amd64";
    case 0xAA64:
      return "arm64";
    case 0x0200:
      return "ia64";
    default:
      return fmt::format("machine {:#x}", machine);
  }
}

Strings universal_cpus(const ByteView& header) {
  // A Java class has the same magic, followed by a version of 45 or more.
  constexpr std::uint32_t most_slices = 20;
  const std::uint64_t entry_size = header.u32(0) == universal_magic_64 ? 32 : 20;
  Strings cpus;
  for (std::uint32_t i = 0; i < header.u32(4) && header.u32(4) <= most_slices; ++i)
    cpus.push_back(mach_o_cpu(header.u32(8 + i * entry_size)));
  return cpus;
}

}  // namespace

std::optional<Binary> read_foreign_binary(Bytes head) {
  if (head.size() < 8) return std::nullopt;
  const ByteView little(head, "header");
  const ByteView big(head, "header", false);
  try {
    for (const ByteView& view : {little, big})
      if ((view.u32(0) | 1) == mach_o_magic_64)
        return foreign_binary(Binary::Format::mach_o, {mach_o_cpu(view.u32(4))});
    if ((big.u32(0) | 1) == universal_magic_64 && !universal_cpus(big).empty())
      return foreign_binary(Binary::Format::mach_o, universal_cpus(big));
    if (little.text(0, 2) != "MZ") return std::nullopt;
    const ByteView pe = little.from(little.u32(pe_offset_field));
    if (pe.u32(0) == pe_magic) return foreign_binary(Binary::Format::pe, {pe_cpu(pe.u16(4))});
  } catch (const Malformed&) {
    return std::nullopt;
  }
  return std::nullopt;
}

std::optional<Binary> read_web_assembly(Bytes head) {
  constexpr std::string_view magic_and_version("\0asm\1\0\0\0", 8);
  if (!as_text(head).starts_with(magic_and_version)) return std::nullopt;
  return foreign_binary(Binary::Format::web_assembly, {"wasm32"});
}

}  // namespace wheelaudit
