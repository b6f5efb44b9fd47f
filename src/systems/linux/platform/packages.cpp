#include "wheelaudit/systems/linux/platform/packages.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/model/library_name.hpp"

namespace wheelaudit::systems {

namespace {

Row debian_row_of(std::string_view library) {
  static const SortedTable table("debian-libraries.tsv");
  return table.find(library);
}

// Ubuntu takes its names from Debian, so the release with the nearest glibc serves for it too.
std::string debian_package_with(const std::string& library, const Version& glibc) {
  const Row row = debian_row_of(library);
  if (row.empty()) return "";
  size_t column = glibc < Version{2, 34} ? 1 : glibc < Version{2, 39} ? 2 : 3;
  while (row[column] == "=") --column;
  return std::string(row[column]);
}

// The name goes into a command that someone will paste.
bool is_plain_soname(std::string_view name) {
  return name.starts_with("lib") && mentions(name, ".so") && !has_repair_hash(name) &&
         std::ranges::all_of(name, [](char c) { return is_alphanumeric(c) || mentions("._+-", {&c, 1}); });
}

}  // namespace

std::string package_manager_of(std::string_view id, const LoaderTraits& traits) {
  static const std::vector<Row> rows = read_table("package-managers.tsv");
  const auto row =
      std::ranges::find_if(rows, [&](const Row& each) { return contains(split(each[1], ' '), id); });
  if (row == rows.end()) return "";
  const bool is_before_dnf = (*row)[0] == "dnf" && traits.version < Version{2, 28};
  return std::string(is_before_dnf ? "yum" : (*row)[0]);
}

OperatingSystem parse_os_release(std::string_view text, const LoaderTraits& traits) {
  std::map<std::string, std::string> fields;
  for (const auto& [key, value] : split_assignments(text))
    fields[key] = join(split_any(trim(value), "\"'"), "");
  OperatingSystem system{std::string(trim(fields["NAME"] + " " + fields["VERSION_ID"]))};
  for (const std::string& id : split_any(fields["ID"] + " " + fields["ID_LIKE"]))
    if (system.package_manager.empty()) system.package_manager = package_manager_of(id, traits);
  // Only Debian and its kin keep libraries in a folder such as lib/x86_64-linux-gnu.
  if (system.package_manager.empty() &&
      traits.lib_token == fmt::format("lib/{}", traits.architecture->triplet))
    system.package_manager = package_manager_of("debian", traits);
  return system;
}

std::string install_command(std::string_view package_manager) {
  if (package_manager == "apk") return "apk add";
  const bool is_known = contains(std::array{"apt-get", "dnf", "yum", "zypper"}, package_manager);
  return is_known ? fmt::format("{} install", package_manager) : "";
}

bool is_packaged_library(std::string_view library) { return !debian_row_of(library).empty(); }

std::string package_with(const std::string& library, std::string_view package_manager,
                         const LoaderTraits& traits) {
  if (install_command(package_manager).empty() || !is_plain_soname(library)) return "";
  if (package_manager == "apt-get") return debian_package_with(library, traits.version);
  if (package_manager == "apk") return "so:" + library;
  return traits.architecture->is_64_bit ? library + "()(64bit)" : library;
}

}  // namespace wheelaudit::systems
