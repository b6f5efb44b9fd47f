// Recognises the formats other than ELF, and reads their CPUs. That is all that matters of such a file where
// no loader takes it, as of a Windows launcher in a Linux wheel.
#include "scan/formats.hpp"
#include "wheelaudit/formats/macho/layout.hpp"
#include "wheelaudit/formats/pe/image.hpp"
#include "wheelaudit/formats/wasm/reader.hpp"

namespace wheelaudit::scan {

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

}  // namespace

std::optional<Binary> read_foreign_binary(Bytes head) {
  if (const auto cpu = formats::pe_cpu_of(head)) return foreign_binary(Binary::Format::pe, {*cpu});
  const Strings cpus = transformed(formats::list_mach_o_slices(head, head.size()), &formats::SlicePlace::cpu);
  if (cpus.empty()) return std::nullopt;
  return foreign_binary(Binary::Format::mach_o, cpus);
}

std::optional<Binary> read_web_assembly(Bytes head) {
  if (!as_text(head).starts_with(formats::wasm_magic)) return std::nullopt;
  return foreign_binary(Binary::Format::web_assembly, {"wasm32"});
}

}  // namespace wheelaudit::scan
