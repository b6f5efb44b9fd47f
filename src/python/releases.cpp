#include "wheelaudit/python/releases.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/packaging/requires_python.hpp"

namespace wheelaudit::python {

namespace {

const SortedTable& symbol_table() {
  static const SortedTable table("python-symbols.tsv");
  return table;
}

// Past the last if the table has none for it.
size_t column_of(std::string_view series) {
  const Row& columns = symbol_table().columns();
  return static_cast<size_t>(std::ranges::find(columns, series) - columns.begin());
}

// As in packaging.tags.
bool is_installed_by(const PythonTag& tag, const PythonInstallation& python) {
  if (tag.implementation == "py")
    return tag.abi == "none" && tag.version[0] == 3 && tag.version <= python.version;
  if (tag.implementation != "cp") return false;
  if (tag.is_stable_abi())
    return tag.version <= python.version && (tag.abi == "abi3t") == python.free_threaded;
  const std::string own = "cp" + replace_all(series_of(python), ".", "");
  return tag.version == python.version && (tag.abi == "none" || tag.abi == own || tag.abi == own + "m");
}

}  // namespace

std::string series_of(const PythonInstallation& python) {
  return python.version.text() + (python.free_threaded ? "t" : "");
}

std::uint32_t newest_cpython_minor() {
  return Version::parse(before(symbol_table().columns().back(), "t"))[1];
}

std::vector<PythonInstallation> cpythons_served_by(const Package& wheel, std::uint32_t oldest,
                                                   std::uint32_t newest) {
  const std::vector<PythonTag> tags = wheel.name.python_tags();
  const std::string allowed = wheel.metadata ? wheel.metadata->get("Requires-Python") : "";

  std::vector<PythonInstallation> pythons;
  for (std::uint32_t minor = oldest; minor <= newest; ++minor) {
    for (const bool free_threaded : {false, true}) {
      const PythonInstallation python{.version = {3, minor}, .free_threaded = free_threaded};
      if ((!free_threaded || minor >= 13) &&
          std::ranges::any_of(tags, [&](const PythonTag& tag) { return is_installed_by(tag, python); }) &&
          packaging::admits_python(allowed, python.version))
        pythons.push_back(python);
    }
  }
  return pythons;
}

CPythonSymbol::CPythonSymbol(std::string_view name) : cells_(symbol_table().find(name)) {}

// A debug build exports more.
bool CPythonSymbol::is_known(const PythonInstallation& python) {
  return python.implementation == "cp" && !python.abi.ends_with('d') && python.version >= Version{3, 8} &&
         column_of(series_of(python)) < symbol_table().columns().size();
}

std::optional<PatchRange> CPythonSymbol::patches_in(const PythonInstallation& python) const {
  const size_t column = column_of(series_of(python));
  if (column >= cells_.size() || cells_[column].empty()) return std::nullopt;
  const std::vector<std::string_view> ends = split(cells_[column], '-');
  return PatchRange{static_cast<std::uint32_t>(parse_number(ends.front()).value_or(0)),
                    static_cast<std::uint32_t>(parse_number(ends.back()).value_or(UINT32_MAX))};
}

std::string CPythonSymbol::history_for(const PythonInstallation& python) const {
  if (cells_.empty()) return "in no CPython";
  if (const auto patches = patches_in(python))
    return patches->first > 0 ? fmt::format("added in {}.{}", python.version.text(), patches->first)
                              : fmt::format("removed after {}.{}", python.version.text(), patches->last);
  std::string earlier;
  const Row& columns = symbol_table().columns();
  for (size_t column = 1; column < cells_.size(); ++column) {
    const Version series = Version::parse(before(columns[column], "t"));
    if (cells_[column].empty()) continue;
    if (series == python.version) return python.free_threaded ? "only with the GIL" : "only free-threaded";
    if (series > python.version) return fmt::format("added in {}", columns[column]);
    earlier = series.text();
  }
  return "last in " + earlier;
}

const std::vector<NumpyRelease>& numpy_releases() {
  static const auto all = transformed(read_table("numpy-releases.tsv"), [](const Row& row) {
    const auto hex = [&](size_t column) {
      return static_cast<std::uint32_t>(*parse_number(row[column], 16));
    };
    return NumpyRelease{std::string(row[0]), hex(1), hex(2), split_any(row[3])};
  });
  return all;
}

std::optional<NumpyRelease> numpy_release(const std::string& version) {
  const Strings parts = split_any(version, ".abrc+");
  const Version series = parts.size() >= 2 ? Version::parse(parts[0] + "." + parts[1]) : Version();
  std::optional<NumpyRelease> nearest;
  for (const NumpyRelease& release : numpy_releases())
    if (const Version known = Version::parse(release.version); Version{known[0], known[1]} <= series)
      nearest = {version, release.abi, release.api};
  return nearest;
}

}  // namespace wheelaudit::python
