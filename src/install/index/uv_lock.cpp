// uv.lock holds a graph for all machines at once. Each package lists its dependencies, with a marker on each,
// and with a version and a source where the name alone would be ambiguous. `uv sync` starts at the project in
// the lock file's folder, with its default groups. Where extras or groups conflict, a marker may ask which is
// on.
//
// The format has no specification. This follows what uv 0.14 writes, and the tests compare it with `uv sync`.
#include "install/index/lock_table.hpp"
#include "install/index/uv_settings.hpp"
#include "wheelaudit/base/secrets.hpp"

namespace wheelaudit::install {

namespace {

std::string source_of(const LockTable& entry) {
  const LockTable source = entry.table("source");
  std::string text;
  for (const std::string& key : source.keys()) text += fmt::format("{}={} ", key, source.text(key));
  return text;
}

bool is_root(const LockTable& package) {
  return package.table("source").text("editable") == "." || package.table("source").text("virtual") == ".";
}

class UvLockReader {
 public:
  UvLockReader(const LockTable& lock, const Document& document, Fetcher& fetcher, bool is_recent)
      : lock_(lock),
        document_(document),
        fetcher_(fetcher),
        is_recent_(is_recent),
        settings_(read_uv_settings(document)),
        packages_(lock.tables("package")) {
    for (size_t i = 0; i < packages_.size(); ++i) {
      const std::string& name = by_name_.emplace(packages_[i].required_text("name"), i)->first;
      if (by_name_.count(name) > limits::pins_of_a_project)
        throw packages_[i].fault(
            fmt::format("more than {} packages are named {}", limits::pins_of_a_project, name));
    }
  }

  PinList read(const LockChoices& choices) {
    list_ = {.name = document_.name,
             .criteria = {Installer::uv},
             .requires_python = {{"the lock file", lock_.text("requires-python")}},
             .sets = {{"extra", {}}}};
    read_conflicts();
    list_.environments = lock_.markers("supported-markers", list_.sets);
    for (const LockTable& package : packages_) list_.pins.push_back(pin_of(package));
    const std::vector<size_t> projects = root_projects();
    Strings known_extras;
    Strings known_groups = lock_.table("manifest").table("dependency-groups").keys();
    for (const size_t project : projects) {
      append(known_extras, packages_[project].table("optional-dependencies").keys());
      append(known_groups, packages_[project].table("dev-dependencies").keys());
      // One that is empty, or that no machine needs, is only among the metadata.
      append(known_extras, packages_[project].table("metadata").names("provides-extras"));
      append(known_groups, packages_[project].table("metadata").table("requires-dev").keys());
    }
    sort_unique(known_extras);
    sort_unique(known_groups);
    const Strings extras = known_choices(choices.extras, known_extras, "extra", document_);
    Strings groups = choices.no_default_groups || settings_.no_default_groups
                         ? Strings()
                         : default_groups(projects, known_groups);
    append(groups, known_choices(choices.groups, known_groups, "group", document_));
    if (settings_.adds_dev) groups.emplace_back("dev");
    std::erase_if(groups,
                  [&](const std::string& group) { return contains(settings_.groups_left_out, group); });
    sort_unique(groups);
    for (const size_t project : projects) add_root(project, extras, groups);
    for (const std::string& group : groups) add_workspace_group(group);
    // uv holds the names that were asked for against each member of the workspace that is needed.
    const std::set<std::string> members = needed_members();
    refuse_conflicts(list_, [&](const ConflictItem& item) {
      if (item.kind == "project") return list_.sets["extra"].contains(item.marker_value());
      return members.contains(item.project) && contains(item.kind == "extra" ? extras : groups, item.name);
    });
    return std::move(list_);
  }

 private:
  // A wheel of a registry has a url, or a path in the registry's folder. Other files are at the package's
  // source.
  OfferedFile file_of(const LockTable& file, const LockTable& source) const {
    std::vector<std::pair<std::string, std::string>> hashes =
        split_assignments(replace_all(file.text("hash"), ":", "="));
    if (file.has("hash") && hashes.empty()) throw file.fault("a hash must be ALGORITHM:HEX");
    const std::string name = file.text("filename");
    if (file.has("url") || source.has("url"))
      return file.offer((file.has("url") ? file : source).text("url"), Fetcher::Form::url, name, hashes,
                        fetcher_);
    const std::string path = file.text("path");
    return file.offer(path.empty()            ? source.text("path")
                      : path.starts_with('/') ? path
                                              : join_path(source.text("registry"), path),
                      Fetcher::Form::path, name, hashes, fetcher_);
  }

  Pin pin_of(const LockTable& package) const {
    Pin pin{.project = normal_project_name(package.text("name")), .version = package.text("version")};
    const LockTable source = package.table("source");
    for (const char* key : {"git", "directory", "editable", "virtual"}) {
      if (!source.has(key)) continue;
      pin.source = std::string_view(key) == "git" ? Pin::Source::repository : Pin::Source::folder;
      if (!source.has("virtual")) pin.location = redacted(source.text(key));
    }
    std::vector<LockTable> files = package.tables("wheels");
    if (package.has("sdist")) files.push_back(package.table("sdist"));
    if (pin.source == Pin::Source::files)
      for (const LockTable& file : files) pin.files.push_back(file_of(file, source));
    package.require_own_files(pin, Installer::uv);
    keep_formats(pin, settings_.takes_wheels_of(pin.project), settings_.takes_sdist_of(pin.project),
                 "uv's no-binary or no-build");
    pin.dependencies[""] = dependencies_in(package.tables("dependencies"));
    const LockTable optional = package.table("optional-dependencies");
    for (const std::string& extra : optional.keys())
      pin.dependencies[extra] = dependencies_in(optional.tables(extra));
    return pin;
  }

  std::vector<size_t> packages_named_by(const LockTable& entry) const {
    std::vector<size_t> found;
    for (auto [each, end] = by_name_.equal_range(entry.required_text("name")); each != end; ++each)
      if (const LockTable& package = packages_[each->second];
          (!entry.has("version") || entry.text("version") == package.text("version")) &&
          (!entry.has("source") || source_of(entry) == source_of(package)))
        found.push_back(each->second);
    return found;
  }

  std::vector<Pin::Dependency> dependencies_in(const std::vector<LockTable>& entries) const {
    std::vector<Pin::Dependency> dependencies;
    for (const LockTable& entry : entries) {
      const std::vector<size_t> found = packages_named_by(entry);
      if (found.size() != 1)
        throw entry.fault(fmt::format("the dependency {} fits {} packages, and must fit one; lock again",
                                      entry.text("name"), found.size()));
      dependencies.push_back({found[0], entry.marker("marker", list_.sets), entry.names("extra")});
    }
    return dependencies;
  }

  // A workspace whose root is no project installs all its members.
  std::vector<size_t> root_projects() const {
    Strings members = lock_.table("manifest").texts("members");
    sort_unique(members);
    std::vector<size_t> found;
    for (size_t i = 0; i < packages_.size(); ++i) {
      if (is_root(packages_[i])) return {i};
      if (std::ranges::binary_search(members, packages_[i].text("name"))) found.push_back(i);
    }
    return found;
  }

  std::set<std::string> needed_members() const {
    std::set<std::string> members;
    std::set<std::pair<size_t, std::string>> followed;
    for (std::vector<Pin::Dependency> due = list_.roots; !due.empty();) {
      Pin::Dependency next = std::move(due.back());
      due.pop_back();
      const Pin& pin = list_.pins[next.pin];
      if (pin.source != Pin::Source::folder) continue;
      members.insert(pin.project);
      next.extras.emplace_back();
      for (const std::string& part : next.extras)
        if (pin.dependencies.contains(part) && followed.emplace(next.pin, part).second)
          append(due, pin.dependencies.at(part));
    }
    return members;
  }

  void read_conflicts() {
    std::set<ConflictItem> extras;
    for (const std::vector<LockTable>& entries : lock_.lists_of_tables("conflicts")) {
      std::vector<ConflictItem>& conflict = list_.conflicts.emplace_back();
      for (const LockTable& entry : entries) {
        const std::string_view kind = entry.has("extra") ? "extra" : entry.has("group") ? "group" : "project";
        conflict.push_back({kind, entry.required_text("package"), entry.text(kind)});
        if (kind == "extra") extras.insert(conflict.back());
        if (extras.size() > limits::conflict_items)
          throw entry.fault(fmt::format("more than {} extras conflict", limits::conflict_items));
      }
    }
  }

  // The pyproject.toml has the last word. Only since revision 5 does a lock file have them too.
  Strings default_groups(const std::vector<size_t>& projects, const Strings& all) {
    const bool has_root = projects.size() == 1 && is_root(packages_[projects[0]]);
    const LockTable holder = has_root ? packages_[projects[0]] : lock_.table("manifest");
    if (!settings_.default_groups && !is_recent_ && !holder.has("default-groups") &&
        std::ranges::count(all, "dev") < std::ssize(all))
      list_.remarks.emplace_back(
          "without its pyproject.toml, the default group is taken to be dev; --group adds others");
    const Strings groups = settings_.default_groups.value_or(default_groups_in(holder));
    return contains(groups, all_groups) ? all : groups;
  }

  void require_python_of(const std::string& group, const LockTable& holder) {
    if (const std::string specifier = holder.table("group-requires-python").text(group); !specifier.empty())
      list_.requires_python.emplace_back("the group " + group, specifier);
  }

  void add_root(size_t project, const Strings& extras, const Strings& groups) {
    const auto turn_on = [&](std::string_view kind, const std::string& name) {
      list_.sets["extra"].insert(ConflictItem{kind, list_.pins[project].project, name}.marker_value());
    };
    turn_on("project", "");
    for (const std::string& extra : extras) turn_on("extra", extra);
    list_.roots.push_back({project, "", extras});
    for (const std::string& group : groups) {
      turn_on("group", group);
      require_python_of(group, packages_[project]);
      append(list_.roots, dependencies_in(packages_[project].table("dev-dependencies").tables(group)));
    }
  }

  // These are requirements as written, so a package's own markers tell its versions apart.
  void add_workspace_group(const std::string& group) {
    require_python_of(group, lock_.table("manifest"));
    for (const LockTable& entry : lock_.table("manifest").table("dependency-groups").tables(group)) {
      for (const size_t found : packages_named_by(entry)) {
        const std::string own = join(packages_[found].markers("resolution-markers", list_.sets), " or ");
        list_.roots.push_back(
            {found, packaging::both_markers(entry.marker("marker", list_.sets), own), entry.names("extras")});
      }
    }
  }

  const LockTable& lock_;
  const Document& document_;
  Fetcher& fetcher_;
  bool is_recent_;  // of revision 5 or later
  UvSettings settings_;
  std::vector<LockTable> packages_;
  std::multimap<std::string, size_t> by_name_;
  PinList list_;
};

}  // namespace

PinList read_uv_lock(const Document& document, const LockChoices& choices, Fetcher& fetcher) {
  const toml::table parsed = parse_toml(document.text, document.name);
  const LockTable lock(parsed, document);
  if (parsed["version"].value_exact<std::int64_t>() != 1)
    throw lock.fault("this wheelaudit reads only a uv.lock with `version = 1`");
  return UvLockReader(lock, document, fetcher, parsed["revision"].value_exact<std::int64_t>() >= 5)
      .read(choices);
}

}  // namespace wheelaudit::install
