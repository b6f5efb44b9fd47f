#include "wheelaudit/install/layout.hpp"

#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/python/code.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::install {

namespace {

// Each file is read from the wheel that it came from.
struct StackReader final : FileReader {
  bool read(size_t index, const File& /*file*/, const Visit& visit) override {
    return sources[index].first->read(*sources[index].second, visit);
  }
  void read_at_random(size_t index, const File& /*file*/, const std::function<void(Source&)>& use) override {
    sources[index].first->read_at_random(*sources[index].second, use);
  }

  std::vector<std::pair<const Tree*, const File*>> sources;
};

// A tag that names no release promises least of all.
const Package* newest_wheel_of(const Tree& stack) {
  const auto demand = [](const Package* wheel) {
    const Version oldest = std::ranges::min(transformed(wheel->name.platform_tags(), &PlatformTag::floor));
    return std::tuple(oldest.empty(), !mentions(wheel->name.platforms[0], "universal"), oldest);
  };
  const Package* newest = nullptr;
  for (const auto& wheel : stack.packages)
    if (!wheel->is_pure() && !wheel->name.platforms.empty() &&
        (newest == nullptr || demand(wheel.get()) > demand(newest)))
      newest = wheel.get();
  return newest;
}

void choose_python(const TargetEnvironment& environment, Tree& stack) {
  const python::PythonInstallation& python = environment.python;
  const bool is_known = python.implementation == "cp" && !python.version.empty();
  if (is_known) stack.python = python.version;
  stack.site_packages =
      fmt::format("{}/lib/{}/site-packages", stack.root,
                  is_known ? "python" + python::series_of(python) : std::string(Tree::any_python));
  stack.markers = environment.markers;
  if (stack.newest_wheel != nullptr) stack.markers.merge(packaging::markers_of(stack.newest_wheel->name));
  stack.markers = python::visible_to_code(std::move(stack.markers));
  if (value_or(stack.markers, "sys_platform", "") == "win32")
    stack.site_packages = stack.root + "/Lib/site-packages";
}

void add_files(std::span<const Tree* const> wheels, Tree& stack) {
  const auto reader = std::make_shared<StackReader>();
  size_t count = 0;
  for (const Tree* wheel : wheels) count += wheel->files.size();
  stack.files.reserve(count);
  std::unordered_map<std::string_view, size_t> places(count);
  for (const Tree* wheel : wheels) {
    for (const File& file : wheel->files) {
      if (file.is_folder) continue;
      File& copy = stack.files.emplace_back(file);
      if (wheel->site_packages != stack.site_packages)
        copy.path = packaging::installed_path(file.member, stack.site_packages);
      const auto [place, is_new] = places.try_emplace(copy.path, reader->sources.size());
      if (is_new) {
        reader->sources.emplace_back(wheel, &file);
        continue;
      }
      File& earlier = stack.files[place->second];
      const bool differs = earlier.digest != file.digest && earlier.digest.size() == file.digest.size();
      if (differs && earlier.package != file.package)
        stack.overwritten.push_back({file.member, earlier.package, file.package});
      if (differs) {
        const size_t index = places.extract(place).mapped();
        earlier = std::move(copy);
        places.emplace(earlier.path, index);
        reader->sources[index] = {wheel, &file};
      }
      stack.files.pop_back();
    }
  }
  stack.reader = reader;
  stack.index();
}

void uninstall(const File& file, Tree& environment) {
  std::string_view path = file.path;
  while (is_within(path, environment.root) && environment.uninstalled.emplace(path).second)
    path = parent_of(path);
}

// Its RECORD is that of a wheel, and says nothing of the environment.
const Package* add_distribution(const Tree& wheel, Tree& environment) {
  const auto package = std::make_shared<Package>(*wheel.wheel());
  package->dist_info =
      relative_path(join_path(environment.site_packages, package->dist_info), environment.root);
  package->record.reset();
  append(environment.problems, wheel.problems);
  return environment.packages.emplace_back(package).get();
}

}  // namespace

std::unique_ptr<Tree> lay_over(const Tree& environment, std::span<const Tree* const> wheels,
                               const std::set<std::string>& left_out) {
  auto tree = std::make_unique<Tree>(environment);
  std::set<std::string> projects;
  for (const Tree* wheel : wheels) projects.insert(normal_project_name(wheel->wheel()->name.project));
  std::set<const Package*> replaced;
  std::set<const Package*> gone;
  for (const auto& package : environment.packages) {
    const std::string project = normal_project_name(package->name.project);
    if (projects.contains(project)) replaced.insert(package.get());
    if (left_out.contains(project)) tree->other_projects[project] = package->name.version;
    if (projects.contains(project) || left_out.contains(project)) gone.insert(package.get());
  }
  tree->has_unknown_modules = tree->has_unknown_modules || !left_out.empty();
  std::erase_if(tree->packages, [&](const auto& package) { return gone.contains(package.get()); });
  std::erase_if(tree->overwritten, [&](const Overwritten& each) {
    return gone.contains(each.loser) || gone.contains(each.winner);
  });
  std::erase_if(tree->other_projects, [&](const auto& other) { return projects.contains(other.first); });

  const auto reader = std::make_shared<StackReader>();
  tree->files.clear();
  std::unordered_set<std::string> added;
  for (const Tree* wheel : wheels) {
    const Package* package = add_distribution(*wheel, *tree);
    for (const File& file : wheel->files) {
      std::string path = packaging::installed_path(file.member, tree->site_packages);
      if (path.starts_with(Tree::wheel_prefix)) path.replace(0, Tree::wheel_prefix.size(), tree->root);
      if (file.is_folder || !is_within(path, tree->root) || !added.insert(path).second) continue;
      File& copy = tree->files.emplace_back(file);
      copy.member = relative_path(path, tree->root);
      copy.path = std::move(path);
      copy.package = package;
      reader->sources.emplace_back(wheel, &file);
    }
  }
  tree->uninstalled.insert(tree->root);  // so that it is known to differ from the disk
  for (const File& file : environment.files) {
    if (replaced.contains(file.package)) uninstall(file, *tree);
    if (gone.contains(file.package) || added.contains(file.path)) continue;
    tree->files.push_back(file);
    reader->sources.emplace_back(&environment, &file);
  }
  tree->reader = reader;
  tree->index();
  return tree;
}

std::unique_ptr<Tree> lay_out(std::span<const Tree* const> wheels, const Stack& stack) {
  auto tree = std::make_unique<Tree>(
      Tree{.kind = InputKind::environment, .root = std::string(Tree::wheel_prefix), .listed = true});
  for (const auto& [name, project] : stack.projects)
    if (project.is_installable) tree->other_projects[name] = project.version;
  for (const Tree* wheel : wheels) {
    tree->packages.push_back(wheel->packages[0]);
    tree->other_projects.erase(normal_project_name(wheel->wheel()->name.project));
  }
  tree->has_unknown_modules = !tree->other_projects.empty();
  tree->newest_wheel = newest_wheel_of(*tree);
  choose_python(stack.environment, *tree);
  add_files(wheels, *tree);
  return tree;
}

}  // namespace wheelaudit::install
