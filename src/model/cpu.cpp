#include "wheelaudit/model/cpu.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/base/version.hpp"

namespace wheelaudit::inline model {

namespace {

// clang-format off
constexpr std::array<std::string_view, extension_count> extension_names{
    "SSE3", "SSSE3", "SSE4.1", "SSE4.2", "POPCNT", "CX16", "AES", "PCLMUL",
    "AVX", "F16C", "RDRAND", "AVX2", "FMA", "BMI1", "BMI2", "LZCNT", "MOVBE", "ADX", "RDSEED", "SHA", "VAES",
    "GFNI", "AVX-VNNI", "SSE4a", "FMA4", "XOP",
    "AVX-512", "AVX512-VNNI", "AVX512-IFMA", "AVX512-VBMI", "AVX512-VBMI2", "AVX512-BITALG", "AVX512-VPOPCNTDQ",
    "AVX512-BF16", "AVX512-FP16", "AMX",
    "CRC32", "LSE", "RDM", "FP16", "DotProd", "RCpc", "FCMA", "PAuth", "RCpc2", "I8MM", "BF16", "SVE"};
// clang-format on

struct CpuModel {
  bool is_level() const { return family.empty(); }

  std::string_view architecture;
  Strings names;
  std::string_view family;
  std::string_view title;
  Extensions has;
};

const std::vector<CpuModel>& cpu_models() {
  static const auto all = transformed(read_table("cpus.tsv"), [](const Row& row) {
    return CpuModel{row[0], split_any(row[1]), row[2], row[3], Extensions::named(split_any(row[4]))};
  });
  return all;
}

// People write x86_64_v3, Zen 2 and ARMv8.2-A.
std::string without_punctuation(std::string_view name) {
  std::string plain = lower(trim(name));
  if (plain.starts_with("armv") && plain.ends_with('a')) plain.pop_back();
  std::erase_if(plain, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return plain;
}

}  // namespace

Extensions Extensions::named(const Strings& names) {
  Extensions all;
  for (const std::string& name : names)
    if (const auto* found = std::ranges::find(extension_names, name); found != extension_names.end())
      all |= static_cast<Extension>(found - extension_names.begin());
  return all;
}

std::vector<Extension> Extensions::list() const {
  std::vector<Extension> all;
  for (std::uint64_t rest = bits_; rest != 0; rest &= rest - 1)
    all.push_back(static_cast<Extension>(std::countr_zero(rest)));
  return all;
}

Strings Extensions::names() const {
  return transformed(list(), [](Extension each) { return std::string(name_of(each)); });
}

std::string_view name_of(Extension extension) { return extension_names[static_cast<size_t>(extension)]; }

Rarity rarity_of(Extensions extensions) {
  using enum Extension;
  if (!(extensions & (Extensions::between(sse4a, amx) | sve)).empty()) return Rarity::most;
  return (Extensions::between(sse3, cx16) | crc32).has(extensions) ? Rarity::hardly_any : Rarity::some;
}

std::string level_for(Extensions extensions, std::string_view architecture) {
  std::string level;
  Extensions covered;
  for (const CpuModel& model : cpu_models()) {
    if (!model.is_level() || model.architecture != architecture) continue;
    if (level.empty() || !((model.has - covered) & extensions).empty()) level = model.names[0];
    covered |= model.has;
  }
  return level;
}

std::string level_within(Extensions extensions, std::string_view architecture) {
  std::string level;
  for (const CpuModel& model : cpu_models())
    if (model.is_level() && model.architecture == architecture && extensions.has(model.has))
      level = model.names[0];
  return level;
}

bool is_higher_level(std::string_view level, std::string_view than) {
  const auto number = [](std::string_view name) { return Version::parse(name.substr(name.rfind('v') + 1)); };
  return number(level) > number(than);
}

Extensions of_x86_level(int level) {
  return level < 2 ? Extensions() : parse_cpu(fmt::format("x86-64-v{}", std::min(level, 4))).has;
}

int x86_level_within(Extensions extensions) {
  int level = 1;
  while (level < 4 && extensions.has(of_x86_level(level + 1))) ++level;
  return level;
}

Cpu cpu_with(std::string name, std::string_view architecture, Extensions has, bool is_intel) {
  return {std::move(name), std::string(architecture), has,
          Extensions::between(Extension::sse3, Extension::sve) - has, is_intel};
}

Cpu parse_cpu(const std::string& text) {
  if (text.empty()) return {};
  const std::string plain = without_punctuation(text);
  if (plain == "host" || plain == "native") return host_cpu();
  Strings known;
  for (const CpuModel& model : cpu_models()) {
    for (const std::string& name : model.names)
      if (without_punctuation(name) == plain)
        return cpu_with(name, model.architecture, model.has, model.family.starts_with("Intel"));
    append(known, model.names);
  }
  throw Failure(fmt::format("unknown CPU '{}'{}", text,
                            did_you_mean(lower(text), known, "; see `wheelaudit list cpus`")));
}

Cpu cpu_for(std::span<const Cpu> given, std::string_view architecture) {
  const auto found = std::ranges::find(given.rbegin(), given.rend(), architecture, &Cpu::architecture);
  return found == given.rend() ? Cpu() : *found;
}

Strings cpus_lacking(Extensions extensions, std::string_view architecture) {
  Strings phrases;
  const std::vector<CpuModel>& models = cpu_models();
  for (auto first = models.begin(); first != models.end();) {
    const auto end =
        std::find_if(first, models.end(), [&](const CpuModel& each) { return each.family != first->family; });
    const std::span<const CpuModel> family(std::exchange(first, end), end);
    if (family[0].is_level() || family[0].architecture != architecture) continue;
    Strings titles;
    for (const CpuModel& model : family)
      if (!model.has.has(extensions)) titles.emplace_back(model.title);
    if (titles.empty()) continue;
    const bool is_a_run = titles.size() > 1 && family[titles.size() - 1].title == titles.back();
    phrases.push_back(is_a_run ? fmt::format("{} up to {}", family[0].family, titles.back())
                               : fmt::format("{} {}", family[0].family, listed(titles, 9)));
  }
  return phrases;
}

}  // namespace wheelaudit::inline model
