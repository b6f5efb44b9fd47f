// uv.lock holds a graph for all machines at once. Each package lists its dependencies, with a marker on each,
// and with a version and a source where the name alone would be ambiguous. `uv sync` starts at the project in
// the lock file's folder, with its default groups. Where extras conflict, a marker asks about one as `extra
// == 'extra-3-app-cpu'`, in which 3 is the length of the project's name.
//
// The format has no specification. This follows what uv 0.13 writes, and the tests compare it with `uv sync`.
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/index/lock_table.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

std::string source_of(const LockTable& entry) {
  const LockTable source = entry.table("source");
  std::string text;
  for (const std::string& key : source.keys()) text += fmt::format("{}={} ", key, source.text(key));
  return text;
}

class UvLockReader {
 public:
  UvLockReader(const LockTable& lock, const Document& document, Fetcher& fetcher)
      : lock_(lock), document_(document), fetcher_(fetcher), packages_(lock.tables("package")) {
    for (size_t i = 0; i < packages_.size(); ++i) {
      const std::string& name = by_name_.emplace(packages_[i].required_text("name"), i)->first;
      if (by_name_.count(name) > limits::pins_of_a_project)
        throw packages_[i].fault(
            fmt::format("more than {} packages are named {}", limits::pins_of_a_project, name));
    }
  }

  PinList read(const LockChoices& choices) {
    list_ = {
        .name = document_.name, .requires_python = lock_.text("requires-python"), .sets = {{"extra", {}}}};
    list_.environments = lock_.markers("supported-markers", list_.sets);
    for (const LockTable& package : packages_) list_.pins.push_back(pin_of(package));
    const std::vector<size_t> projects = root_projects();
    Strings known_extras;
    Strings known_groups = lock_.table("manifest").table("dependency-groups").keys();
    for (const size_t project : projects) {
      append(known_extras, packages_[project].table("optional-dependencies").keys());
      append(known_groups, packages_[project].table("dev-dependencies").keys());
    }
    sort_unique(known_extras);
    sort_unique(known_groups);
    const Strings extras = known_choices(choices.extras, known_extras, "extra", document_);
    Strings groups = choices.no_default_groups ? Strings() : default_groups(known_groups);
    append(groups, known_choices(choices.groups, known_groups, "group", document_));
    for (const size_t project : projects) add_root(project, extras, groups);
    for (const std::string& group : groups) add_workspace_group(group);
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
      if (!source.has("virtual")) pin.location = before(without_credentials(source.text(key)), "?");
    }
    std::vector<LockTable> files = package.tables("wheels");
    if (package.has("sdist")) files.push_back(package.table("sdist"));
    if (pin.source == Pin::Source::files)
      for (const LockTable& file : files) pin.files.push_back(file_of(file, source));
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
      const LockTable source = packages_[i].table("source");
      if (source.text("editable") == "." || source.text("virtual") == ".") return {i};
      if (std::ranges::binary_search(members, packages_[i].text("name"))) found.push_back(i);
    }
    return found;
  }

  // They are not in the lock file, but in the pyproject.toml beside it.
  Strings default_groups(const Strings& all) {
    Document project{join_path(parent_of(document_.name), "pyproject.toml")};
    if (document_.url || type_of(project.name) != FileType::regular) {
      if (std::ranges::count(all, "dev") < std::ssize(all))
        list_.remarks.emplace_back(
            "without its pyproject.toml, the default group is taken to be dev; --group adds others");
      return {"dev"};
    }
    const toml::table parsed = parse_toml(read_file(project.name, limits::configuration_file), project.name);
    const auto stated = parsed["tool"]["uv"]["default-groups"];
    if (!stated) return {"dev"};
    return stated.is_string() ? all
                              : LockTable(parsed, project).table("tool").table("uv").names("default-groups");
  }

  void add_root(size_t project, const Strings& extras, const Strings& groups) {
    const std::string& name = list_.pins[project].project;
    const auto turn_on = [&](std::string_view kind, const std::string& ending) {
      list_.sets["extra"].insert(fmt::format("{}-{}-{}{}", kind, name.size(), name, ending));
    };
    turn_on("project", "");
    for (const std::string& extra : extras) turn_on("extra", "-" + extra);
    list_.roots.push_back({project, "", extras});
    for (const std::string& group : groups) {
      turn_on("group", "-" + group);
      append(list_.roots, dependencies_in(packages_[project].table("dev-dependencies").tables(group)));
    }
  }

  // These are requirements as written, so a package's own markers tell its versions apart.
  void add_workspace_group(const std::string& group) {
    for (const LockTable& entry : lock_.table("manifest").table("dependency-groups").tables(group)) {
      for (const size_t found : packages_named_by(entry)) {
        const std::string own = join(packages_[found].markers("resolution-markers", list_.sets), " or ");
        list_.roots.push_back(
            {found, both_markers(entry.marker("marker", list_.sets), own), entry.names("extras")});
      }
    }
  }

  const LockTable& lock_;
  const Document& document_;
  Fetcher& fetcher_;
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
  return UvLockReader(lock, document, fetcher).read(choices);
}

}  // namespace wheelaudit
