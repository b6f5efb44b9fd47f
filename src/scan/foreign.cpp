#include "wheelaudit/scan/foreign.hpp"

#include "wheelaudit/model/errors.hpp"

namespace wheelaudit {

namespace {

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
  const std::uint64_t entry_size = header.u32(0) == 0xCAFEBABF ? 32 : 20;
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
      if ((view.u32(0) | 1) == 0xFEEDFACF)
        return Binary{.format = Binary::Format::mach_o, .cpus = {mach_o_cpu(view.u32(4))}};
    if ((big.u32(0) | 1) == 0xCAFEBABF && !universal_cpus(big).empty())
      return Binary{.format = Binary::Format::mach_o, .cpus = universal_cpus(big)};
    if (little.text(0, 2) == "MZ" && little.from(little.u32(0x3C)).u32(0) == 0x4550)
      return Binary{.format = Binary::Format::pe, .cpus = {pe_cpu(little.from(little.u32(0x3C)).u16(4))}};
  } catch (const Malformed&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace wheelaudit
