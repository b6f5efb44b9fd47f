// What a lock file or a requirements file says to install.
//
// A lock file is a graph: a project is installed if a chain of dependencies whose markers hold leads to it.
// In pylock.toml, each project is a root with a marker of its own. A requirements file has lines instead, and
// those for one project must all hold together.
#pragma once

#include "wheelaudit/install/offered_file.hpp"

namespace wheelaudit::install {

struct Pin {
  enum class Source : std::uint8_t { files, repository, folder };

  struct Dependency {
    size_t pin;  // its index in the list
    std::string marker;
    Strings extras;
  };

  // "numpy 2.1.0".
  std::string title() const { return version.empty() ? project : project + " " + version; }
  std::string as_requirement() const { return version.empty() ? project : project + "==" + version; }

  std::string project;  // in normal form
  std::string version;
  Source source = Source::files;
  std::string location;  // if it is named by an address or a path
  std::vector<OfferedFile> files;
  std::string requires_python;
  std::string error;      // why its files are not known
  std::string ruled_out;  // the setting that has taken files off the list
  std::map<std::string, std::vector<Dependency>> dependencies;  // by extra; those under "" always count
};

// A requirement or a constraint.
struct PinLine {
  std::string where;  // FILE:LINE
  Requirement requirement;
  Strings hashes;
  bool is_constraint = false;
  std::optional<size_t> pin;  // if it names a version or a location
};

// On a project that no requirement names. It counts only if some wheel requires the project.
struct SpareConstraint {
  Requirement requirement;
  std::string version;  // empty unless it is pinned
  bool has_hash = false;
};

// A project, or one of its extras or groups, that uv may not install together with certain others.
struct ConflictItem {
  auto operator<=>(const ConflictItem&) const = default;
  // What `extra` is compared with in uv's markers: `extra-3-app-cpu`, in which 3 is the length of `app`.
  std::string marker_value() const;
  // "the extra cpu of app".
  std::string title() const;

  std::string_view kind;  // project, extra or group
  std::string project;
  std::string name;
};

struct PinList {
  bool is_lock_file() const { return lines.empty(); }

  std::string name;  // of its file
  FileCriteria criteria;
  bool overrides_requirements = true;  // its pins are installed, whatever their wheels require of one another
  std::vector<Pin> pins;
  Strings remarks;  // on how it was read

  // Of a lock file.
  std::vector<std::pair<std::string, std::string>> requires_python;  // what requires it, and the specifier
  Strings environments;  // markers, of which one must hold if there are any
  packaging::MarkerSets sets;
  std::vector<std::vector<ConflictItem>> conflicts;  // of each, at most one may be on
  std::vector<Pin::Dependency> roots;

  // Of requirements files.
  std::map<std::string, std::vector<PinLine>> lines;  // by project
  std::vector<SpareConstraint> spare_constraints;
  bool requires_hashes = false;
  bool is_only_for_uv = false;  // it requires hashes, but has a line that can have none
};

// A pin that is installed on one target environment.
struct Choice {
  // The file, with the hashes that it must have.
  scan::Input input() const;

  const PinList* list;
  const Pin* pin;
  Strings extras;
  bool is_certain = true;  // if not, too little is known to tell whether its marker holds
  FileCriteria criteria = list->criteria;
  std::vector<scan::ExpectedHash> hashes;  // in place of the index's
  std::string contradiction;               // between its lines
  std::string without_hash;                // the line that lacks the hash that pip would need
  const OfferedFile* file = nullptr;
};

// Where a marker is not settled, these take it to hold, so that nothing goes unaudited. They throw Failure
// if it cannot be told what is installed.
std::vector<Choice> follow_dependencies(const PinList& lock, const TargetEnvironment& environment);
std::vector<Choice> combine_lines(const PinList& requirements, const TargetEnvironment& environment);

// Throws Failure if two items of one conflict are on.
void refuse_conflicts(const PinList& lock, const std::function<bool(const ConflictItem&)>& is_on);

// "Which of `rivals` is installed depends on more than the target environment says."
Failure undecided(const PinList& list, const std::string& rivals, const TargetEnvironment& environment);

}  // namespace wheelaudit::install
