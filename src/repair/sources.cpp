#include "repair/sources.hpp"

#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"

namespace wheelaudit::repair {

namespace {

// This machine's files, except that one which the wheel holds too, byte for byte, is the wheel's.
class FilesBesideWheel final : public analysis::FileSource {
 public:
  explicit FilesBesideWheel(const analysis::Installation& installation) : installation_(installation) {}

  analysis::Found open(const std::string& path) const override {
    const analysis::Found found = disk.open(path);
    if (found.file == nullptr) return found;
    for (const File* own : installation_.named(base_name(path)))
      if (own->size == found.file->size && formats::to_hex(own->digest) == digest_of(*found.file))
        return {found.status, own};
    return found;
  }

  analysis::FileSystem disk;

 private:
  // Each entry point that needs a library opens it again.
  const std::string& digest_of(const File& file) const {
    std::string& digest = digests_[&file];
    if (digest.empty()) digest = sha256_of_file(file.path);
    return digest;
  }

  const analysis::Installation& installation_;
  mutable std::map<const File*, std::string> digests_;
};

}  // namespace

std::string sha256_of_file(const std::string& path) {
  InputFile file(path);
  return formats::Digests::of(file, {"sha256"}).at("sha256");
}

LibrarySources::LibrarySources(const analysis::Installation& installation,
                               const systems::LoaderTraits& traits, const BundleOptions& options) {
  const auto files = std::make_shared<FilesBesideWheel>(installation);
  machine_.files = files;
  machine_.traits = traits;
  machine_.bundling_from = real_path(".");
  machine_.library_path = options.extra_folders;
  if (options.search_folders) {
    machine_.default_folders = *options.search_folders;
  } else {
    const std::unique_ptr<systems::Machine> host =
        systems::inspect_machine({.library_path = Strings(), .find_python = false});
    for (const std::string& entry : systems::library_path_of_process(traits.libc))
      add_unique(machine_.library_path, systems::library_path_entry(entry));
    machine_.default_folders = host->default_folders;
    machine_.traits.lib_token = host->traits.lib_token;
    // With no subfolders, a build for this machine's own CPU is never the one that gets bundled.
    if (traits.libc == Libc::glibc)
      machine_.cache =
          systems::parse_ld_cache(as_bytes(files->disk.read("/etc/ld.so.cache")), *traits.architecture, {});
  }

  graph_ =
      systems::resolve(installation, machine_, analysis::find_entry_points(installation.tree(), machine_));
  for (const systems::LinuxLoad& load : graph_->linux_loads)
    for (const analysis::LoadedObject& object : load.objects)
      for (const analysis::Dependency& dependency : object.dependencies)
        if (dependency.object >= 0)
          found_.try_emplace({object.file, dependency.name}, &load.at(dependency.object), dependency.via);
}

const analysis::LoadedObject* LibrarySources::find(const File& requester, const std::string& name) const {
  return value_or(found_, {&requester, name}, {}).first;
}

bool LibrarySources::is_out_of_reach(const File& requester, const std::string& name) const {
  return value_or(found_, {&requester, name}, {}).second == analysis::Via::stand_in;
}

bool LibrarySources::is_found_by_default(const File& requester, const std::string& name) const {
  return contains(std::array{analysis::Via::cache, analysis::Via::system},
                  value_or(found_, {&requester, name}, {}).second);
}

}  // namespace wheelaudit::repair
