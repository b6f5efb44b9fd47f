
#include "wheelaudit/analysis/loader/installation.hpp"

#include <tuple>

namespace wheelaudit::analysis {

namespace {

// Wheels for different ranges of Python share one site-packages, whatever its folder is called.
std::string under_python_of(const Tree& tree, const std::string& path) {
  static const std::string start = fmt::format("{}/lib/python3.", Tree::wheel_prefix);
  if (!path.starts_with(start)) return path;
  return std::string(parent_of(tree.site_packages)) +
         path.substr(std::min(path.size(), path.find('/', start.size())));
}

Found look_in(const Tree& tree, const std::string& path) {
  if (const File* file = tree.find(path)) return {Found::Status::file, file};
  return {tree.folders.contains(path) || is_within(tree.site_packages, path) ? Found::Status::folder
                                                                             : Found::Status::absent};
}

}  // namespace

Installation::Installation(const Tree& tree, const FileSource& disk, Siblings siblings, Pool* pool,
                           AskedImports asked)
    : tree_(tree), disk_(disk), siblings_(std::move(siblings)), pool_(pool), asked_(std::move(asked)) {
  const auto add_names = [&](const Tree& from) {
    for (const File* file : from.binaries) {
      if (!file->is_native() || !file->native()->is_linkable()) continue;
      by_name_[file->name()].push_back(file);
      const std::string& soname = file->native()->soname;
      if (!soname.empty() && soname != file->name()) by_name_[soname].push_back(file);
    }
  };
  add_names(tree);
  for (const auto& sibling : siblings_.trees) add_names(*sibling);
  if (!tree.is_complete()) return;
  for (const auto& package : tree.packages) {
    const std::string project = normal_project_name(package->name.project);
    by_project_.emplace(project, package.get());
    for (const Requirement& requirement : package->requirements) {
      links_.add(project, requirement.project);
      if (requirement.project != project)
        required_[requirement.project].emplace_back(package.get(), &requirement);
    }
  }
}

python::Code& Installation::code(const packaging::MarkerValues& markers) const {
  const packaging::MarkerValues visible = python::visible_to_code(markers);
  return code_.try_emplace(visible, tree_, visible, pool_).first->second;
}

const std::string* Installation::unsuitable_version(const std::string& project) const {
  const Siblings::Required* found = find_in(siblings_.required, project);
  return found == nullptr || found->is_suitable ? nullptr : &found->version;
}

std::span<const Installation::Demand> Installation::demands_on(const std::string& project) const {
  const std::vector<Demand>* demands = find_in(required_, project);
  return demands != nullptr ? std::span(*demands) : std::span<const Demand>();
}

std::string Installation::numpy_version() const {
  const Package* numpy = distribution("numpy");
  return numpy != nullptr ? numpy->name.version : siblings_.numpy;
}

Found Installation::open_in_wheels(const std::string& path) const {
  const bool any_python = tree_.is_stack() || mentions(tree_.site_packages, Tree::any_python);
  Found found = look_in(tree_, any_python ? under_python_of(tree_, path) : path);
  for (const auto& other : siblings_.trees)
    if (found.status == Found::Status::absent) found = look_in(*other, under_python_of(*other, path));
  return found;
}

Found Installation::open(const std::string& path) const {
  if (tree_.is_on_disk()) {
    if (!tree_.uninstalled.empty()) {
      const std::string normal = normal_path(path);
      if (tree_.is_uninstalled(normal)) return {};
      if (const Found own = look_in(tree_, normal); own.status != Found::Status::absent) return own;
    }
    const Found found = disk_.open(path);
    if (found.file == nullptr) return found;
    const File* own = tree_.find(found.file->path);
    if (own == nullptr) own = tree_.find(normal_path(path));
    return own != nullptr ? Found{Found::Status::file, own} : found;
  }
  if (path.size() >= limits::path) return {};
  const Found found = open_in_wheels(normal_path(path));
  if (found.status == Found::Status::absent) return found;
  // The kernel walks `missing/../x` step by step, so it fails.
  std::string walked;
  for (size_t from = 0, up = 0; (up = path.find("/../", from + 1)) != std::string::npos; from = up) {
    walked = normal_path(walked.append(path, from, up - from));
    if (open_in_wheels(walked).status != Found::Status::folder) return {};
  }
  return found;
}

std::span<const File* const> Installation::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const File* const>() : found->second;
}

const File* Installation::in_shared_folder(std::string_view name) const {
  if (!tree_.is_complete()) return nullptr;
  const std::span<const File* const> copies = named(name);
  const std::string folder = join_path(tree_.root, "lib");
  const auto found =
      std::ranges::find_if(copies, [&](const File* copy) { return parent_of(copy->path) == folder; });
  return found == copies.end() ? nullptr : *found;
}

bool Installation::may_supply(const File& library, const File& requester) const {
  if (&library == &requester || !library.native()->can_share_process(*requester.native())) return false;
  if (library.package == requester.package || library.origin == File::Origin::sibling) return true;
  if (library.package == nullptr || requester.package == nullptr) return false;
  // A package's binaries are loaded one after another.
  const std::scoped_lock lock(mutex_);
  if (std::exchange(latest_package_, requester.package) != requester.package)
    linked_to_latest_ = links_.linked_to(normal_project_name(requester.package->name.project));
  return linked_to_latest_.contains(normal_project_name(library.package->name.project));
}

const File* Installation::meant_by(const File& requester, std::string_view name) const {
  const auto closeness = [&](const File* library) {
    return std::tuple(library->package == requester.package, library->name() == name,
                      std::ranges::mismatch(library->path, requester.path).in1 - library->path.begin());
  };
  const File* best = nullptr;
  for (const File* library : named(name))
    if (may_supply(*library, requester) && (best == nullptr || closeness(library) > closeness(best)))
      best = library;
  return best;
}

std::string Installation::display(const std::string& path) const {
  const std::string normal = normal_path(path);
  const std::string& base = tree_.is_on_disk() ? tree_.root : tree_.site_packages;
  return tree_.kind != InputKind::elf && is_within(normal, base) ? relative_path(normal, base)
         : normal.starts_with("/<")                              ? normal.substr(1)
                                                                 : normal;
}

}  // namespace wheelaudit::analysis
