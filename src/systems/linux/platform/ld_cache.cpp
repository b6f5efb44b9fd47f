#include "wheelaudit/systems/linux/platform/ld_cache.hpp"

#include <climits>

#include "systems/linux/platform/hwcaps.hpp"

namespace wheelaudit::systems {

namespace {

Strings::const_iterator subfolder_of(std::string_view path, const Strings& subfolders) {
  return std::ranges::find_if(subfolders,
                              [&](const std::string& each) { return parent_of(path).ends_with("/" + each); });
}

// An entry for some CPUs only has capability bits. Under glibc-hwcaps, ten of them hold the x86-64 level
// that the library's own note asks for, counted from 0.
bool suits_cpu(std::uint64_t capabilities, std::string_view path, const Strings& subfolders) {
  constexpr std::uint64_t under_hwcaps = std::uint64_t{1} << 62;
  const std::uint64_t level = capabilities >> 32 & 0x3FF;
  if (capabilities == 0) return true;
  if (subfolder_of(path, subfolders) == subfolders.end()) return false;
  return (capabilities & under_hwcaps) == 0 || std::cmp_less(level, level_of_best(subfolders));
}

}  // namespace

LibraryCache parse_ld_cache(Bytes bytes, const Architecture& architecture, const Strings& subfolders) {
  LibraryCache cache;
  try {
    const ByteView whole(bytes, "ld.so.cache", architecture.little_endian);
    const auto add_entries = [&](const ByteView& entries, size_t entry_size, const ByteView& strings) {
      for (size_t at = 0; at < entries.size(); at += entry_size) {
        const std::string_view name = strings.c_string(entries.u32(at + 4));
        const std::string_view path = strings.c_string(entries.u32(at + 8));
        if (entries.u32(at) == architecture.cache_flags && name.size() + path.size() < PATH_MAX &&
            suits_cpu(entry_size > 16 ? entries.u64(at + 16) : 0, path, subfolders))
          cache[std::string(name)].emplace_back(path);
      }
    };
    const bool has_old_table = as_text(bytes).starts_with("ld.so-1.7.0");
    const std::uint64_t old_end = has_old_table ? 16 + std::uint64_t{whole.u32(12)} * 12 : 0;
    const std::uint64_t new_start = round_up(old_end, architecture.is_64_bit ? 8 : 4);
    if (const ByteView rest = whole.from(std::min<std::uint64_t>(new_start, bytes.size()));
        as_text(rest.bytes()).starts_with("glibc-ld.so.cache1.1"))
      add_entries(rest.slice(48, std::uint64_t{rest.u32(20)} * 24), 24, rest);
    else if (has_old_table)
      add_entries(whole.slice(16, old_end - 16), 12, whole.from(old_end));
  } catch (const Malformed&) {
    return {};
  }
  // Of several builds under glibc-hwcaps, the loader takes the best for the CPU, wherever it is listed.
  const auto rank = [&](const std::string& path) {
    return mentions(path, "/glibc-hwcaps/") ? subfolder_of(path, subfolders) : subfolders.end();
  };
  for (auto& [name, paths] : cache) std::ranges::stable_sort(paths, {}, rank);
  return cache;
}

}  // namespace wheelaudit::systems
