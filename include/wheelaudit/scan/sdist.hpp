// An sdist is NAME-VERSION.tar.gz. It holds one folder, NAME-VERSION, with the project's source and its
// metadata in PKG-INFO (the "Source distribution format" specification).
#pragma once

#include "wheelaudit/formats/archive/tar.hpp"
#include "wheelaudit/model/tree.hpp"

namespace wheelaudit::scan {

constexpr std::string_view standard_sdist_ending = ".tar.gz";

// That one, or one that sdists once had, such as `.zip`. Empty for any other file.
std::string_view sdist_ending(std::string_view path);

// The project and the version, of a name with such an ending.
std::pair<std::string_view, std::string_view> split_sdist_name(std::string_view file_name);

// The project, in normal form, and the version in a wheel's or an sdist's name. Both are empty for a file
// that pip passes over.
std::pair<std::string, std::string> release_named_by(std::string_view file_name);

struct Sdist {
  // Null if no member has that name in the top folder.
  const formats::TarMember* find(std::string_view name) const;

  std::string file_name;
  std::string project;  // as the file name has them
  std::string version;
  std::uint64_t size = 0;
  std::optional<Problem> problem;  // why it could not be read; nothing below is known then

  std::vector<formats::TarMember> members;  // sorted by name, without `.` parts or a slash at the end
  std::string folder;                       // that holds PKG-INFO, or else the first member
  std::optional<std::string> pkg_info;
  std::string pkg_info_as_named;  // in the archive
};

// Throws Failure.
Sdist scan_sdist(Source& file, std::string_view file_name);

}  // namespace wheelaudit::scan
