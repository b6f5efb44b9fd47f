#include "systems/linux/platform/glibc_symbols.hpp"

#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/systems/linux/platform/policy.hpp"

namespace wheelaudit::systems {

namespace {

// libc comes first.
const Row& glibc_files() {
  static const Row files = [] {
    Row names;
    for (const Row& row : read_table("libraries.tsv"))
      if (row[3] == "libc" && row[1].starts_with("manylinux")) names.push_back(row[0]);
    return names;
  }();
  return files;
}

std::string_view short_name(std::string_view file_name) {
  if (is_loader_name(file_name, Libc::glibc)) return "ld";
  return file_name.starts_with("lib") ? before(file_name.substr(3), ".") : "";
}

std::string_view definitions_of(std::string_view name, const Architecture& architecture) {
  static const SortedTable table("glibc-symbols.tsv");
  const Row row = table.find(name);
  const auto column = std::ranges::find(table.columns(), architecture.name) - table.columns().begin();
  return row.empty() ? "" : row.at(static_cast<size_t>(column));
}

}  // namespace

bool is_glibc_library(std::string_view file_name) {
  return contains(glibc_files(), file_name) || is_loader_name(file_name, Libc::glibc);
}

GlibcSymbol::GlibcSymbol(std::string_view name, std::string_view version, const Architecture& architecture) {
  Cursor wanted(version);
  if (!version.empty() && !wanted.take("GLIBC_")) return;
  for (Cursor words(definitions_of(name, architecture)); !words.at_end(); words.skip_blanks()) {
    const std::string_view library = words.take_until("@");
    const bool hidden = words.take_any({"@@", "@=", "@"}) == "@";
    const std::string_view number = words.take_until(": ");
    const std::string_view since = words.take(":") ? words.take_until(": ") : "";
    const std::string_view until = words.take(":") ? words.take_until(" ") : "";
    if (version.empty() ? !hidden : number == wanted.rest())
      serving_.push_back({library, Version::parse(since.empty() ? number : since),
                          until.empty() ? Version() : Version::parse(until)});
  }
}

Version GlibcSymbol::first_release() const {
  return serving_.empty() ? Version() : std::ranges::min(serving_, {}, &Definition::since).since;
}

Version GlibcSymbol::withdrawn_in() const {
  if (std::ranges::any_of(serving_, &Version::empty, &Definition::until) || serving_.empty()) return {};
  return std::ranges::max(serving_, {}, &Definition::until).until;
}

std::string GlibcSymbol::library_in(const Version& release) const {
  for (const std::string_view file : glibc_files())
    if (is_found_in(file, release)) return std::string(file);
  return "";
}

bool GlibcSymbol::is_found_in(std::string_view library, const Version& release) const {
  const std::string_view name = short_name(library);
  return was_ever_in(library) && std::ranges::any_of(serving_, [&](const Definition& each) {
           return (each.library == name || each.library == "c") && each.holds_in(release);
         });
}

bool GlibcSymbol::was_ever_in(std::string_view library) const {
  return contains(serving_, short_name(library), &Definition::library);
}

Version GlibcSymbol::always_found_from(std::string_view library) const {
  Version oldest;
  if (!was_ever_in(library)) return oldest;
  for (const Definition& start : serving_) {
    const auto leaves_gap = [&](const Definition& end) {
      return end.until > start.since && !is_found_in(library, end.until);
    };
    if ((oldest.empty() || start.since < oldest) && is_found_in(library, start.since) &&
        std::ranges::none_of(serving_, leaves_gap))
      oldest = start.since;
  }
  return oldest;
}

}  // namespace wheelaudit::systems
