
#include "wheelaudit/systems/linux/platform/policy.hpp"

#include "systems/linux/platform/glibc_symbols.hpp"
#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::systems {

namespace {

const std::vector<PromisedLibrary>& promised_libraries() {
  static const auto all = transformed(read_table("libraries.tsv"), [](const Row& row) {
    return PromisedLibrary{std::string(row[0]), PlatformTag::parse(row[1]),
                           split_any(row[2]),   row[3] == "libc",
                           row[3] == "gcc",     split_any(row[3])};
  });
  return all;
}

struct Ban {
  PlatformTag until;
  std::string_view library;
  Row symbols;
};

const std::vector<Ban>& bans_by_library() {
  static const auto all = transformed(read_table("banned-symbols.tsv"), [](const Row& row) {
    return Ban{PlatformTag::parse(row[0]), row[1], split(row[2], ' ')};
  });
  return all;
}

bool is_in_family(std::string_view version, std::string_view family) {
  return version.size() > family.size() && version.starts_with(family) && version[family.size()] == '_';
}

}  // namespace

VersionLimits VersionLimits::from_cells(std::span<const std::string_view> cells) {
  VersionLimits limits{.named = split_any(cells.back())};
  for (size_t i = 0; i < version_families.size(); ++i) limits.highest[i] = Version::parse(cells[i]);
  return limits;
}

Answer VersionLimits::allows(std::string_view version) const {
  const auto* family = std::ranges::find_if(
      version_families, [&](std::string_view each) { return is_in_family(version, each); });
  if (family == version_families.end()) return Answer::unknown;
  const Version number = Version::parse(version.substr(family->size() + 1));
  // Every glibc defines GLIBC_PRIVATE. Using it is a fault of another kind.
  return answer_of(number.empty() ? contains(named, version) || version == "GLIBC_PRIVATE"
                                  : number <= highest_in(*family));
}

Version VersionLimits::highest_in(std::string_view family) const {
  const auto* found = std::ranges::find(version_families, family);
  return found == version_families.end() ? formats::highest_in_family(named, family)
                                         : highest[static_cast<size_t>(found - version_families.begin())];
}

std::vector<Policy> Policy::tables(Libc libc, std::string_view architecture) {
  static const std::vector<Row> rows = read_table("versions.tsv");
  std::vector<Policy> policies;
  for (const Row& row : rows) {
    if (row[2] != architecture || row[0].starts_with("musl") != (libc == Libc::musl)) continue;
    const PlatformTag tag = PlatformTag::parse(fmt::format("{}_{}", row[0], architecture));
    policies.push_back({tag, VersionLimits::from_cells(std::span(row).subspan(3)), tag.libc_version});
  }
  return policies;
}

std::optional<Policy> Policy::of(const PlatformTag& tag) {
  const Architecture* architecture = find_architecture(tag.architecture);
  if (tag.libc == Libc::none || architecture == nullptr) return std::nullopt;
  const std::vector<Policy> all = tables(tag.libc, architecture->name);
  if (all.empty()) return std::nullopt;
  Policy policy = all.front();
  for (const Policy& table : all)
    if (table.tag.libc_version <= tag.libc_version) policy = table;
  if (tag.libc == Libc::glibc && policy.tag.libc_version != tag.libc_version)
    policy.limits.highest[0] = tag.libc_version;
  if (tag.libc == Libc::glibc && tag.libc_version >= Version{2, 43})
    append(policy.limits.named, {"GLIBC_ABI_DT_X86_64_PLT", "GLIBC_ABI_GNU2_TLS", "GLIBC_ABI_GNU_TLS"});
  policy.tag = tag;
  return policy;
}

const PromisedLibrary* Policy::library(std::string_view name) const {
  if (is_loader_name(name, tag.libc)) name = tag.libc == Libc::musl ? "libc.so" : "libc.so.6";
  for (const PromisedLibrary& each : promised_libraries())
    if (each.name == name && each.since.libc == tag.libc && each.since.libc_version <= table) return &each;
  return nullptr;
}

Row Policy::banned_symbols(std::string_view library) const {
  Row symbols;
  for (const Ban& ban : bans_by_library())
    if (ban.library == library && ban.until.libc == tag.libc && table <= ban.until.libc_version)
      append(symbols, ban.symbols);
  return symbols;
}

Version libc_release_with(std::string_view symbol, Libc libc, const Architecture& architecture) {
  if (libc != Libc::musl) return GlibcSymbol(symbol, "", architecture).first_release();
  static const SortedTable musl("musl-symbols.tsv");
  const Row row = musl.find(symbol);
  return row.empty() ? Version() : Version::parse(row[1]);
}

bool is_loader_name(std::string_view name, Libc libc) {
  if (libc == Libc::glibc) return name.starts_with("ld-linux") || name.starts_with("ld64.so.");
  constexpr std::array reserved{"libc.",  "libpthread.", "librt.",   "libm.",
                                "libdl.", "libutil.",    "libxnet.", "ld-musl-"};
  return std::ranges::any_of(reserved, [&](const char* start) { return name.starts_with(start); });
}

}  // namespace wheelaudit::systems
