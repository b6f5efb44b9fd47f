#include "wheelaudit/python/code.hpp"

#include "python/binary_strings.hpp"
#include "python/evaluation/workspace.hpp"
#include "python/start_up.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::python {

namespace {

// To compile all would take too long. A large project that names its Pythons has nearly always tested them.
bool is_worth_compiling(const Package& package, std::span<const File* const> files) {
  std::uint64_t size = 0;
  for (const File* file : files) size += is_python_source(*file) ? file->size : 0;
  return size <= limits::python_always_walked || !package.metadata ||
         package.metadata->get("Requires-Python").empty();
}

}  // namespace

packaging::MarkerValues visible_to_code(packaging::MarkerValues markers) {
  static const Strings visible = split_any(
      "implementation_name os_name platform_machine platform_python_implementation platform_system "
      "python_version sys_platform");
  std::erase_if(markers, [](const auto& marker) {
    return marker.first == library_differences ? marker.second.empty() : !contains(visible, marker.first);
  });
  return markers;
}

Code::Code(const Tree& tree, packaging::MarkerValues markers, Pool* pool, const Scrutiny* scrutiny)
    : tree_(tree), markers_(std::move(markers)), pool_(pool), scrutiny_(scrutiny) {}

Code::~Code() = default;

Workspace& Code::workspace_of(const Package* owner) {
  std::unique_ptr<Workspace>& workspace = workspaces_[tree_.is_complete() ? owner : nullptr];
  if (workspace) return *workspace;
  workspace = std::make_unique<Workspace>(name_store(), markers_, owner, scrutiny_);
  workspace->compiles_all =
      tree_.is_complete() && owner != nullptr && is_worth_compiling(*owner, files_of(owner));
  return *workspace;
}

ModuleIndex& Code::modules() { return index_ ? *index_ : index_.emplace(tree_, markers_); }

NameStore& Code::name_store() { return names_ ? *names_ : names_.emplace(modules()); }

Namespaces& Code::namespaces() { return workspace_of(nullptr).namespaces; }

StandardModules& Code::standard_modules() { return workspace_of(nullptr).standard_modules; }

std::set<Minors> Code::divisions() const {
  std::set<Minors> all;
  for (const auto& workspace : workspaces_ | std::views::values) all.merge(workspace->divisions());
  if (std::ranges::any_of(tree_.files, [](const File& file) { return file.path.ends_with(".start"); }))
    all.insert(minors_from(first_with_start_files[1]));
  return all;
}

std::vector<const File*> Code::start_up_files() const {
  std::vector<const File*> files;
  const Version python = Version::parse(value_or(markers_, "python_version", ""));
  for (const File& file : tree_.files)
    if (is_read_at_start_up(tree_, file, python)) files.push_back(&file);
  std::ranges::stable_partition(files, [](const File* file) { return file->path.ends_with(".pth"); });
  return files;
}

std::span<const File* const> Code::files_of(const Package* owner) {
  if (files_.empty()) {
    for (const File& file : tree_.files)
      if (file.package != nullptr || !tree_.is_complete() || tree_.is_in_site_folder(file.path))
        files_[file.package].push_back(&file);
  }
  return files_[owner];
}

const std::vector<const Module*>& Code::modules_of(const Package* owner) {
  const auto [known, is_new] = modules_.try_emplace(owner);
  std::vector<const Module*>& all = known->second;
  if (!is_new) return all;
  std::unordered_set<const Module*> found;
  for (const File* file : files_of(owner)) {
    if (!is_module_file(*file)) continue;
    for (const Module* module = modules().module_of(*file); module != nullptr && found.insert(module).second;
         module = module->parent)
      all.push_back(module);
  }
  std::ranges::sort(all, {}, [](const Module* module) { return std::tie(module->name, module->root); });
  return all;
}

void Code::collect_openings(Workspace& workspace) {
  append(names_opened_, std::exchange(workspace.new_names_sought, {}));
  for (const Step* step : std::exchange(workspace.new_openings, {})) {
    append(files_opened_, step->libraries);
    if (step->kind == Step::Kind::open_outside) names_opened_.push_back(step->name);
  }
}

const ScriptSteps& Code::steps_of(const File& file) {
  Workspace& workspace = workspace_of(file.package);
  const ScriptSteps& script = workspace.steps_of(file, Aim::functions);
  collect_openings(workspace);
  return script;
}

const ScriptSteps& Code::steps_on_import(const File& file) {
  Workspace& workspace = workspace_of(file.package);
  const ScriptSteps& script = workspace.steps_of(file, workspace.first_aim);
  collect_openings(workspace);
  return script;
}

// Only start-up code has been read by now, so all that was added to a path holds for every import.
void Code::read_start_up(std::span<const File* const> files) {
  std::vector<Start> starts;
  for (const File* file : files)
    for_each_step(steps_of(*file).steps, [&](const Step& step, bool /*is_guarded*/) {
      if (step.kind == Step::Kind::import) starts.push_back({step.module});
    });
  if (!tree_.is_complete() || std::exchange(has_read_start_up_, true)) return;
  read_ahead(std::move(starts));
  for (const auto& package : tree_.packages)
    if (const auto* workspace = find_in(workspaces_, package.get()))
      for (const std::string_view folder : std::exchange((*workspace)->added_to_path, {}))
        modules().add_to_path(std::string(folder));
}

void Code::for_each_task(size_t count, const std::function<void(size_t)>& task) const {
  pool_ != nullptr ? pool_->for_each(count, task) : Pool(1).for_each(count, task);
}

std::vector<const File*> Code::sources_of(const Package* owner) {
  std::vector<const File*> sources;
  for (const Module* module : modules_of(owner))
    if (module->source != nullptr && workspace_of(owner).holds(*module->source))
      sources.push_back(module->source);
  return sources;
}

void Code::read_whole(const std::vector<const Package*>& owners) {
  std::vector<const File*> files;
  for (const Package* owner : owners)
    if (read_whole_.insert(owner).second) append(files, sources_of(owner));
  read_functions(files);
}

// A distribution is evaluated on one thread. While one outweighs the rest, the others parse for it.
void Code::read_functions(std::span<const File* const> files) {
  struct Task {
    Workspace* workspace;
    std::vector<const File*> files;
    std::uint64_t size = 0;
  };
  std::vector<Task> tasks;
  std::unordered_map<const Workspace*, size_t> places;
  std::uint64_t size_left = 0;
  for (const File* file : files) {
    Workspace& workspace = workspace_of(file->package);
    if (places.try_emplace(&workspace, tasks.size()).second) tasks.emplace_back(&workspace);
    Task& task = tasks[places[&workspace]];
    task.size += task.files.emplace_back(file)->size;
    size_left += file->size;
  }
  std::ranges::stable_sort(tasks, std::greater{}, &Task::size);
  const auto read = [&](const Task& task, Pool* pool) {
    task.workspace->read_all(task.files, Aim::functions, pool);
    task.workspace->rest();
  };
  std::span<const Task> left = tasks;
  for (; !left.empty() && (!tree_.is_complete() || 3 * left[0].size >= 2 * size_left);
       left = left.subspan(1)) {
    read(left[0], pool_);
    size_left -= left[0].size;
  }
  for_each_task(left.size(), [&](size_t i) { read(left[i], nullptr); });
  for (const Task& task : tasks) collect_openings(*task.workspace);
}

// Each round reads what each distribution imports of itself. What they import of one another is the next.
void Code::read_ahead(std::vector<Start> starts, const std::set<const Package*>& whole) {
  struct Task {
    Workspace* workspace;
    std::vector<Start> starts;
    std::vector<const File*> others;  // of a distribution that is read whole
    std::vector<const Module*> foreign;
  };
  while (!starts.empty()) {
    std::vector<Task> tasks;
    std::unordered_map<const Workspace*, size_t> places;
    for (const Start& start : std::exchange(starts, {})) {
      const Package* owner = start.module->owner();
      Workspace& workspace = workspace_of(owner);
      if (workspace.read_ahead.contains(start.module)) continue;
      if (places.try_emplace(&workspace, tasks.size()).second) tasks.emplace_back(&workspace);
      Task& task = tasks[places[&workspace]];
      task.starts.push_back(start);
      if (!whole.contains(owner) || !read_whole_.insert(owner).second) continue;
      workspace.first_aim = Aim::functions;
      task.others = sources_of(owner);
    }
    std::ranges::stable_sort(tasks, std::greater{}, [&](const Task& task) {
      return std::pair(task.others.size(), files_of(task.workspace->owner).size());
    });
    Pool* const idle_pool = tasks.size() == 1 ? pool_ : nullptr;
    for_each_task(tasks.size(), [&](size_t i) {
      Task& task = tasks[i];
      task.foreign = task.workspace->follow(task.starts, idle_pool);
      task.workspace->read_all(task.others, Aim::functions, idle_pool);
      task.workspace->rest();
    });
    for (const Task& task : tasks) {
      collect_openings(*task.workspace);
      for (const Module* module : task.foreign) starts.push_back({module});
    }
  }
  if (tree_.is_complete())
    for (const auto& [owner, workspace] : workspaces_) workspace->heap = {};
}

bool Code::has_read(const File& file) const {
  const auto* workspace = find_in(workspaces_, tree_.is_complete() ? file.package : nullptr);
  return workspace != nullptr && (*workspace)->scripts.contains(&file);
}

bool Code::is_called(const FunctionSteps& function) {
  return workspace_of(function.at.file->package).called.contains(function.at);
}

const std::vector<const File*>& Code::unread_files(const Package* owner) {
  return workspace_of(owner).unread;
}

std::vector<const File*> Code::builds_taken(const Module& module) const {
  return module.builds_for(Version::parse(value_or(markers_, "python_version", "")));
}

bool Code::follows_source(const Module& module) {
  return workspace_of(module.owner()).follows_source(module);
}

void Code::search_extensions(std::vector<const Module*> modules) {
  std::erase_if(modules, [&](const Module* module) {
    return module->builds.empty() || !named_.try_emplace(module).second;
  });
  std::ranges::stable_sort(modules, std::greater{},
                           [](const Module* module) { return module->builds[0]->size; });
  ModuleIndex& index = this->modules();
  for_each_task(modules.size(), [&](size_t i) {
    named_.at(modules[i]) = modules_named_in(index, *modules[i]->builds[0], *modules[i]);
  });
  // Its source shows its imports, except for those that link one compiled module to another (Cython's
  // cimport).
  for (const Module* module : modules)
    if (follows_source(*module))
      std::erase_if(named_.at(module), [](const Module* named) { return named->builds.empty(); });
}

void Code::search_reached_extensions(const std::set<const Package*>& owners) {
  std::vector<const Module*> reached;
  for (const Package* owner : owners)
    std::ranges::copy_if(modules_of(owner), std::back_inserter(reached), [&](const Module* module) {
      return workspace_of(owner).read_ahead.contains(module);
    });
  search_extensions(reached);
  std::vector<Start> starts;
  for (const Module* extension : reached)
    for (const Module* named : value_or(named_, extension, {})) starts.push_back({named});
  read_ahead(std::move(starts));
}

const std::vector<const Module*>& Code::modules_named_by(const Module& extension) {
  search_extensions({&extension});
  return named_[&extension];
}

bool Code::may_mention(const File& file, std::string_view name) {
  const auto [mentioned, is_new] = mentioned_.try_emplace({&file, std::string(name)});
  if (is_new) {
    bytes_searched_ += file.size + limits::mib / 16;
    mentioned->second =
        bytes_searched_ > limits::bytes_searched_again || python::may_mention(tree_, file, {name});
  }
  return mentioned->second;
}

}  // namespace wheelaudit::python
