#include "wheelaudit/index/index.hpp"

#include <ranges>

#include "wheelaudit/archive/digest.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/scan/sdist.hpp"
#include "wheelaudit/wheel/name.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

// The project, in normal form, and the version. Both are empty for a file that pip passes over.
std::pair<std::string, std::string> release_named_by(std::string_view file_name) {
  if (file_name.ends_with(".whl")) {
    const WheelName name = parse_wheel_name(file_name);
    if (name.fault.empty() && !name.renamed) return {normal_project_name(name.project), name.version};
  } else if (!sdist_ending(file_name).empty()) {
    const auto [project, version] = split_sdist_name(file_name);
    if (ProjectVersion::parse(version)) return {normal_project_name(project), std::string(version)};
  }
  return {};
}

std::string with_folder(const std::string& address, const std::string& name) {
  const std::string_view path = before(address, "?");
  return fmt::format("{}{}{}/{}", path, path.ends_with('/') ? "" : "/", name, address.substr(path.size()));
}

Location page_of(const std::string& project, Location index) {
  index.path = with_folder(index.path, project);
  if (index.url) {
    index.url->address = with_folder(index.url->address, project);
    index.url->shown = index.path;
  } else {
    index.path += "index.html";
  }
  return index;
}

}  // namespace

OfferedFile offer_of(Input input) {
  const std::string name(base_name(input.path));
  const bool is_wheel = input.kind == InputKind::wheel;
  return {std::move(input), release_named_by(name).second, is_wheel ? parse_wheel_name(name) : WheelName()};
}

Index::Index(Fetcher& fetcher, IndexSettings settings, PassedOver passed_over)
    : fetcher_(fetcher), settings_(std::move(settings)), passed_over_(std::move(passed_over)) {
  if (!settings_.no_index) {
    Strings indexes{settings_.index_url.empty() ? default_index_of_pip() : settings_.index_url};
    if (indexes[0].empty())
      throw Failure("no index is set, and no pip on PATH names one; give --index-url, or set PIP_INDEX_URL");
    for (const std::string& extra : settings_.extra_index_urls) add_unique(indexes, extra);
    for (const std::string& index : indexes) {
      if (scheme_of(index).empty() && type_of(index) != FileType::folder)
        throw Failure(fmt::format("the index '{}' is no folder, and does not start with https:// or http://",
                                  index.substr(index.rfind('@') + 1)));
      indexes_.push_back(fetcher_.locate(index, Fetcher::Form::path));
    }
  }
  for (const std::string& reference : settings_.find_links) add_found_links(reference);
}

Index::Listed Index::read_page(const Location& location) const {
  Listed listed{fetcher_.read(location, limits::index_page, {accepted_pages})};
  listed.page = parse_page(listed.document);
  listed.document.text = {};
  if (!listed.page.base.empty()) {
    const Location base = fetcher_.locate(listed.page.base, Fetcher::Form::url, &listed.document);
    listed.document.url = base.url;
    if (!base.url) listed.document.name = base.path;
  }
  return listed;
}

void Index::add_found_links(const std::string& reference) {
  const Location location = fetcher_.locate(reference, Fetcher::Form::path);
  Listed& listed = found_.emplace_back();
  const auto add_file = [&](const std::string& path) {
    listed.page.links.push_back({escaped_path(path), std::string(base_name(path))});
  };
  const std::string name(base_name(location.path));
  const bool is_one_file = !release_named_by(name).first.empty();
  if (is_one_file && location.url)
    listed.page.links.push_back({reference, name});
  else if (is_one_file)
    add_file(location.path);
  else if (location.url || type_of(location.path) == FileType::regular)
    listed = read_page(location);
  else if (type_of(location.path) == FileType::folder)
    for (const FolderEntry& entry : list_folder(location.path))
      add_file(join_path(location.path, entry.name));
  else
    passed_over_(fmt::format("--find-links {}: no such folder; passed over, as by pip", location.path));
  for (const Page::Link& link : listed.page.links)
    found_by_project_.emplace(release_named_by(link.file_name).first, std::pair(&link, &listed.document));
}

// A link that may not be followed is an error only if its file is chosen.
OfferedFile Index::offer(const Page::Link& link, const Document& page) const {
  Input input{link.file_name, link.file_name.ends_with(".whl") ? InputKind::wheel : InputKind::sdist};
  try {
    input = fetcher_.input_at(fetcher_.locate(link.reference, Fetcher::Form::url, &page), link.file_name);
  } catch (const Failure& error) {
    input.error = error.what();
  }
  input.hashes.clear();
  const bool has_sha256 = std::ranges::count(link.hashes | std::views::keys, "sha256") > 0;
  for (const auto& [algorithm, value] : link.hashes)
    if (has_sha256 ? algorithm == "sha256" : Digest::is_known(algorithm))
      add_unique(input.hashes, {{algorithm + ":" + lower(value)}, "the index"});
  OfferedFile file = offer_of(std::move(input));
  file.requires_python = link.requires_python;
  file.yanked = link.yanked;
  return file;
}

std::vector<OfferedFile> Index::files_of(const std::string& project, const std::string& specifier) const {
  const auto clauses = clauses_of(specifier);
  std::vector<OfferedFile> files;
  bool has_project = false;
  const auto consider = [&](const Page::Link& link, const Document& page) {
    const std::pair release = release_named_by(link.file_name);
    if (release.first != project) return;
    has_project = true;
    if (std::ranges::all_of(clauses,
                            [&](const VersionClause& clause) { return clause.admits(release.second); }) &&
        (link.file_name.ends_with(".whl") ? settings_.takes_wheels_of(project)
                                          : settings_.takes_sdists_of(project)))
      files.push_back(offer(link, page));
  };
  const auto [first, last] = found_by_project_.equal_range(project);
  for (const auto& [link, page] : std::ranges::subrange(first, last) | std::views::values)
    consider(*link, *page);

  Strings absences;
  Strings forbidden;
  for (const Location& index : indexes_) {
    const Location location = page_of(project, index);
    absences.push_back(location.path + " has none");
    if (!location.url && is_absent(location.path)) continue;
    try {
      const Listed listed = read_page(location);
      for (const Page::Link& link : listed.page.links) consider(link, listed.document);
    } catch (const HttpFailure& refusal) {
      // An index in a storage bucket answers 403 for what it does not have.
      if (refusal.status != 403 && refusal.status != 404 && refusal.status != 410) throw;
      absences.back() = refusal.what();
      if (refusal.status == 403) forbidden.emplace_back(refusal.what());
    }
  }
  if (!has_project)
    throw Failure(fmt::format("no file of {} was found: {}", project,
                              absences.empty() ? "there is no index" : join(absences, "; ")));
  for (const std::string& refusal : forbidden) passed_over_(refusal + "; passed over, as by pip");
  std::ranges::reverse(files);
  return files;
}

}  // namespace wheelaudit
