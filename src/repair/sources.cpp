#include "wheelaudit/repair/sources.hpp"

#include "wheelaudit/archive/digest.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/file_system.hpp"
#include "wheelaudit/reach/entry_points.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"

namespace wheelaudit {

namespace {

// This machine's files, except that one which the wheel holds too, byte for byte, is the wheel's.
class FilesBesideWheel final : public FileSource {
 public:
  explicit FilesBesideWheel(const Surroundings& surroundings) : surroundings_(surroundings) {}

  Found open(const std::string& path) const override {
    const Found found = disk.open(path);
    if (found.file == nullptr) return found;
    for (const File* own : surroundings_.named(base_name(path)))
      if (own->size == found.file->size && to_hex(own->digest) == digest_of(*found.file))
        return {found.status, own};
    return found;
  }

  FileSystem disk;

 private:
  // Each entry point that needs a library opens it again.
  const std::string& digest_of(const File& file) const {
    std::string& digest = digests_[&file];
    if (digest.empty()) digest = sha256_of_file(file.path);
    return digest;
  }

  const Surroundings& surroundings_;
  mutable std::map<const File*, std::string> digests_;
};

}  // namespace

std::string sha256_of_file(const std::string& path) {
  InputFile file(path);
  return Digests::of(file, {"sha256"}).at("sha256");
}

LibrarySources::LibrarySources(const Surroundings& surroundings, const LoaderTraits& traits,
                               const BundleOptions& options) {
  const auto files = std::make_shared<FilesBesideWheel>(surroundings);
  machine_.files = files;
  machine_.traits = traits;
  machine_.bundling_from = real_path(".");
  machine_.library_path = options.extra_folders;
  if (options.search_folders) {
    machine_.default_folders = *options.search_folders;
  } else {
    const std::unique_ptr<Machine> host = inspect_machine({.library_path = Strings(), .find_python = false});
    for (const std::string& entry : library_path_of_process(traits.libc))
      add_unique(machine_.library_path, library_path_entry(entry));
    machine_.default_folders = host->default_folders;
    machine_.traits.lib_token = host->traits.lib_token;
    // With no subfolders, a build for this machine's own CPU is never the one that gets bundled.
    if (traits.libc == Libc::glibc)
      machine_.cache =
          parse_ld_cache(as_bytes(files->disk.read("/etc/ld.so.cache")), *traits.architecture, {});
  }

  graph_ = resolve(surroundings, machine_, find_entry_points(surroundings.tree(), machine_));
  for (const LinuxLoad& load : graph_->linux_loads)
    for (const LoadedObject& object : load.objects)
      for (const Dependency& dependency : object.dependencies)
        if (dependency.object >= 0)
          found_.try_emplace({object.file, dependency.name}, &load.at(dependency.object), dependency.via);
}

const LoadedObject* LibrarySources::find(const File& requester, const std::string& name) const {
  return value_or(found_, {&requester, name}, {}).first;
}

bool LibrarySources::is_out_of_reach(const File& requester, const std::string& name) const {
  return value_or(found_, {&requester, name}, {}).second == Via::stand_in;
}

bool LibrarySources::is_found_by_default(const File& requester, const std::string& name) const {
  return contains(std::array{Via::cache, Via::system}, value_or(found_, {&requester, name}, {}).second);
}

}  // namespace wheelaudit
