#include "wheelaudit/install/index/index.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::install {

namespace {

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

OfferedFile offer_of(scan::Input input) {
  const std::string name(base_name(input.path));
  const bool is_wheel = input.kind == InputKind::wheel;
  return {std::move(input), scan::release_named_by(name).second,
          is_wheel ? packaging::parse_wheel_name(name) : WheelName()};
}

Index::Index(Fetcher& fetcher, IndexSettings settings, scan::PassedOver passed_over)
    : fetcher_(fetcher), settings_(std::move(settings)), passed_over_(std::move(passed_over)) {
  if (!settings_.no_index) {
    Strings indexes{settings_.index_url.empty() ? default_index_of_pip() : settings_.index_url};
    if (indexes[0].empty())
      throw Failure("no index is set, and no pip on PATH names one; give --index-url, or set PIP_INDEX_URL");
    for (const std::string& extra : settings_.extra_index_urls) add_unique(indexes, extra);
    for (const std::string& index : indexes) {
      if (net::scheme_of(index).empty() && type_of(index) != FileType::folder)
        throw Failure(fmt::format("the index '{}' is no folder, and does not start with https:// or http://",
                                  index.substr(index.rfind('@') + 1)));
      indexes_.push_back(fetcher_.locate(index, Fetcher::Form::path));
    }
  }
  for (const std::string& reference : settings_.find_links) add_found_links(reference);
  // In pip's order, in which the last of two alike wins: loose files from Z to A, and then pages.
  std::ranges::sort(found_files_.page.links, std::greater{}, &Page::Link::reference);
  const auto add_links = [&](const Listed& listed) {
    for (const Page::Link& link : listed.page.links)
      found_by_project_.emplace(scan::release_named_by(link.file_name).first,
                                std::pair(&link, &listed.document));
  };
  add_links(found_files_);
  std::ranges::for_each(found_pages_, add_links);
}

Index::Listed Index::read_page(const Location& location, const WantsFile& wants) const {
  Listed listed{fetcher_.read(location, limits::index_page, {accepted_pages})};
  listed.page = parse_page(listed.document, wants);
  std::string().swap(listed.document.text);
  if (!listed.page.base.empty()) {
    const Location base = fetcher_.locate(listed.page.base, Fetcher::Form::url, &listed.document);
    listed.document.url = base.url;
    if (!base.url) listed.document.name = base.path;
  }
  return listed;
}

void Index::add_found_page(const Location& location) {
  found_pages_.push_back(read_page(
      location, [](const std::string& name) { return !scan::release_named_by(name).first.empty(); }));
}

void Index::add_found_links(const std::string& reference) {
  const Location location = fetcher_.locate(reference, Fetcher::Form::path);
  const auto add_file = [&](const std::string& path) {
    found_files_.page.links.push_back({net::escaped_path(path), std::string(base_name(path))});
  };
  const std::string name(base_name(location.path));
  const bool is_one_file = !scan::release_named_by(name).first.empty();
  if (is_one_file && location.url) {
    found_files_.page.links.push_back({reference, name});
  } else if (is_one_file) {
    add_file(location.path);
  } else if (location.url || type_of(location.path) == FileType::regular) {
    add_found_page(location);
  } else if (type_of(location.path) == FileType::folder) {
    for (const FolderEntry& entry : list_folder(location.path)) {
      const std::string path = join_path(location.path, entry.name);
      const std::string extension = lower(file_extension(path));
      extension == "html" || extension == "htm" ? add_found_page({path}) : add_file(path);
    }
  } else {
    passed_over_(fmt::format("--find-links {}: no such folder; passed over, as by pip", location.path));
  }
}

bool Index::is_allowed(const Page::Link& link, const Document& page, const std::string& project,
                       const std::string& version) const {
  if (!(link.file_name.ends_with(".whl") ? settings_.takes_wheels_of(project)
                                         : settings_.takes_sdists_of(project)))
    return false;
  if (const auto parsed = packaging::ProjectVersion::parse(version);
      parsed && parsed->is_prerelease() && settings_.prereleases.first_holds_for(project) == false)
    return false;
  if (!settings_.uploaded_before || (!page.url && !net::is_web_address(link.reference))) return true;
  const std::optional<double> uploaded = parse_time(link.upload_time);
  if (!uploaded)
    throw Failure(fmt::format(
        "pip's uploaded-prior-to is set, and the index does not say when {} was uploaded", link.file_name));
  return *uploaded < *settings_.uploaded_before;
}

// A link that may not be followed is an error only if its file is chosen.
OfferedFile Index::offer(const Page::Link& link, const Document& page) const {
  scan::Input input{link.file_name, link.file_name.ends_with(".whl") ? InputKind::wheel : InputKind::sdist};
  try {
    Location location = fetcher_.locate(link.reference, Fetcher::Form::url, &page);
    if (location.url) location.url->escape_path();
    input = fetcher_.input_at(location, link.file_name);
  } catch (const Failure& error) {
    input.error = error.what();
  }
  input.hashes.clear();
  const bool has_sha256 = std::ranges::count(link.hashes | std::views::keys, "sha256") > 0;
  for (const auto& [algorithm, value] : link.hashes)
    if (has_sha256 ? algorithm == "sha256" : formats::Digest::is_known(algorithm))
      add_unique(input.hashes, {{algorithm + ":" + lower(value)}, "the index"});
  OfferedFile file = offer_of(std::move(input));
  file.requires_python = link.requires_python;
  file.yanked = link.yanked;
  return file;
}

std::vector<OfferedFile> Index::files_of(const std::string& project, const std::string& specifier) const {
  const auto clauses = packaging::clauses_of(specifier);
  std::vector<OfferedFile> files;
  bool has_project = false;
  const WantsFile wants = [&](const std::string& file_name) {
    const std::pair release = scan::release_named_by(file_name);
    has_project = has_project || release.first == project;
    return release.first == project &&
           std::ranges::all_of(clauses, [&](const packaging::VersionClause& clause) {
             return clause.admits(release.second);
           });
  };
  const auto consider = [&](const Page::Link& link, const Document& page) {
    if (is_allowed(link, page, project, scan::release_named_by(link.file_name).second))
      files.push_back(offer(link, page));
  };
  const auto [first, last] = found_by_project_.equal_range(project);
  for (const auto& [link, page] : std::ranges::subrange(first, last) | std::views::values)
    if (wants(link->file_name)) consider(*link, *page);

  Strings absences;
  Strings forbidden;
  for (const Location& index : indexes_) {
    const Location location = page_of(project, index);
    absences.push_back(location.path + " has none");
    if (!location.url && is_absent(location.path)) continue;
    try {
      const Listed listed = read_page(location, wants);
      for (const Page::Link& link : listed.page.links) consider(link, listed.document);
    } catch (const net::HttpFailure& refusal) {
      // An index in a storage bucket answers 403 for what it does not have.
      if (refusal.status != 403 && refusal.status != 404 && refusal.status != 410) throw;
      absences.back() = refusal.what();
      if (refusal.status == 403) forbidden.emplace_back(refusal.what());
    }
  }
  if (!has_project)
    throw NoSuchProject(fmt::format("no file of {} was found: {}", project,
                                    absences.empty() ? "there is no index" : join(absences, "; ")));
  for (const std::string& refusal : forbidden) passed_over_(refusal + "; passed over, as by pip");
  std::ranges::reverse(files);
  return files;
}

}  // namespace wheelaudit::install
