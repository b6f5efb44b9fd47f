#include "driver/describe.hpp"

#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/rules/cpu_demands.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

std::string path_of(const File& file) { return file.origin == File::Origin::promise ? "" : file.member; }

// A load gives its entry point a better one.
const char* role_without_load(const File& file) {
  const Binary& binary = *file.binary;
  if (!binary.fault.empty()) return "damaged";
  if (file.is_native()) return "dependency";
  if (binary.is_foreign()) return "other system";
  if (binary.format == Binary::Format::static_archive) return "static archive";
  return binary.format == Binary::Format::gpu_code ? "gpu code" : "data";
}

BinaryReport own_facts(const File& file) {
  const Binary& binary = *file.binary;

  BinaryReport report{.member = file.member,
                      .architecture = join(binary.cpus(), "+"),
                      .role = role_without_load(file),
                      .distribution = file.package != nullptr ? file.package->name.project : "",

                      .gpu_link_inputs = binary.gpu.link_inputs,
                      .gpu_unreadable = binary.gpu.unreadable};
  if (!binary.slices.empty()) {
    const Slice& code = *binary.slices[0];
    report.soname = code.soname;
    report.needed = code.needed;
    report.optional = code.optional;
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

// A static archive matters only for its GPU code.
bool is_described(const File& file) {
  const Binary& binary = *file.binary;
  return binary.format != Binary::Format::static_archive || !binary.gpu.groups.empty() ||
         binary.gpu.link_inputs > 0;
}

// Static archives count, since they are listed and not checked.
Strings gpu_targets_of(const Tree& tree) {
  Strings targets;
  for (const File* file : tree.binaries)
    for (const GpuCode::Group& group : file->binary->gpu.groups)
      for (const GpuImage& image : group.container.images) targets.push_back(image.target);
  sort_gpu_targets(targets);
  return targets;
}

Strings unaudited_parts(const Tree& tree) {
  Strings parts;
  if (tree.wheel() == nullptr || !tree.listed) return parts;
  for (const PlatformTag& tag : tree.wheel()->name.platform_tags()) {
    const auto audits_it = [&](const systems::System* system) { return system->audits(tag); };
    if (tag.system == PlatformTag::System::any || std::ranges::any_of(systems::all_systems(), audits_it))
      continue;
    add_unique(parts, fmt::format("its libraries for {} were not audited", tag.text));
  }
  return parts;
}

class Describer {
 public:
  Describer(const LoadsToDescribe& loads, const Tree& input, Result& result)
      : loads_(loads.context), part_(loads.part_of(input)), input_(input), result_(result) {
    auto report = result.binaries.begin();
    for (const File* file : input.binaries)
      if (is_described(*file)) {
        if (const File* installed = as_installed(*file))
          binaries_.emplace_back(installed, reports_[installed] = &*report);
        ++report;
      }
  }

  void run(const rules::Needs& needs) {
    describe_cpu();
    for (auto& [file, versions] : needs.describe_versions())
      if (BinaryReport* report = value_or(reports_, as_installed(*file), nullptr))
        report->versions = std::move(versions);
    for (const auto& [file, report] : binaries_)
      if (file->is_native() && loads_.platform.slice_of(*file) == nullptr) report->role = "other system";
    for (const analysis::Load* load : part_.loads) describe(*load);
    for (const auto& [file, report] : binaries_) report->reach = loads_.reach.worst_breakage_of(*file).reach;
    for (const analysis::DlopenCandidate& opening : part_.openings) {
      LibraryReport library{
          opening.library.names[0],
          loads_.platform.kind == analysis::Platform::Kind::machine ? "missing" : "external"};
      if (const auto& found = opening.found)
        library = {std::string(base_name(found->place.path)), source_of(*found->file), path_of(*found->file),
                   std::string(name_of(found->place.via))};
      reports_.at(opening.file)->opens.push_back(std::move(library));
    }
  }

 private:
  // Null if another wheel of the stack overwrites it.
  const File* as_installed(const File& file) const {
    if (&input_ == &loads_.tree) return &file;
    const File* installed =
        loads_.tree.find(packaging::installed_path(file.member, loads_.tree.site_packages));
    return installed != nullptr && installed->package == file.package ? installed : nullptr;
  }

  std::string source_of(const File& file) const {
    return reports_.contains(&file) ? "input" : file.is_from_inputs() ? "sibling" : "system";
  }

  // An optional part does not raise the input's level. A level that a binary declares does.
  void describe_cpu() {
    Extensions used;
    for (const rules::CpuDemand& demand : part_.cpu_demands) {
      reports_.at(demand.file)->cpu_extensions = demand.extensions.names();
      if (loads_.reach.worst_breakage_of(*demand.file).impact != Impact::optional) used |= demand.extensions;
    }
    Extensions declared;
    std::string architecture;
    for (const auto& [file, report] : reports_) {
      const Slice* slice = loads_.platform.slice_of(*file);
      if (slice == nullptr || !slice->code.was_read) continue;
      architecture = usual_spelling_of(slice->architecture_name());
      declared |= slice->code.baseline;
      const Extensions level = of_x86_level(report->isa_level);
      if (!loads_.platform.extensions_implied_by(file->path).has(level)) declared |= level;
    }
    result_.cpu_level = level_for(used | declared, architecture);
    result_.cpu_extensions = used.names();
  }

  void describe(const analysis::Load& load) {
    BinaryReport of_another_wheel;
    const bool is_own = reports_.contains(&load.entry());
    BinaryReport& entry = is_own ? *reports_.at(&load.entry()) : of_another_wheel;
    // Of an entry point's loads, one that fails tells the most.
    if (is_own && !entries_.insert(&entry).second && load.succeeds != false) return;
    entry.load_order.clear();
    entry.role = name_of(load.role);
    entry.loads = load.succeeds;
    for (const int index : std::span(load.scope).subspan(load.first_in_scope)) {
      const analysis::LoadedObject& object = load.at(index);
      if (!is_own && !reports_.contains(object.file)) continue;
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
      for (const analysis::Dependency& dependency : object.dependencies)
        report.libraries.push_back(describe(load, dependency));
    }
  }

  LibraryReport describe(const analysis::Load& load, const analysis::Dependency& dependency) const {
    LibraryReport library{std::string(dependency.name), "missing"};
    if (dependency.object >= 0) {
      const File& file = *load.at(dependency.object).file;
      library = {library.name, source_of(file), path_of(file),
                 file.origin == File::Origin::promise ? "" : std::string(name_of(dependency.via))};
      if (dependency.via == analysis::Via::stand_in && reports_.contains(&file))
        library.source = "unreachable";
    } else if (const auto missing = std::ranges::find(load.missing_libraries, dependency.name,
                                                      &analysis::MissingLibrary::name);
               missing != load.missing_libraries.end()) {
      if (loads_.reach.providers().of(load, *missing).kind() == analysis::Provider::Kind::external)
        library.source = "external";
      else if (missing->uncertain)
        library.source = "unknown";
    }
    for (const analysis::Candidate& loser : dependency.lost)
      library.lost.push_back(
          fmt::format("{} ({})", loads_.installation.display(loser.place.path), name_of(loser.place.via)));
    return library;
  }

  const rules::PlatformContext& loads_;
  const LoadsToDescribe::Part& part_;
  const Tree& input_;
  std::vector<std::pair<const File*, BinaryReport*>> binaries_;  // in order
  std::map<const File*, BinaryReport*> reports_;
  Result& result_;
  std::unordered_set<const File*> described_;
  std::unordered_set<const BinaryReport*> entries_;
};

}  // namespace

Result describe_input(const Tree& tree, const Strings& targets, bool with_binaries) {
  Result result{.kind = tree.kind, .gpu = gpu_targets_of(tree), .unaudited = unaudited_parts(tree)};
  if (const Package* wheel = tree.wheel()) {
    result.name = wheel->name.project;
    result.version = wheel->name.version;
    result.tags = wheel->name.tags();
    result.requires_python = wheel->metadata ? wheel->metadata->get("Requires-Python") : "";
  }
  result.files_read = static_cast<size_t>(
      std::ranges::count_if(tree.files, [](const File& file) { return !file.damaged && !file.is_folder; }));
  result.binaries_read = tree.binaries.size();
  Strings unreadable;
  for (const Problem& problem : tree.problems)
    if (problem.kind == Problem::Kind::unreadable) unreadable.push_back(problem.cause.message);
  result.error = listed(unreadable, 2);
  for (const std::string& target : targets) result.targets.emplace_back(target, Verdict::pass);
  if (tree.kind == InputKind::environment)
    for (const auto& package : tree.packages)
      result.distributions.push_back({package->name.project, package->name.version});
  for (const File* file : tree.binaries)
    if (with_binaries && is_described(*file)) result.binaries.push_back(own_facts(*file));
  return result;
}

void describe_needs(const rules::Needs& needs, Result& result) {
  if (!needs.platform) return;
  if (!needs.lowest_tag.empty()) {
    result.symbol_tag = needs.symbol_tag;
    result.lowest_tag = needs.lowest_tag;
  }
  for (const auto& [family, version] : needs.highest) result.needs[family] = version.text();
}

LoadsToDescribe::LoadsToDescribe(const rules::PlatformContext& loaded,
                                 std::vector<analysis::DlopenCandidate> openings)
    : context(loaded) {
  context.reach.read_for_every_binary();
  const auto part_for = [&](const File& file) -> Part& {
    return parts[context.tree.is_stack() ? file.package : nullptr];
  };
  for (const analysis::Load& load : context.graph.loads)
    for (const analysis::LoadedObject& object : load.added())
      if (analysis::Loads& loads = part_for(*object.file).loads; loads.empty() || loads.back() != &load)
        loads.push_back(&load);
  for (analysis::DlopenCandidate& opening : openings)
    part_for(*opening.file).openings.push_back(std::move(opening));
  for (rules::CpuDemand& demand : rules::find_cpu_demands(context.tree, context.platform, context.reach))
    part_for(*demand.file).cpu_demands.push_back(std::move(demand));
}

const LoadsToDescribe::Part& LoadsToDescribe::part_of(const Tree& input) const {
  static const Part nothing;
  const Part* part = find_in(parts, context.tree.is_stack() ? input.wheel() : nullptr);
  return part != nullptr ? *part : nothing;
}

void describe_loads(const LoadsToDescribe& loads, const Tree& input, const rules::Needs& needs,
                    Result& result) {
  Describer(loads, input, result).run(needs);
}

}  // namespace wheelaudit::driver
