#include "wheelaudit/scan/sdist.hpp"

#include "wheelaudit/formats/archive/damage.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::scan {

namespace {

constexpr CauseType<Text, Subject> other_ending{
    "ending", "PyPI takes an sdist only as {}, and not as {}",
    "build it with `python -m build --sdist`, or leave the file out"};
constexpr CauseType<Text> sdist_damaged{"damaged", "the sdist is damaged: {}", "build it again"};

// `..` stays, for the rules to see.
std::string tidy_name(std::string_view name) {
  Strings parts = split_any(name, "/");
  std::erase(parts, ".");
  return (name.starts_with('/') ? "/" : "") + join(parts, "/");
}

void require_gzip(Source& file) {
  if (file.size() == 0) throw Malformed("the file is empty");
  const Buffer head = file.read(0, std::min(file.size(), limits::kib), "magic");
  if (as_text(head.bytes()).starts_with(formats::gzip_magic)) return;
  const std::string format = formats::guess_format(as_text(head.bytes()));
  throw Malformed(format.empty() ? "this is not a gzip file"
                                 : fmt::format("this is {}, not a gzip file", format));
}

void read_members(Source& file, Sdist& sdist) {
  formats::read_tar_gz(file, [&](formats::TarMember member, const formats::ReadContent& read) {
    const std::string as_named = std::exchange(member.name, tidy_name(member.name));
    const std::string_view folder = before(member.name, "/");
    // Of two with one name, the later is unpacked over the earlier.
    if (member.type == formats::TarMember::Type::file && member.name.substr(folder.size()) == "/PKG-INFO") {
      if (member.size > limits::metadata_file)
        throw LimitExceeded("PKG-INFO is larger than " + human_size(limits::metadata_file));
      sdist.pkg_info = read();
      sdist.pkg_info_as_named = as_named;
      sdist.folder = folder;
    }
    if (sdist.folder.empty()) sdist.folder = folder;
    sdist.members.push_back(std::move(member));
  });
  std::ranges::stable_sort(sdist.members, {}, &formats::TarMember::name);
  if (sdist.pkg_info) packaging::parse_headers(*sdist.pkg_info);  // so that no rule meets its limit
}

}  // namespace

std::string_view sdist_ending(std::string_view path) {
  for (const std::string_view ending : {".tar.gz", ".tar.bz2", ".tar.xz", ".tgz", ".zip", ".tar", ".tbz",
                                        ".txz", ".tlz", ".tar.lz", ".tar.lzma"})
    if (path.ends_with(ending)) return ending;
  return {};
}

std::pair<std::string_view, std::string_view> split_sdist_name(std::string_view file_name) {
  return packaging::split_folder_name(
      file_name.substr(0, file_name.size() - sdist_ending(file_name).size() + 1));
}

std::pair<std::string, std::string> release_named_by(std::string_view file_name) {
  if (file_name.ends_with(".whl")) {
    const WheelName name = packaging::parse_wheel_name(file_name);
    if (name.fault.empty() && !name.renamed) return {normal_project_name(name.project), name.version};
  } else if (const std::string_view ending = sdist_ending(file_name); !ending.empty()) {
    // Old names have hyphens in the project, as in `flake8-2020-1.0`, or in the version, as in `a-1.0-1`.
    const std::string_view stem = file_name.substr(0, file_name.size() - ending.size());
    for (size_t at = stem.find('-'); at != std::string_view::npos; at = stem.find('-', at + 1))
      if (at > 0 && packaging::ProjectVersion::parse(stem.substr(at + 1)))
        return {normal_project_name(stem.substr(0, at)), std::string(stem.substr(at + 1))};
  }
  return {};
}

const formats::TarMember* Sdist::find(std::string_view name) const {
  const std::string path = join_path(folder, name);
  const auto found = std::ranges::lower_bound(members, path, {}, &formats::TarMember::name);
  return found != members.end() && found->name == path ? &*found : nullptr;
}

Sdist scan_sdist(Source& file, std::string_view file_name) {
  const std::string_view ending = sdist_ending(file_name);
  const auto [project, version] = split_sdist_name(file_name);
  Sdist sdist{std::string(file_name), std::string(project), std::string(version), file.size()};
  const auto unread = [&](Problem::Kind kind, Cause cause) {
    return Sdist{sdist.file_name, sdist.project, sdist.version, sdist.size,
                 Problem{kind, "", std::move(cause), true}};
  };
  if (ending != standard_sdist_ending)
    return unread(Problem::Kind::refused_by_pypi, other_ending(standard_sdist_ending, ending));
  try {
    require_gzip(file);
    read_members(file, sdist);
  } catch (const Malformed& error) {
    return unread(Problem::Kind::corrupt, sdist_damaged(error.what()));
  } catch (const LimitExceeded& error) {
    return unread(Problem::Kind::limit, past_limit(error.what()));
  }
  return sdist;
}

}  // namespace wheelaudit::scan
