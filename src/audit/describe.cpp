
#include "wheelaudit/audit/describe.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/rules/absence.hpp"

namespace wheelaudit {

namespace {

std::string source_of(const File& file) {
  return file.origin == File::Origin::input     ? "input"
         : file.origin == File::Origin::sibling ? "sibling"
                                                : "system";
}

std::string path_of(const File& file) { return file.origin == File::Origin::promise ? "" : file.member; }

BinaryReport own_facts(const File& file) {
  const Binary& binary = *file.binary;

  constexpr std::array roles{"data",           "other system", "other system",
                             "static archive", "gpu code",     "other system"};
  BinaryReport report{.member = file.member,
                      .architecture = join(binary.cpus(), "+"),
                      .role = !binary.fault.empty() ? "damaged"
                              : file.is_native()    ? "dependency"
                                                    : roles.at(static_cast<size_t>(binary.format)),
                      .distribution = file.package != nullptr ? file.package->name.project : "",

                      .gpu_link_inputs = binary.gpu.link_inputs,
                      .gpu_unreadable = binary.gpu.unreadable};
  if (!binary.slices.empty()) {
    const Slice& code = *binary.slices[0];
    report.soname = code.soname;
    report.needed = code.needed;
    code.describe(report);
  }
  std::map<std::string, std::uint64_t> containers;
  Strings targets;
  for (const GpuCode::Group& group : binary.gpu.groups) {
    report.gpu_containers += group.count;
    std::string_view previous;
    for (const GpuImage& image : group.container.images) {
      if (std::exchange(previous, image.target) != image.target) containers[image.target] += group.count;
      targets.push_back(image.target);
    }
  }
  sort_gpu_targets(targets);
  for (const std::string& target : targets) report.gpu.push_back({target, containers[target]});
  return report;
}

class Describer {
 public:
  Describer(const Subject& subject, const Platform& platform, const Resolution& resolution,
            std::map<const File*, BinaryReport*> reports, Result& result)
      : subject_(subject),
        platform_(platform),
        resolution_(resolution),
        reports_(std::move(reports)),
        result_(result) {}

  void run() {
    for (const File* file : resolution_.foreign) reports_.at(file)->role = "other system";
    for (const Load& load : resolution_.loads) describe(load);
    for (const Opening& opening : resolve_openings(subject_.scene, platform_, resolution_)) {
      LibraryReport library{opening.library.names[0],
                            platform_.kind == Platform::Kind::machine ? "missing" : "external"};
      if (const auto& found = opening.found)
        library = {std::string(base_name(found->place.path)), source_of(*found->file), path_of(*found->file),
                   std::string(name_of(found->place.via))};
      reports_.at(opening.file)->opens.push_back(std::move(library));
    }
  }

 private:
  void describe(const Load& load) {
    BinaryReport& entry = *reports_.at(&load.entry());
    entry.role = name_of(load.role);
    entry.loads = load.succeeds();
    for (const int index : std::span(load.scope).subspan(load.first)) {
      const Object& object = load.at(index);
      if (object.file != &load.entry()) entry.load_order.push_back(object.file->member);
      // An entry point is told as it loads by itself, and any other file as its first load has it.
      const bool first_time = described_.insert(object.file).second;
      if ((!first_time && object.file != &load.entry()) || object.file->origin == File::Origin::promise ||
          !object.file->binary)
        continue;
      const auto own = reports_.find(object.file);
      BinaryReport& report = own != reports_.end()
                                 ? *own->second
                                 : result_.outside_binaries.emplace_back(own_facts(*object.file));
      report.libraries.clear();
      for (const Dependency& dependency : object.dependencies)
        report.libraries.push_back(describe(load, dependency));
    }
  }

  LibraryReport describe(const Load& load, const Dependency& dependency) const {
    LibraryReport library{std::string(dependency.name), "missing"};
    if (dependency.object >= 0) {
      const File& file = *load.at(dependency.object).file;
      library = {library.name, source_of(file), path_of(file),
                 file.origin == File::Origin::promise ? "" : std::string(name_of(dependency.via))};
      if (dependency.via == Via::stand_in && file.origin == File::Origin::input)
        library.source = "unreachable";
    } else if (const auto missing =
                   std::ranges::find(load.missing_libraries, dependency.name, &MissingLibrary::name);
               missing != load.missing_libraries.end()) {
      const Absence absence = classify_absence(subject_, platform_.kind, resolution_, load, *missing);
      if (absence.kind == Absence::Kind::external)
        library.source = "external";
      else if (missing->uncertain)
        library.source = "unknown";
    }
    for (const Candidate& loser : dependency.lost)
      library.lost.push_back(
          fmt::format("{} ({})", subject_.scene.display(loser.place.path), name_of(loser.place.via)));
    return library;
  }

  const Subject& subject_;
  const Platform& platform_;
  const Resolution& resolution_;
  std::map<const File*, BinaryReport*> reports_;
  Result& result_;
  std::unordered_set<const File*> described_;
};

void describe_versions(const Needs& needs, const std::map<const File*, BinaryReport*>& reports) {
  std::map<const File*, std::map<std::string, std::vector<const VersionNeed*>>> highest;
  for (const auto& [file, need] : needs.versions) {
    const SymbolVersion version(need->version);
    std::vector<const VersionNeed*>& best = highest[file][version.family];
    if (!best.empty() && SymbolVersion(best[0]->version).number < version.number) best.clear();
    if (best.empty() || best[0]->version == need->version) best.push_back(need);
  }
  for (const auto& [file, families] : highest)
    for (const auto& [family, best] : families)
      for (const VersionNeed* need : best)
        reports.at(file)->versions.push_back({need->library, need->version, symbols_behind(*file, *need)});
}

}  // namespace

void describe_binaries(const Subject& subject, const Platform* platform, const Resolution& resolution,
                       Result& result) {
  std::map<const File*, BinaryReport*> reports;
  result.binaries.reserve(subject.tree.binaries.size());
  for (const File* file : subject.tree.binaries) {
    const Binary& binary = *file->binary;
    if (binary.format != Binary::Format::static_archive || !binary.gpu.groups.empty() ||
        binary.gpu.link_inputs > 0)
      reports[file] = &result.binaries.emplace_back(own_facts(*file));
  }
  describe_versions(subject.needs, reports);
  if (platform != nullptr) Describer(subject, *platform, resolution, std::move(reports), result).run();
}

Strings gpu_targets_of(const Tree& tree) {
  Strings targets;
  for (const File* file : tree.binaries)
    for (const GpuCode::Group& group : file->binary->gpu.groups)
      for (const GpuImage& image : group.container.images) targets.push_back(image.target);
  sort_gpu_targets(targets);
  return targets;
}

}  // namespace wheelaudit
