// pylock.toml is a flat list of packages. Each has a marker, which may ask about extras and groups, and one
// source: wheels and an sdist, an archive, a repository or a folder (the "pylock.toml" specification, once
// PEP 751). It is taken to be installed by uv if uv wrote it, and else by pip.
#include "install/index/lock_table.hpp"
#include "wheelaudit/base/secrets.hpp"

namespace wheelaudit::install {

namespace {

OfferedFile pylock_file(const LockTable& file, const Document& document, Fetcher& fetcher) {
  const LockTable stated = file.table("hashes");
  std::vector<std::pair<std::string, std::string>> hashes;
  for (const std::string& algorithm : stated.keys()) hashes.emplace_back(algorithm, stated.text(algorithm));
  if (hashes.empty()) throw file.fault("a file has no hashes, so installers refuse the lock file");
  const bool by_path = file.has("path") && !(document.url && file.has("url"));
  return file.offer(file.text(by_path ? "path" : "url"), by_path ? Fetcher::Form::path : Fetcher::Form::url,
                    file.text("name"), hashes, fetcher);
}

Pin pylock_pin(const LockTable& package, const Document& document, Fetcher& fetcher) {
  Pin pin{.project = normal_project_name(package.required_text("name")),
          .version = package.text("version"),
          .requires_python = package.text("requires-python")};
  const std::array sources{package.has("vcs"), package.has("directory"), package.has("archive"),
                           package.has("sdist") || !package.tables("wheels").empty()};
  if (std::ranges::count(sources, true) > 1)
    throw package.fault(pin.project + " has more than one source, so installers refuse the lock file");
  if (package.has("vcs")) {
    const LockTable vcs = package.table("vcs");
    pin.source = Pin::Source::repository;
    pin.location = redacted(vcs.required_text(vcs.has("url") ? "url" : "path"));
  } else if (package.has("directory")) {
    pin.source = Pin::Source::folder;
    pin.location = package.table("directory").text("path");
    if (document.url) throw package.fault("it came over the network, so it may not name a local folder");
  } else {
    std::vector<LockTable> files = package.tables("wheels");
    for (const char* key : {"sdist", "archive"})
      if (package.has(key)) files.push_back(package.table(key));
    if (files.empty()) throw package.fault(pin.project + " has no wheels, sdist or other source");
    for (const LockTable& file : files) pin.files.push_back(pylock_file(file, document, fetcher));
  }
  return pin;
}

}  // namespace

PinList read_pylock(const Document& document, const LockChoices& choices, Fetcher& fetcher) {
  const toml::table parsed = parse_toml(document.text, document.name);
  const LockTable lock(parsed, document);
  if (const std::string version = lock.required_text("lock-version"); before(version, ".") != "1")
    throw lock.fault(fmt::format("it has lock-version {}, and this wheelaudit reads version 1", version));
  Strings groups = lock.names("default-groups");
  Strings known_groups = lock.names("dependency-groups");
  append(known_groups, groups);
  if (choices.no_default_groups) groups.clear();
  append(groups, known_choices(choices.groups, known_groups, "group", document));
  const Strings extras = known_choices(choices.extras, lock.names("extras"), "extra", document);

  PinList list{.name = document.name,
               .criteria = {lock.text("created-by") == "uv" ? Installer::uv : Installer::pip},
               .requires_python = {{"the lock file", lock.text("requires-python")}},
               .environments = lock.markers("environments", {}),
               .sets = {{"extras", {extras.begin(), extras.end()}},
                        {"dependency_groups", {groups.begin(), groups.end()}}}};
  for (const LockTable& package : lock.tables("packages")) {
    list.roots.push_back({list.pins.size(), package.marker("marker", list.sets)});
    Pin& pin = list.pins.emplace_back(pylock_pin(package, document, fetcher));
    package.require_own_files(pin, list.criteria.installer);
    if (list.criteria.installer == Installer::pip && !package.has("archive")) {
      const IndexSettings& settings = fetcher.index_settings();
      keep_formats(pin, settings.takes_wheels_of(pin.project), settings.takes_sdists_of(pin.project),
                   "pip's --no-binary or --only-binary");
    }
  }
  return list;
}

}  // namespace wheelaudit::install
