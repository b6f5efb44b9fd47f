#include "wheelaudit/systems/linux/target.hpp"

#include "systems/linux/platform/hwcaps.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"
#include "wheelaudit/systems/linux/platform/profile.hpp"

namespace wheelaudit::systems {

namespace {

// A machine is not a policy: it must have the libc and every version that the policy allows.
bool serves_policy(const LinuxPlatform& platform, const Policy& policy) {
  if (platform.traits.libc != policy.tag.libc || platform.traits.version < policy.tag.libc_version)
    return false;
  const std::array<std::pair<std::string_view, const char*>, 5> holders{{{"GLIBCXX", "libstdc++.so.6"},
                                                                         {"CXXABI", "libstdc++.so.6"},
                                                                         {"GCC", "libgcc_s.so.1"},
                                                                         {"LIBATOMIC", "libatomic.so.1"},
                                                                         {"ZLIB", "libz.so.1"}}};
  for (const auto& [family, library] : holders) {
    for (const analysis::Place& place : platform.default_places(library)) {
      const File* file = platform.open(place.path).file;
      if (file == nullptr || formats::elf_of(*file) == nullptr || !formats::elf_of(*file)->exports ||
          formats::elf_of(*file)->architecture != platform.traits.architecture)
        continue;
      const Version has = formats::elf_of(*file)->exports->highest(family);
      if (!has.empty() && has < policy.limits.highest_in(family)) return false;
      break;
    }
  }
  return true;
}

void adjust_to_distribution(LoaderTraits& traits, std::string_view name) {
  const bool like_debian = name.starts_with("debian") || name.starts_with("ubuntu");
  // Enterprise Linux 8 has backported these changes of glibc 2.30 and 2.33.
  if (traits.version == Version{2, 28} && !like_debian) {
    traits.refuses_pie = traits.searches_hwcaps = true;
    traits.stops_at_version_file = false;
  }
  if (like_debian)
    traits.lib_token = fmt::format("lib/{}", traits.architecture->triplet);
  else if (!name.starts_with("photon") && traits.architecture->name != "riscv64")
    traits.lib_token = traits.architecture->is_64_bit ? "lib64" : "lib";
  traits.subfolders = legacy_subfolders(traits);
}

}  // namespace

LinuxTarget::LinuxTarget(const std::string& text, TargetOptions options)
    : name_(text), options_(std::move(options)) {
  // A name of the table wins over a folder that happens to be called so.
  const FileType type = type_of(text);
  if (type == FileType::absent
          ? text != "host"
          : type != FileType::regular && contains(distribution_names(), replace_all(lower(text), ":", "-"))) {
    find_distribution_named(text);
    return;
  }
  std::unique_ptr<Machine> machine;
  if (text == "host" || type == FileType::folder) {
    machine = inspect_machine({.root = text == "host" ? "/" : text,
                               .library_path = options_.library_path,
                               .find_python = options_.find_python,
                               .cpus = options_.cpus});
    machine->name = text;
  } else {
    const std::string profile = read_file(text, limits::profile_file);
    machine = parse_profile(profile, text);
    profile_digest_ = formats::to_hex(formats::sha256(profile));
    if (options_.library_path) machine->library_path = *options_.library_path;
    machine->assume_cpu(options_.cpus);
  }
  machine->assume_python(options_.python);
  name_ = machine->name;
  machine_ = std::move(machine);
}

void LinuxTarget::find_distribution_named(const std::string& text) {
  const std::string_view name = before(text, "/");
  distribution_ = canonical_distribution(name);
  if (distribution_.empty()) {
    if (!file_extension(text).empty() || text.starts_with('/') || text.starts_with('.'))
      throw Failure(text + ": no such profile");
    const std::string hint = suggest_distribution(name);
    throw Failure(
        fmt::format("unknown target '{}'{}", text, hint.empty() ? "; see `wheelaudit list targets`" : hint));
  }
  if (name == text) return;
  architecture_ = find_architecture(text.substr(name.size() + 1));
  if (find_distribution(distribution_, architecture_) != nullptr) return;
  Strings known;
  for (const Distribution& distribution : distributions())
    if (distribution.name == distribution_) known.emplace_back(distribution.architecture->name);
  throw Failure(fmt::format("unknown target '{}': {} is known for {}", text, name, listed(known, 9)));
}

std::shared_ptr<const LinuxPlatform> LinuxTarget::platform(const Architecture* architecture,
                                                           const analysis::FileSource& disk) const {
  if (machine_) return machine_;
  const Distribution* distribution =
      find_distribution(distribution_, architecture_ != nullptr ? architecture_ : architecture);
  // If it has no build for the wheel's CPU, any other shows that the wheel will not install.
  if (distribution == nullptr) distribution = find_distribution(distribution_, find_architecture("x86_64"));
  if (distribution == nullptr)
    distribution = &*std::ranges::find(distributions(), distribution_, &Distribution::name);
  auto platform =
      make_table_platform(analysis::Platform::Kind::distribution, name_, distribution->as_policy(), &disk,
                          options_.library_path.value_or(Strings()));
  platform->distribution = distribution_;
  adjust_to_distribution(platform->traits, distribution_);
  platform->os = {distribution->title(), package_manager_of(before(distribution_, "-"), platform->traits)};
  platform->assume_python(options_.python);
  platform->assume_cpu(options_.cpus);
  return platform;
}

TargetReport LinuxTarget::describe(const analysis::FileSource& disk) const {
  const Architecture* of_cpu =
      options_.cpus.empty() ? nullptr : find_architecture(options_.cpus.back().architecture);
  TargetReport report = platform(of_cpu, disk)->describe();
  if (!machine_ && architecture_ == nullptr) report.architecture.clear();
  return report;
}

std::shared_ptr<const analysis::Platform> LinuxTarget::platform_for(std::span<const PlatformTag> tags,
                                                                    const analysis::FileSource& disk) const {
  return platform(tags.empty() ? nullptr : find_architecture(tags[0].architecture), disk);
}

std::string LinuxTarget::fingerprint() const {
  return join({name_, distribution_, join(options_.library_path.value_or(Strings()), ":"), profile_digest_,
               machine_ ? fingerprint_of(*machine_) : ""},
              "\n");
}

const analysis::FileSystem* LinuxTarget::live_files() const {
  return machine_ ? dynamic_cast<const analysis::FileSystem*>(machine_->files.get()) : nullptr;
}

std::optional<Policy> newest_common_policy(
    const std::vector<std::shared_ptr<const LinuxPlatform>>& platforms) {
  const LoaderTraits& first = platforms.front()->traits;
  std::optional<Policy> newest;
  for (const Policy& policy : Policy::tables(first.libc, first.architecture->name)) {
    const auto accepts = [&](const auto& platform) {
      return platform->traits.architecture == first.architecture && serves_policy(*platform, policy);
    };
    if (std::ranges::all_of(platforms, accepts)) newest = policy;
  }
  return newest;
}

}  // namespace wheelaudit::systems
