#include "wheelaudit/index/requirement_pins.hpp"

#include <ranges>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/scan/pool.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit {

namespace {

using RequirementLine = RequirementsFiles::Line;

std::string exact_version(const Requirement& requirement) {
  for (const std::string& clause : split_any(requirement.specifier, ","))
    if (clause.starts_with("==") && (clause.starts_with("===") || !clause.ends_with(".*")))
      return clause.substr(clause.starts_with("===") ? 3 : 2);
  return "";
}

bool is_pinning(const RequirementLine& line) { return !line.location.empty() || is_exact(line.requirement); }

// A requirement's own hashes take the place of the index's.
void require_hashes(const RequirementLine& line, std::vector<OfferedFile>& files) {
  if (line.hashes.empty()) return;
  for (OfferedFile& file : files) {
    file.has_wanted_hash = std::ranges::any_of(file.input.hashes, [&](const ExpectedHash& stated) {
      return contains(line.hashes, stated.any_of[0]);
    });
    file.input.hashes = {{line.hashes, std::string(base_name(line.where))}};
  }
}

Pin pin_at_location(const RequirementLine& line, Fetcher& fetcher) {
  Pin pin{.project = line.requirement.project};
  const std::string_view unmarked = before(line.location, "#");
  for (const auto& [key, value] : split_assignments(fragment_of(line.location), "&"))
    if (key == "egg" && pin.project.empty()) pin.project = normal_project_name(before(value, "["));
  if (const std::string scheme = scheme_of(line.location); mentions(scheme, "+") || scheme == "git") {
    pin.source = Pin::Source::repository;
    pin.location = before(fetcher.masked(unmarked), "?");
  } else if (line.is_remote && !is_web_address(line.location)) {
    throw Failure(fmt::format("{}: it came over the network, so it may not name the local file {}",
                              line.where, line.location));
  } else if (const Location location =
                 fetcher.locate(std::string(scheme.empty() ? unmarked : line.location), Fetcher::Form::path);
             location.url || location.path.ends_with(".whl") || !sdist_ending(location.path).empty()) {
    const OfferedFile& file = pin.files.emplace_back(offer_of(fetcher.input_at(location)));
    if (!file.name.fault.empty())
      throw Failure(fmt::format("{}: {} is no wheel's name: {}", line.where, base_name(location.path),
                                file.name.fault));
    if (!pin.project.empty() && !file.name.project.empty() &&
        normal_project_name(file.name.project) != pin.project)
      throw Failure(
          fmt::format("{}: {} is no wheel of {}", line.where, base_name(location.path), pin.project));
    pin.version = file.version;
    if (pin.project.empty() && !pin.version.empty())
      pin.project = normal_project_name(
          file.name.project.empty() ? split_sdist_name(base_name(location.path)).first : file.name.project);
    pin.location = location.path;
    require_hashes(line, pin.files);
  } else {
    pin.location = location.path;
    if (type_of(location.path) == FileType::folder)
      pin.source = Pin::Source::folder;
    else
      pin.error = fmt::format("{}: {} is no folder, wheel or sdist", line.where, location.path);
  }
  if (pin.project.empty()) pin.project = pin.location;
  return pin;
}

// A file's --index-url drops the extra indexes before it.
IndexSettings index_settings_for(const RequirementsFiles& files, Fetcher& fetcher) {
  IndexSettings settings = fetcher.index_settings();
  for (const auto& [option, value] : files.index_options) {
    if (option == "index-url" || option == "pypi-url") settings.extra_index_urls.clear();
    settings.set(option, value);
  }
  return settings;
}

Failure not_pinned(const std::vector<const RequirementLine*>& lines, const std::string& name) {
  Strings texts;
  for (const RequirementLine* line : lines) texts.push_back(line->requirement.text);
  return Failure{
      fmt::format("{0}: {1} {2} not pinned to one version; run `uv pip compile {3} -o pylock.toml` or `pip "
                  "lock -r {3}`, and "
                  "check the pylock.toml",
                  lines[0]->where, listed(texts), texts.size() == 1 ? "is" : "are", name)};
}

// uv does not mind.
void tell_of_missing_hash(const RequirementsFiles& files, const PassedOver& tell) {
  const auto lacks_hash = [](const RequirementLine& line) {
    return !line.is_constraint && line.hashes.empty() && line.location.empty();
  };
  const bool needs_hashes =
      std::ranges::count(files.index_options | std::views::keys, "require-hashes") > 0 ||
      std::ranges::any_of(files.lines, [](const RequirementLine& line) { return !line.hashes.empty(); });
  if (const auto bare = std::ranges::find_if(files.lines, lacks_hash);
      needs_hashes && bare != files.lines.end())
    tell(fmt::format("{}: {} has no --hash, so pip will refuse the file", bare->where,
                     bare->requirement.text));
}

class Pinner {
 public:
  Pinner(const RequirementsFiles& files, const std::string& name, Fetcher& fetcher)
      : fetcher_(fetcher), list_{name} {
    std::map<std::string_view, size_t> counts;
    for (const RequirementLine& line : files.lines) {
      if (const std::string& project = line.requirement.project;
          !project.empty() && ++counts[project] > limits::pins_of_a_project)
        throw Failure(
            fmt::format("{}: more than {} lines name {}", line.where, limits::pins_of_a_project, project));
      if (is_pinning(line)) pinning_.emplace(line.requirement.project, &line);
      if (line.requirement.marker.empty() && !line.requirement.specifier.empty())
        add_unique(specifiers_[line.requirement.project], line.requirement.specifier);
    }
    std::vector<const RequirementLine*> loose;
    for (const RequirementLine& line : files.lines)
      if (!line.is_constraint && !add_roots(line)) loose.push_back(&line);
    if (!loose.empty()) throw not_pinned(loose, name);
  }

  bool needs_index() const { return !named_.empty(); }

  void find_files(const Index& index) {
    Pool(threads_that_fit(limits::pages_at_once)).for_each(named_.size(), [&](size_t i) {
      const RequirementLine& line = *named_[i];
      Pin& pin = list_.pins[pins_.at(&line)];
      Strings specifiers = specifiers_.contains(pin.project) ? specifiers_.at(pin.project) : Strings();
      add_unique(specifiers, line.requirement.specifier);
      try {
        pin.files = index.files_of(pin.project, join(specifiers, ","));
        if (pin.files.empty())
          throw Failure(fmt::format(
              "no file on the index meets {}{}{}", pin.project, join(specifiers, ","),
              index.settings().takes_wheels_of(pin.project) && index.settings().takes_sdists_of(pin.project)
                  ? ""
                  : " and --no-binary or --only-binary"));
        require_hashes(line, pin.files);
      } catch (const Failure& error) {
        pin.error = fmt::format("{}: {}", line.where, error.what());
      }
    });
  }

  PinList take() { return std::move(list_); }

 private:
  size_t pin_of(const RequirementLine& line) {
    const auto [known, is_new] = pins_.emplace(&line, list_.pins.size());
    if (!is_new) return known->second;
    if (line.location.empty()) named_.push_back(&line);
    list_.pins.push_back(line.location.empty()
                             ? Pin{line.requirement.project, exact_version(line.requirement)}
                             : pin_at_location(line, fetcher_));
    return known->second;
  }

  // A constraint or another line may pin it. False if none does.
  bool add_roots(const RequirementLine& line) {
    const Requirement& requirement = line.requirement;
    if (is_pinning(line)) {
      list_.roots.push_back({pin_of(line), requirement.marker, requirement.extras});
      return true;
    }
    for (auto [each, end] = pinning_.equal_range(requirement.project); each != end; ++each)
      list_.roots.push_back({pin_of(*each->second),
                             both_markers(requirement.marker, each->second->requirement.marker),
                             requirement.extras});
    return pinning_.contains(requirement.project);
  }

  Fetcher& fetcher_;
  PinList list_;
  std::multimap<std::string, const RequirementLine*> pinning_;  // by project
  std::map<std::string, Strings> specifiers_;                   // that hold everywhere, by project
  std::map<const RequirementLine*, size_t> pins_;
  std::vector<const RequirementLine*> named_;
};

}  // namespace

bool is_exact(const Requirement& requirement) { return !exact_version(requirement).empty(); }

PinList pin_requirements(const RequirementsFiles& files, const std::string& name, Fetcher& fetcher,
                         const PassedOver& passed_over) {
  Pinner pinner(files, name, fetcher);
  if (pinner.needs_index())
    pinner.find_files(Index(fetcher, index_settings_for(files, fetcher), passed_over));
  PinList list = pinner.take();
  for (const Pin& pin : list.pins)
    if (!pin.files.empty() && are_all_yanked(pin.files))
      passed_over(fmt::format("{}: {}", pin.title(), describe_yanking(pin.files[0])));
  tell_of_missing_hash(files, passed_over);
  return list;
}

}  // namespace wheelaudit
