#include "wheelaudit/install/index/requirement_pins.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::install {

namespace {

using RequirementLine = RequirementsFiles::Line;

std::string exact_version(const Requirement& requirement) {
  for (const std::string& clause : split_any(requirement.specifier, ","))
    if (clause.starts_with("==") && (clause.starts_with("===") || !clause.ends_with(".*")))
      return clause.substr(clause.starts_with("===") ? 3 : 2);
  return "";
}

Pin pin_at_location(const RequirementLine& line, Fetcher& fetcher) {
  Pin pin{.project = line.requirement.project};
  const std::string_view unmarked = before(line.location, "#");
  for (const auto& [key, value] : split_assignments(net::fragment_of(line.location), "&"))
    if (key == "egg" && pin.project.empty()) pin.project = normal_project_name(before(value, "["));
  if (const std::string scheme = net::scheme_of(line.location); mentions(scheme, "+") || scheme == "git") {
    pin.source = Pin::Source::repository;
    pin.location = redacted(unmarked);
  } else if (line.is_remote && !net::is_web_address(line.location)) {
    throw Failure(fmt::format("{}: it came over the network, so it may not name the local file {}",
                              line.where, line.location));
  } else if (const Location location =
                 fetcher.locate(std::string(scheme.empty() ? unmarked : line.location), Fetcher::Form::path);
             location.url || location.path.ends_with(".whl") || !scan::sdist_ending(location.path).empty()) {
    const OfferedFile& file = pin.files.emplace_back(offer_of(fetcher.input_at(location)));
    if (!file.name.fault.empty())
      throw Failure(fmt::format("{}: {} is no wheel's name: {}", line.where, base_name(location.path),
                                file.name.fault));
    if (!pin.project.empty() && !file.name.project.empty() &&
        normal_project_name(file.name.project) != pin.project)
      throw Failure(
          fmt::format("{}: {} is no wheel of {}", line.where, base_name(location.path), pin.project));
    if (!location.url && !file.is_wheel() && is_absent(location.path))
      pin.error = fmt::format("{}: there is no file {}", line.where, location.path);
    pin.version = file.version;
    if (pin.project.empty()) pin.project = scan::release_named_by(base_name(location.path)).first;
    pin.location = location.path;
    if (location.url) fetcher.share_login(*location.url);
  } else {
    pin.location = location.path;
    if (type_of(location.path) != FileType::folder)
      pin.error = fmt::format("{}: {} is no folder, wheel or sdist", line.where, location.path);
    else if (is_absent(location.path + "/pyproject.toml") && is_absent(location.path + "/setup.py"))
      pin.error = fmt::format("{}: {} has no pyproject.toml or setup.py, so it cannot be installed",
                              line.where, location.path);
    else
      pin.source = Pin::Source::folder;
  }
  if (pin.project.empty()) pin.project = pin.location;
  return pin;
}

Failure not_pinned(const std::vector<const RequirementLine*>& lines, const std::string& name) {
  const Strings texts =
      transformed(lines, [](const RequirementLine* line) { return line->requirement.text; });
  return Failure{
      fmt::format("{0}: {1} {2} not pinned to one version; run `uv pip compile {3} -o pylock.toml` or `pip "
                  "lock -r {3}`, and "
                  "check the pylock.toml",
                  lines[0]->where, listed(texts), texts.size() == 1 ? "is" : "are", name)};
}

std::string settings_that_rule_out(const IndexSettings& settings, const std::string& project) {
  Strings names;
  if (!settings.takes_wheels_of(project)) names.emplace_back("--no-binary");
  if (!settings.takes_sdists_of(project)) names.emplace_back("--only-binary");
  if (settings.prereleases.first_holds_for(project) == false) names.emplace_back("--only-final");
  if (settings.uploaded_before) names.emplace_back("--uploaded-prior-to");
  return listed(names);
}

class Pinner {
 public:
  Pinner(const RequirementsFiles& files, const std::string& name, Fetcher& fetcher)
      : fetcher_(fetcher), list_{name} {
    const IndexSettings& settings = files.settings;
    list_.criteria.prefers_wheels = settings.prefers_wheels;
    list_.overrides_requirements = settings.ignores_dependencies;
    list_.requires_hashes = settings.requires_hashes;
    for (const RequirementLine& line : files.lines) {
      add_line(line);
      if (!line.hashes.empty() && !settings.never_requires_hashes) list_.requires_hashes = true;
    }
    set_aside_spare_constraints();
    std::vector<const RequirementLine*> loose;
    for (auto& [project, lines] : list_.lines) add_named_pins(project, lines);
    for (const RequirementLine& line : files.lines)
      if (!line.is_constraint && line.location.empty() &&
          std::ranges::none_of(list_.lines.at(line.requirement.project),
                               [](const PinLine& each) { return each.pin.has_value(); }))
        loose.push_back(&line);
    if (!loose.empty()) throw not_pinned(loose, name);
  }

  bool needs_index() const { return !named_.empty(); }

  void find_files(const Index& index) {
    Pool(threads_that_fit(limits::pages_at_once)).for_each(named_.size(), [&](size_t i) {
      const auto& [line, place] = named_[i];
      Pin& pin = list_.pins[place];
      try {
        pin.files = index.files_of(pin.project, line->requirement.specifier);
        const std::string settings = settings_that_rule_out(index.settings(), pin.project);
        if (!settings.empty()) pin.ruled_out = fmt::format("pip's {} is set", settings);
        if (pin.files.empty())
          throw Failure(fmt::format("no file on the index meets {}{}{}{}", pin.project,
                                    line->requirement.specifier, settings.empty() ? "" : " and ", settings));
      } catch (const Failure& error) {
        pin.error = fmt::format("{}: {}", line->where, error.what());
      }
    });
  }

  PinList take() { return std::move(list_); }

 private:
  // Lines that name one file share its pin. Only the file may tell what project it is.
  void add_line(const RequirementLine& line) {
    PinLine added{line.where, line.requirement, line.hashes, line.is_constraint};
    std::string project = line.requirement.project;
    if (!line.location.empty()) {
      Pin pin = pin_at_location(line, fetcher_);
      project = pin.project;
      const std::string place =
          net::scheme_of(pin.location).empty() ? absolute_path(pin.location) : pin.location;
      const auto [known, is_new] = located_.emplace(std::pair(project, place), list_.pins.size());
      if (is_new) list_.pins.push_back(std::move(pin));
      added.pin = known->second;
    }
    std::vector<PinLine>& lines = list_.lines[project];
    if (lines.size() == limits::pins_of_a_project)
      throw Failure(
          fmt::format("{}: more than {} lines name {}", line.where, limits::pins_of_a_project, project));
    lines.push_back(std::move(added));
  }

  void set_aside_spare_constraints() {
    std::erase_if(list_.lines, [&](const auto& project) {
      if (!std::ranges::all_of(project.second, &PinLine::is_constraint)) return false;
      for (const PinLine& line : project.second) {
        list_.spare_constraints.push_back(
            {line.requirement, line.pin ? list_.pins[*line.pin].version : exact_version(line.requirement),
             line.pin || !line.hashes.empty()});
        list_.spare_constraints.back().requirement.project = project.first;
      }
      return true;
    });
  }

  // The index is not asked about a project that is always taken from elsewhere, nor twice for one specifier.
  void add_named_pins(const std::string& project, std::vector<PinLine>& lines) {
    if (std::ranges::any_of(lines,
                            [](const PinLine& line) { return line.pin && line.requirement.marker.empty(); }))
      return;
    std::map<std::string, size_t> by_specifier;
    for (PinLine& line : lines) {
      if (line.pin || !is_exact(line.requirement)) continue;
      const auto [known, is_new] = by_specifier.emplace(line.requirement.specifier, list_.pins.size());
      line.pin = known->second;
      if (!is_new) continue;
      named_.emplace_back(&line, known->second);
      list_.pins.push_back({project, exact_version(line.requirement)});
    }
  }

  Fetcher& fetcher_;
  PinList list_;
  std::map<std::pair<std::string, std::string>, size_t> located_;  // pins, by project and place
  std::vector<std::pair<const PinLine*, size_t>> named_;           // the pins whose files the index has
};

}  // namespace

bool is_exact(const Requirement& requirement) { return !exact_version(requirement).empty(); }

PinList pin_requirements(const RequirementsFiles& files, const std::string& name, Fetcher& fetcher,
                         const scan::PassedOver& passed_over) {
  Pinner pinner(files, name, fetcher);
  if (pinner.needs_index()) pinner.find_files(Index(fetcher, files.settings, passed_over));
  PinList list = pinner.take();
  for (const Pin& pin : list.pins)
    if (!pin.files.empty() && are_all_yanked(pin.files))
      passed_over(fmt::format("{}: {}", pin.title(), describe_yanking(pin.files[0])));
  // No hash can be given for these, so such a file is meant for uv, as those of `uv export` are.
  for (const Pin& pin : list.pins) {
    if (!list.requires_hashes || pin.source == Pin::Source::files) continue;
    list.is_only_for_uv = true;
    list.remarks.push_back(
        fmt::format("{} cannot have a hash, so only uv will install this file", pin.location));
  }
  return list;
}

}  // namespace wheelaudit::install
