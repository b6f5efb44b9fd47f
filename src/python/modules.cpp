#include "wheelaudit/python/modules.hpp"

#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

constexpr int deepest_package = 64;

}  // namespace

bool Module::is_within(const Module& package) const {
  return this == &package || (parent != nullptr && parent->is_within(package));
}

std::vector<const File*> Module::builds_for(const Version& python) const {
  std::vector<const File*> taken = builds;
  std::erase_if(taken, [&](const File* build) {
    return imports_suffix({.version = python}, *build) == Answer::no &&
           imports_suffix({.version = python, .free_threaded = true}, *build) == Answer::no;
  });
  return taken;
}

ModuleIndex::ModuleIndex(const Tree& tree, const packaging::MarkerValues& markers)
    : tree_(tree),
      standard_(markers),
      roots_(tree.site_folders()),
      site_folders_(std::max<size_t>(roots_.size(), 1)) {
  if (roots_.empty())
    roots_.push_back(tree.find(tree.root + "/__init__.py") != nullptr ? parent_of(tree.root)
                                                                      : std::string_view(tree.root));
  for (const File& file : tree.files)
    if (file.path.ends_with(".so") || has_pyd_suffix(file.path) || file.path.ends_with(".pyc"))
      compiled_[without_suffixes(file.path)].push_back(&file);
}

void ModuleIndex::add_to_path(const std::string& folder) {
  const auto known = tree_.folders.find(normal_path(folder));
  if (known != tree_.folders.end() && roots_.size() < most_roots) add_unique(roots_, *known);
}

void ModuleIndex::find_files(const std::string& stem, Module& module) const {
  const File* source = tree_.find(stem + ".py");
  module.file = source;
  if (const auto* compiled = find_in(compiled_, stem)) {
    for (const File* file : *compiled)
      if (is_extension_module(*file)) module.builds.push_back(file);
    if (source == nullptr) module.file = compiled->front();
  }
  // Compilers such as mypyc leave the source beside the extension, and it tells what that imports.
  module.source = source;
}

const Module* ModuleIndex::find(std::string_view folder, std::string_view name, const Module* parent) {
  const std::scoped_lock lock(mutex_);
  stem_.assign(folder).append(1, '/').append(name);
  if (const auto* known = find_in(by_stem_, stem_)) return *known;
  const bool is_folder = tree_.folders.contains(stem_);
  Module module{.parent = parent, .root = parent != nullptr ? parent->root : folder};
  if (is_folder) find_files(stem_ + "/__init__", module);
  const bool is_regular_package = module.file != nullptr;
  if (!is_regular_package) find_files(stem_, module);
  if (module.file == nullptr && !is_folder) return by_stem_[stem_] = nullptr;
  if (is_regular_package || module.file == nullptr) module.folder = stem_;
  module.name = parent != nullptr ? fmt::format("{}.{}", parent->name, name) : std::string(name);
  return by_stem_[stem_] = &modules_.emplace_back(std::move(module));
}

const Module* ModuleIndex::top_level(std::string_view name, const Module* importer, Folders added) {
  const Module* first_namespace = nullptr;
  for (const std::string_view root : roots_) {
    const Module* found = find(root, name, nullptr);
    // The standard library comes before site-packages, which may hold an old backport of it.
    if (found == nullptr ||
        (root == tree_.site_packages && tree_.is_complete() && standard_.has_top_level(name)))
      continue;
    if (!found->is_namespace()) return found;
    if (first_namespace == nullptr) first_namespace = found;
  }
  for (const std::string_view root : added)
    if (const Module* found = find(root, name, nullptr);
        found != nullptr && (!found->is_namespace() || first_namespace == nullptr))
      return found;
  if (first_namespace != nullptr) return first_namespace;
  return importer != nullptr && !is_on_path(*importer) ? find(importer->root, name, nullptr) : nullptr;
}

const Module* ModuleIndex::child(const Module& package, std::string_view name) {
  const Module* found = package.is_package() ? find(package.folder, name, &package) : nullptr;
  if (found != nullptr || !package.is_namespace()) return found;
  // A namespace package has a part in each folder of the path.
  for (const std::string_view root : roots_)
    if (root != package.root && found == nullptr)
      found = find(join_path(root, replace_all(package.name, ".", "/")), name, &package);
  return found;
}

// Null for a folder that can only be on the path, and not in a package.
const Module* ModuleIndex::package_at(std::string_view folder, int depth) {
  const auto sites = std::span(roots_).first(site_folders_);
  const bool is_in_site =
      std::ranges::any_of(sites, [&](std::string_view site) { return is_within(folder, site); });
  const bool is_outside =
      tree_.is_on_disk() ? !is_in_site && !is_within(folder, tree_.root) : folder == tree_.root;
  if (contains(sites, folder) || is_outside || !is_identifier(base_name(folder)) || depth > deepest_package)
    return nullptr;
  const Module* package =
      find(parent_of(folder), base_name(folder), package_at(parent_of(folder), depth + 1));
  return package != nullptr && package->is_package() ? package : nullptr;
}

const Module* ModuleIndex::package_of(const File& file) {
  const std::string_view folder = parent_of(file.path);
  std::unique_lock lock(mutex_);
  if (const auto* known = find_in(by_folder_, folder)) return *known;
  lock.unlock();
  const Module* package = package_at(folder, 0);
  lock.lock();
  return by_folder_[folder] = package;
}

const Module* ModuleIndex::module_of(const File& file) {
  const std::string_view name = before(file.name(), ".");
  const Module* package = package_of(file);
  const Module* module = name == "__init__" ? package : find(parent_of(file.path), name, package);
  return module != nullptr && (module->source == &file || contains(module->builds, &file)) ? module : nullptr;
}

ModuleIndex::Lookup ModuleIndex::look_up(std::string_view name, const Module* importer, Folders added) {
  const auto take_part = [&] {
    const std::string_view part = name.substr(0, name.find('.'));
    name.remove_prefix(std::min(part.size() + 1, name.size()));
    return part;
  };
  const Module* module = nullptr;
  if (!name.starts_with('.')) {
    module = name.empty() ? nullptr : top_level(take_part(), importer, added);
  } else if (importer != nullptr) {
    module = importer->is_package() ? importer : importer->parent;
    for (name.remove_prefix(1); module != nullptr && name.starts_with('.'); name.remove_prefix(1))
      module = module->parent;
  }
  while (module != nullptr && !name.empty()) {
    const std::string_view part = take_part();
    const Module* next = child(*module, part);
    if (next == nullptr) return {module, part};
    module = next;
  }
  return {module};
}

std::string_view ModuleIndex::absent_part(std::string_view name) {
  const std::string_view top = before(name, ".");
  if (!tree_.is_complete() || top.empty() || is_standard_module(top) || standard_.has_top_level(top))
    return "";
  const auto [deepest, absent] = look_up(name, nullptr);
  if (deepest == nullptr) return top;
  for (const Module* outer = deepest; outer != nullptr; outer = outer->parent)
    if (!outer->is_namespace()) return "";
  return absent.empty() ? "" : name.substr(0, deepest->name.size() + 1 + absent.size());
}

bool ModuleIndex::has_in_any_case(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  if (lower_paths_.empty()) {
    for (const auto& [each, file] : tree_.by_path) lower_paths_.insert(lower(each));
    for (const std::string_view folder : tree_.folders) lower_paths_.insert(lower(folder));
  }
  return lower_paths_.contains(lower(path));
}

Strings ModuleIndex::list(const std::string& folder, bool deep) {
  const std::scoped_lock lock(mutex_);
  if (sorted_paths_.empty()) {
    for (const auto& [path, file] : tree_.by_path) sorted_paths_.push_back(path);
    sorted_paths_.insert(sorted_paths_.end(), tree_.folders.begin(), tree_.folders.end());
    std::ranges::sort(sorted_paths_);
  }
  const std::string start = folder + "/";
  Strings paths;
  for (auto path = std::ranges::lower_bound(sorted_paths_, start);
       path != sorted_paths_.end() && path->starts_with(start);) {
    if (const size_t slash = path->find('/', start.size()); deep || slash == std::string_view::npos)
      paths.emplace_back(*path++);
    else  // past all that is in the subfolder
      path = std::ranges::lower_bound(sorted_paths_, std::string(path->substr(0, slash)) + char{'/' + 1});
  }
  return paths;
}

}  // namespace wheelaudit::python
