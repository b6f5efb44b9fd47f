
#include "scan/formats.hpp"

#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/formats/gpu/amd.hpp"
#include "wheelaudit/formats/gpu/nvidia.hpp"
#include "wheelaudit/formats/gpu/scanner.hpp"

namespace wheelaudit::scan {

namespace {

struct BinaryFormat {
  std::optional<Binary> (*recognise)(Bytes head, std::string_view name);
  std::vector<std::unique_ptr<Inspector> (*)(const File&, Binary&, ScanNotes&)> inspectors;
};

std::optional<Binary> binary_if(bool matches, Binary::Format format) {
  return matches ? std::optional(Binary{.format = format}) : std::nullopt;
}

std::optional<Binary> as_gpu_object(Bytes head, std::string_view /*name*/) {
  auto code = formats::read_loose_gpu_object(head);
  return code ? std::optional(Binary{.format = Binary::Format::gpu_code, .gpu = std::move(*code)})
              : std::nullopt;
}

std::optional<Binary> as_elf(Bytes head, std::string_view name) {
  return binary_if(starts_as_elf(head, name), Binary::Format::elf);
}

std::optional<Binary> as_static_archive(Bytes head, std::string_view /*name*/) {
  return binary_if(as_text(head).starts_with("!<arch>\n"), Binary::Format::static_archive);
}

std::optional<Binary> as_gpu_container(Bytes head, std::string_view /*name*/) {
  return binary_if(
      as_text(head).starts_with(formats::fatbin_magic) || formats::bundle_lookahead({head, "bundle"}) > 0,
      Binary::Format::gpu_code);
}

// Under any other name, WebAssembly is data for a browser or a runtime.
std::optional<Binary> as_web_assembly(Bytes head, std::string_view name) {
  std::optional<Binary> module = read_web_assembly(head);
  return module && is_shared_object_name(name) ? module : std::nullopt;
}

std::optional<Binary> as_foreign_binary(Bytes head, std::string_view /*name*/) {
  return read_foreign_binary(head);
}

// The first that recognises a file takes it. A GPU object is an ELF file too, so it comes before those.
const std::vector<BinaryFormat>& binary_formats() {
  static const std::vector<BinaryFormat> all{
      {as_gpu_object, {}},
      {as_elf, {inspect_elf, inspect_gpu_code}},
      {as_static_archive, {inspect_gpu_code}},
      {as_gpu_container, {inspect_gpu_code}},
      {as_web_assembly, {inspect_foreign}},
      {as_foreign_binary, {inspect_foreign}},
  };
  return all;
}

}  // namespace

Inspection start_inspection(Bytes head, const File& file, ScanNotes& notes) {
  Inspection inspection;
  const std::string_view name = file.name();
  for (const BinaryFormat& format : binary_formats()) {
    std::optional<Binary> binary = format.recognise(head, name);
    if (!binary) continue;
    inspection.binary = std::make_shared<Binary>(std::move(*binary));
    if (inspection.binary->is_foreign() && !is_tagged_for(file, inspection.binary->format)) break;
    for (const auto inspect : format.inspectors)
      inspection.inspectors.push_back(inspect(file, *inspection.binary, notes));
    break;
  }
  return inspection;
}

bool starts_as_elf(Bytes head, std::string_view name) {
  const std::string_view text = as_text(head);
  return text.starts_with(formats::elf_magic) ||
         (!text.empty() && formats::elf_magic.starts_with(text) && is_shared_object_name(name));
}

}  // namespace wheelaudit::scan
