#include "wheelaudit/systems/linux/platform/distribution.hpp"

namespace wheelaudit::systems {

namespace {

const std::vector<Row>& naming_rows() {
  static const std::vector<Row> rows = read_table("distribution-names.tsv");
  return rows;
}

const Row* naming_of(std::string_view name) {
  const auto row =
      std::ranges::find_if(naming_rows(), [&](const Row& each) { return name.starts_with(each[0]); });
  return row == naming_rows().end() ? nullptr : &*row;
}

// "sles" with 15 and 5, for `sles-15-sp5`, `SLES 15.5` or `sles:15sp5`.
std::pair<std::string, Strings> split_name(std::string_view name) {
  const std::string text = lower(name);
  size_t start = std::min(text.find_first_of("0123456789"), text.size());
  if (text.substr(0, start).ends_with("-p")) --start;  // ALT's p10
  constexpr auto separators = "-_:. ";
  return {join(split_any(text.substr(0, start), separators), "-"),
          split_any(replace_all(text.substr(start), "sp", "."), separators)};
}

}  // namespace

Policy Distribution::as_policy() const {
  return {PlatformTag::of(Libc::glibc, glibc(), architecture->name), limits, glibc()};
}

std::string Distribution::title() const {
  const Row* row = naming_of(name);
  return row != nullptr ? fmt::format("{} {}", (*row)[1], name.substr(row->front().size())) : name;
}

bool Distribution::is_well_known() const {
  const Row* row = naming_of(name);
  return row != nullptr && contains(split((*row)[3], ' '), name.substr(row->front().size()));
}

const std::vector<Distribution>& distributions() {
  static const std::vector<Distribution> all = [] {
    std::vector<Distribution> rows;
    for (const Row& row : read_table("distributions.tsv"))
      rows.push_back({std::string(row[0]), find_architecture(row[1]),
                      VersionLimits::from_cells(std::span(row).subspan(2))});
    std::ranges::stable_sort(
        rows, {}, [](const Distribution& each) { return std::pair(before(each.name, "-"), each.glibc()); });
    return rows;
  }();
  return all;
}

Strings spellings_of(const std::string& name) {
  Strings spellings{name};
  for (const Row& row : naming_rows())
    if (name.starts_with(row[0]))
      for (const std::string& alias : split_any(row[2]))
        spellings.push_back(alias + name.substr(row[0].size()));
  return spellings;
}

std::string canonical_distribution(std::string_view name) {
  const auto find_spelt = [](const std::string& spelling) -> std::string {
    for (const Distribution& distribution : distributions())
      if (contains(spellings_of(distribution.name), spelling)) return distribution.name;
    return "";
  };
  // The point releases of one release have the same libraries.
  auto [family, version] = split_name(name);
  if (name.size() > family.size() && is_digit(name[family.size()])) return "";
  for (; !version.empty(); version.pop_back()) {
    const std::string spelling = fmt::format("{}-{}", family, join(version, "."));
    for (const std::string& each : {spelling, spelling + ".0"})
      if (std::string found = find_spelt(each); !found.empty()) return found;
    // A service pack of SUSE's is a release of its own.
    if (version.size() == 2 && !find_spelt(fmt::format("{}-{}.0", family, version[0])).empty()) break;
    if (!parse_number(version.back()) && version.back() != "x") break;
  }
  return "";
}

std::string suggest_distribution(std::string_view name) {
  const auto [family, version] = split_name(name);
  const std::string spelt = version.empty() ? family : fmt::format("{}-{}", family, join(version, "."));
  if (!canonical_distribution(spelt).empty()) return fmt::format("; did you mean {}?", spelt);
  Strings alike{"host"};
  Strings releases;
  for (const std::string& known : distribution_names()) {
    const auto [known_family, known_version] = split_name(known);
    if (known_family == family) releases.push_back(join(known_version, "."));
    if (version.empty() || known_version[0] == version[0]) alike.push_back(known);
  }
  if (version.empty()) return did_you_mean(family, alike);
  if (releases.empty())
    return did_you_mean(spelt, alike, did_you_mean(fmt::format("{}-{}", family, version[0]), alike));
  std::erase_if(alike, [&](const std::string& known) { return split_name(known).first != family; });
  std::ranges::sort(releases, {}, [](const std::string& each) { return Version::parse(each); });
  return fmt::format("; the known releases of {} are {}, and `wheelaudit host` profiles any other{}", family,
                     listed(releases, releases.size()), did_you_mean(spelt, alike));
}

const Distribution* find_distribution(std::string_view canonical_name, const Architecture* architecture) {
  for (const Distribution& distribution : distributions())
    if (distribution.name == canonical_name && distribution.architecture == architecture)
      return &distribution;
  return nullptr;
}

std::optional<ShippedKernel> oldest_kernel(const LinuxPlatform& platform) {
  if (platform.kind == analysis::Platform::Kind::machine)
    return ShippedKernel{platform.name, platform.traits.kernel, true};
  static const std::vector<Row> rows = read_table("kernels.tsv");
  std::optional<ShippedKernel> oldest;
  for (const Row& row : rows) {
    const Distribution* system = find_distribution(row[0], platform.traits.architecture);
    if (system == nullptr) continue;
    const bool named = system->name == platform.distribution;
    const bool covered = platform.kind == analysis::Platform::Kind::tag && system->is_well_known() &&
                         system->glibc() >= platform.traits.version;
    if ((named || covered) && (!oldest || Version::parse(row[1]) < oldest->version))
      oldest = {system->title(), Version::parse(row[1]), named && row[2] == "only"};
  }
  return oldest;
}

Strings distribution_names() {
  Strings names;
  for (const Distribution& distribution : distributions()) append(names, spellings_of(distribution.name));
  sort_unique(names);
  return names;
}

}  // namespace wheelaudit::systems
