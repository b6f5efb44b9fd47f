#include "wheelaudit/platform/ld_cache.hpp"

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

LibraryCache parse_ld_cache(Bytes bytes, const Architecture& architecture, const Strings& subfolders) {
  LibraryCache cache;
  try {
    ByteView view(bytes, "ld.so.cache", architecture.little_endian);
    // Before glibc 2.32, a table in the old format comes first.
    if (view.text(0, 11) == "ld.so-1.7.0")
      view = view.from(round_up(16 + std::uint64_t{view.u32(12)} * 12, architecture.is_64_bit ? 8 : 4));
    if (view.text(0, 20) != "glibc-ld.so.cache1.1") return {};
    const ByteView entries = view.slice(48, std::uint64_t{view.u32(20)} * 24);
    for (size_t at = 0; at < entries.size(); at += 24) {
      const std::string_view name = view.c_string(entries.u32(at + 4));
      const std::string_view path = view.c_string(entries.u32(at + 8));
      const bool suits_cpu =
          entries.u64(at + 16) == 0 || std::ranges::any_of(subfolders, [&](const std::string& subfolder) {
            return parent_of(path).ends_with(subfolder);
          });
      if (entries.u32(at) == architecture.cache_flags && suits_cpu && name.size() + path.size() < 4096)
        cache[std::string(name)].emplace_back(path);
    }
  } catch (const Malformed&) {
    return {};
  }
  return cache;
}

}  // namespace wheelaudit
