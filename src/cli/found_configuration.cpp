// A configuration that is merely found may have come with a download. It may tune the audit of what the user
// named, but may not send anything to a server of its choice, read variables, or write outside its own tree.
#include "cli/configure.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/driver/cache/store.hpp"
#include "wheelaudit/install/index/pip_settings.hpp"
#include "wheelaudit/net/url.hpp"

namespace wheelaudit::cli {

namespace {

// Links count, also on the way to a folder that is yet to be made.
bool stays_within(const std::string& path, const std::string& tree) {
  std::string existing = path.starts_with('/') ? path : "./" + path;
  for (; !existing.empty() && is_absent(existing); existing = parent_of(existing))
    if (base_name(existing) == "..") return false;
  return is_within(real_path(existing), tree);
}

bool cache_stays_within(const std::string& cache, const std::string& tree) {
  const std::string folder = driver::Store::folder_in(cache);
  return stays_within(cache, tree) && stays_within(folder, tree) &&
         !contains(try_list_folder(folder), FileType::link, &FolderEntry::type);
}

std::string_view forbidden_deed(const std::string& tree, const std::string& key, const std::string& value) {
  if (key == "requirements") return "add a requirements file";
  if (key == "files-from" && (value == "-" || !stays_within(value, tree)))
    return "read a list from outside its own tree";
  if (key == "cache" && !value.empty() && !cache_stays_within(value, tree))
    return "keep a cache outside its own tree";
  if (key == "cert") return "choose the certificates to trust";
  if ((key == "extra-index-url" || key == "find-links") && net::is_web_address(value))
    return "add an address to fetch from";
  if (key == "index-url" && net::is_web_address(value))
    if (const std::string own = install::read_pip_settings().index.index_url; !own.empty() && own != value)
      return "replace the index of pip's settings";
  return "";
}

}  // namespace

std::string needs_naming(const std::string& file, std::string_view deed) {
  return fmt::format("a configuration may {} only if it is named, as by --config {}", deed, file);
}

std::string why_withheld(const Configuration& configuration, const std::string& key,
                         const std::string& value) {
  if (!configuration.was_found) return "";
  const std::string_view deed =
      forbidden_deed(real_path(join_path(parent_of(configuration.file), ".")), key, value);
  return deed.empty() ? "" : needs_naming(configuration.file, deed);
}

}  // namespace wheelaudit::cli
