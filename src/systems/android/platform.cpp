#include "systems/android/bionic.hpp"
#include "wheelaudit/base/table.hpp"

namespace wheelaudit::systems {

namespace {

// The symbols of a release have the version LIBC_ and its letter, or from level 36 its number (bionic's
// libc.map.txt).
Version level_of_version(std::string_view version) {
  if (version.starts_with("LIBC_") && parse_number(version.substr(5)))
    return Version::parse(version.substr(5));
  constexpr std::string_view letters = "NOPQRSTUV";
  constexpr std::array<std::uint32_t, letters.size()> levels{24, 26, 28, 29, 30, 31, 33, 34, 35};
  const size_t place =
      version.size() == 6 && version.starts_with("LIBC_") ? letters.find(version.back()) : letters.size();
  return place < letters.size() ? Version{levels.at(place)} : Version();
}

class AndroidPlatform final : public TagPlatform {
 public:
  using TagPlatform::TagPlatform;

  std::vector<OsDemand> demands_of(const Slice& slice) const override {
    using enum OsDemand::Cause;
    const auto& elf = static_cast<const formats::ElfFacts&>(slice);
    std::vector<OsDemand> demands{{elf.android_level}};
    if (elf.has_hash_table && !elf.has_old_hash_table)
      demands.push_back({{23}, feature, "only a GNU hash table"});
    if (elf.tls_size > 0) demands.push_back({{29}, feature, "ELF thread-local storage"});
    if (elf.has_relr) demands.push_back({{30}, feature, "DT_RELR"});
    for (const std::string& library : elf.needed)
      demands.push_back({first_android_with(library), feature, library});
    for (const formats::Import& import : elf.imports)
      if (const formats::VersionNeed* need = elf.need_of(import); need != nullptr && !import.weak)
        demands.push_back({level_of_version(need->version), symbol, import.name});
    return demands;
  }

  bool refuses(const Slice& slice) const override {
    const auto& elf = static_cast<const formats::ElfFacts&>(slice);
    return std::ranges::any_of(bionic_refusals(elf),
                               [&](BionicRefusal each) { return hurts_devices(each, elf); });
  }
};

}  // namespace

Version first_android_with(std::string_view library) {
  static const SortedTable libraries("android-libraries.tsv");
  const Row row = libraries.find(library);
  return row.empty() ? Version() : Version::parse(row[1]);
}

std::uint64_t smallest_alignment(const formats::ElfFacts& elf) {
  return std::ranges::min(elf.segments, {}, &formats::LoadSegment::alignment).alignment;
}

std::vector<BionicRefusal> bionic_refusals(const formats::ElfFacts& elf) {
  using enum BionicRefusal;
  std::vector<BionicRefusal> refusals;
  if (elf.header.is_64_bit && smallest_alignment(elf) < 16 * limits::kib) refusals.push_back(small_pages);
  if (elf.has_text_relocations) refusals.push_back(text_relocations);
  // The kernel maps a program, and minds neither of these.
  if (elf.is_program()) return refusals;
  if (std::ranges::any_of(elf.segments,
                          [](const formats::LoadSegment& each) { return each.writable && each.executable; }))
    refusals.push_back(writable_code);
  if (!elf.has_section_table) refusals.push_back(no_section_table);
  return refusals;
}

bool hurts_devices(BionicRefusal refusal, const formats::ElfFacts& elf) {
  return refusal != BionicRefusal::small_pages || elf.architecture->name == "aarch64";
}

std::unique_ptr<TagPlatform> make_android_platform(const PlatformTag& tag) {
  static const std::map<std::string, std::string> cpus{
      {"arm64_v8a", "aarch64"}, {"armeabi_v7a", "armv7l"}, {"x86", "i686"}, {"x86_64", "x86_64"}};
  const auto cpu = cpus.find(tag.architecture);
  if (cpu == cpus.end()) return nullptr;
  // A 32-bit Python may run on a 64-bit machine.
  return std::make_unique<AndroidPlatform>(tag, cpu->second, mentions(cpu->second, "64") ? cpu->second : "");
}

}  // namespace wheelaudit::systems
