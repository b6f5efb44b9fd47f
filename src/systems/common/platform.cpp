#include "systems/common/platform.hpp"

#include "wheelaudit/rules/binary_kind.hpp"

namespace wheelaudit::systems {

TagPlatform::TagPlatform(PlatformTag own_tag, std::string cpu_name, std::string machine)
    : tag(std::move(own_tag)), cpu_in_binaries(std::move(cpu_name)), machine_(std::move(machine)) {
  name = tag.text;
}

const Slice* TagPlatform::slice_of(const File& file) const {
  if (!file.is_native() || file.binary->format != format_for(tag)) return nullptr;
  for (const auto& slice : file.binary->slices)
    if (slice->is_native() && slice->architecture_name() == cpu_in_binaries && takes(*slice))
      return slice.get();
  return nullptr;
}

std::string TagPlatform::kind_of(const Binary& binary) const { return rules::describe_format(binary); }

const File& TagPlatform::promise(const std::string& library) const {
  const auto [file, is_new] = promises_.try_emplace(library);
  if (is_new)
    file->second = {.member = library,
                    .path = join_path(analysis::promised_folder, library),
                    .origin = File::Origin::promise};
  return file->second;
}

packaging::MarkerValues TagPlatform::markers() const {
  packaging::MarkerValues values = packaging::markers_of(tag);
  if (!machine_.empty()) values["platform_machine"] = machine_;
  return values;
}

}  // namespace wheelaudit::systems
