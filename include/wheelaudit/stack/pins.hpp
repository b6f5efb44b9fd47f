// What a lock file or a requirements file says to install, and which files an installer takes for that.
//
// All three formats become one graph. uv.lock is one: a project is installed if a chain of dependencies whose
// markers hold leads to it. In the others, each project is a root with a marker of its own.
#pragma once

#include "wheelaudit/scan/input.hpp"
#include "wheelaudit/stack/destination.hpp"

namespace wheelaudit {

// A wheel or an sdist, as far as it is known before it is read.
struct OfferedFile {
  Input input;
  std::string version;
  WheelName name;  // of a wheel
  std::string requires_python;
  std::optional<std::string> yanked;  // with the reason
  bool has_wanted_hash = true;        // false if a requirement lists hashes, and the index gives none of them
};

bool are_all_yanked(std::span<const OfferedFile> files);
// "yanked", with the reason.
std::string describe_yanking(const OfferedFile& file);

// As pip orders them (its CandidateEvaluator): a wanted hash, not yanked, the version, a wheel before an
// sdist, the tag and the build. Null if none installs.
const OfferedFile* best_file(std::span<const OfferedFile> files, const Destination& destination);
// "its wheels need glibc 2.28", as far as their names and the index tell.
std::string why_none_installs(std::span<const OfferedFile> files, const Destination& destination);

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
  std::string location;  // of a repository or a folder
  std::vector<OfferedFile> files;
  std::string requires_python;
  std::string error;                                            // why its files are not known
  std::map<std::string, std::vector<Dependency>> dependencies;  // by extra; those under "" always count
};

struct PinList {
  std::string name;  // of its file
  std::string requires_python;
  Strings environments;  // markers, of which one must hold if there are any
  MarkerSets sets;
  std::vector<Pin> pins;
  std::vector<Pin::Dependency> roots;
  Strings remarks;  // on how it was read
};

// Why there is no wheel to audit, where one was asked for.
struct WheelGap {
  enum class Cause : std::uint8_t { sdist, repository, no_file, python, environment };

  bool is_built() const { return cause == Cause::sdist || cause == Cause::repository; }

  Cause cause;
  Destination destination;
  const Pin* pin = nullptr;  // null if the whole list is for elsewhere
  std::string path;          // what reports call it
  std::string condition;     // that does not hold
};

struct Selection {
  struct Choice {
    const Pin* pin;
    Strings extras;
    bool is_certain = true;  // if not, too little is known to tell whether its marker holds
    const OfferedFile* file = nullptr;
  };

  std::map<std::string, Choice> choices;  // by project
  std::vector<WheelGap> gaps;
  std::string error;  // why it cannot be told what is installed
};

// A marker that the destination does not settle is taken to hold, so that nothing goes unaudited.
Selection select_pins(std::span<const PinList> lists, const Destination& destination);

}  // namespace wheelaudit
