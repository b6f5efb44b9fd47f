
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

Installation::Installation(const Tree& tree, std::vector<const Tree*> siblings, const FileSource& disk,
                           RequiredWheels required, std::string sibling_numpy,
                           const std::optional<std::vector<const Tree*>>& neighbours)
    : tree_(tree),
      siblings_(std::move(siblings)),
      neighbours_(neighbours.value_or(std::vector<const Tree*>())),
      is_in_stack_(neighbours.has_value()),
      disk_(disk),
      required_(std::move(required)),
      sibling_numpy_(std::move(sibling_numpy)) {
  const auto add_names = [&](const Tree& from) {
    for (const File* file : from.binaries) {
      if (!file->is_native() || !file->native()->is_linkable()) continue;
      by_name_[file->name()].push_back(file);
      const std::string& soname = file->native()->soname;
      if (!soname.empty() && soname != file->name()) by_name_[soname].push_back(file);
    }
  };
  add_names(tree);
  for (const Tree* sibling : siblings_) add_names(*sibling);
  if (tree.kind != InputKind::environment) return;
  for (const auto& package : tree.packages)
    for (const Requirement& requirement : package->requirements)
      links_.add(normal_project_name(package->name.project), requirement.project);
}

const std::string* Installation::unsuitable_version(const std::string& project) const {
  const auto found = required_.find(project);
  return found == required_.end() || found->second.is_suitable ? nullptr : &found->second.version;
}

Found Installation::open_in_wheels(const std::string& path) const {
  const bool any_python = mentions(tree_.site_packages, Tree::any_python);
  Found found = look_in(tree_, any_python ? under_python_of(tree_, path) : path);
  for (const auto* others : {&siblings_, &neighbours_})
    for (const Tree* other : *others)
      if (found.status == Found::Status::absent) found = look_in(*other, under_python_of(*other, path));
  return found;
}

Found Installation::open(const std::string& path) const {
  if (tree_.is_on_disk()) {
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
  if (is_in_stack_) return open_in_wheels(fmt::format("{}/lib/{}", Tree::wheel_prefix, name)).file;
  if (tree_.kind != InputKind::environment) return nullptr;
  const std::span<const File* const> copies = named(name);
  const auto found =
      std::ranges::find_if(copies, [](const File* copy) { return parent_of(copy->member) == "lib"; });
  return found == copies.end() ? nullptr : *found;
}

bool Installation::may_supply(const File& library, const File& requester) const {
  if (&library == &requester || !library.native()->can_share_process(*requester.native())) return false;
  if (library.package == requester.package || library.origin == File::Origin::sibling || !tree_.is_on_disk())
    return true;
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
