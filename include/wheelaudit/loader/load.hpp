// What the loader does with one entry point.
#pragma once

#include "wheelaudit/elf/facts.hpp"
#include "wheelaudit/platform/platform.hpp"

namespace wheelaudit {

enum class Role : std::uint8_t {
  extension,  // `import` loads it
  program,
  library,  // nothing in the tree needs it, so code opens it by name or it is a plug-in
  copy,     // another copy of a library that is needed, such as libfoo.so beside libfoo.so.1
};

std::string_view name_of(Role role);

// Why the loader will not map a file that it found.
struct Refusal {
  enum class Cause : std::uint8_t {
    corrupt,
    unloadable,
    executable_stack,
    page_alignment,
    isa_level,
    static_tls
  };

  Cause cause;
  std::string reason;
  std::string loader_says;
  std::string help;
  bool certain = true;
};

struct Candidate {
  const File* file;
  Place place;
};

// One DT_NEEDED entry of a loaded object.
struct Dependency {
  std::string_view name;
  int object = -1;  // none if it was not found
  Via via = Via::system;
  std::vector<Candidate> lost;  // other copies, later in the search
};

struct Object {
  const File* file;
  std::string path;      // as it was opened, which gives its $ORIGIN
  int parent = -1;       // the object that first needed it
  bool travels = false;  // opened in the scene, not on the platform
  std::vector<Dependency> dependencies;
  std::vector<Refusal> refusals;
};

struct Attempt {
  std::string place;  // a folder, or a search path entry that names none
  Via via;
  std::string outcome;  // empty if the file is simply not there
};

struct MissingLibrary {
  int requester;
  std::string name;
  std::vector<Attempt> trail;
  bool uncertain = false;  // a place that was tried is unknown
  bool wrong_class = false;
  // The model goes on with the copy that was meant, as if Python code had loaded it first.
  const File* stand_in = nullptr;
  std::string nearby;  // a copy in `lib64` where the path names `lib`, or the reverse
};

struct MissingVersion {
  int requester;
  const VersionNeed* need;
  int provider;             // none if nothing loaded goes by the library's name
  std::string better_copy;  // one on the platform that has the version
};

struct MissingSymbol {
  enum class Cause : std::uint8_t { undefined, not_in_named_library, no_version_table };

  int requester;
  const Import* import;
  Cause cause = Cause::undefined;
  bool lazy = false;      // fails only when it is called
  bool doubtful = false;  // a library of the interpreter might define it
};

struct Load {
  const File& entry() const { return *objects[first].file; }
  const Object& at(int index) const { return objects[static_cast<size_t>(index)]; }
  // What this load adds to the process.
  std::span<const Object> added() const { return std::span(objects).subspan(first); }
  // The object itself if it is part of the input, or else the nearest one that led to it.
  const File& blame(const Object& object) const;
  // Empty where the files cannot settle it.
  std::optional<bool> succeeds() const;

  Role role = Role::library;
  std::vector<Object> objects;  // as they were mapped; those before `first` were in the process already
  std::vector<int> scope;       // their indices, in the order in which symbols are looked up
  size_t first = 0;
  Answer interpreter_found = Answer::yes;
  std::vector<MissingLibrary> missing_libraries;
  std::vector<MissingVersion> missing_versions;
  std::vector<MissingSymbol> missing_symbols;
  std::vector<int> static_tls_owners;
};

// The static TLS that glibc keeps for dlopen, and the most that was seen to fit.
constexpr std::uint64_t static_tls_reserve = 1664;
constexpr std::uint64_t static_tls_most = 1712;

}  // namespace wheelaudit
