// What a loader does with each entry point, as far as all loaders are alike: which files it maps, and which
// it cannot find. A system derives from these to add the faults that only its loader knows. They hold causes,
// and the rules find the words.
#pragma once

#include "wheelaudit/analysis/loader/static_tls.hpp"
#include "wheelaudit/analysis/platform/platform.hpp"

namespace wheelaudit::analysis {

enum class Role : std::uint8_t {
  extension,  // `import` loads it
  program,
  library,  // nothing in the tree needs it, so code opens it by name or it is a plug-in
  copy,     // another copy of a library that is needed, such as libfoo.so beside libfoo.so.1
};

std::string_view name_of(Role role);

struct Candidate {
  bool operator==(const Candidate&) const = default;

  const File* file;
  Place place;
};

// One library that a loaded object needs.
struct Dependency {
  bool operator==(const Dependency&) const = default;

  std::string_view name;
  int object = -1;  // none if it was not found
  Via via = Via::system;
  std::vector<Candidate> lost;  // other copies, later in the search
};

struct LoadedObject {
  const File* file;
  std::string_view path;          // as it was opened, which gives its $ORIGIN
  int parent = -1;                // the object that first needed it
  bool comes_with_input = false;  // opened in the installation, and not on the platform
  std::span<const Dependency> dependencies;
};

// One step of a search that failed.
struct Attempt {
  enum class Outcome : std::uint8_t {
    absent,
    unknown,      // the platform cannot tell what is there
    passed_over,  // a file is there, which the loader does not take
    needs_working_directory,
    varies_by_machine,
    unknown_folder,  // an entry of the library path whose tokens cannot be filled in
    list_dropped,    // the loader ignores a whole search path, for a token that it does not know
    ignored,         // this loader does not use such an entry
  };

  bool operator==(const Attempt&) const = default;

  std::string place;  // a folder, or a search path entry that names none
  Via via;
  Outcome outcome = Outcome::absent;
  const File* passed_over = nullptr;
};

struct MissingLibrary {
  int requester;
  std::string name;
  std::span<const Attempt> trail;
  bool uncertain = false;               // a place that was tried is unknown
  bool is_packaged = false;             // distributions have a library of that name
  bool may_be_on_library_path = false;  // whoever starts this program commonly sets that

  // The model goes on with the copy that was meant, as if Python code had loaded it first.
  const File* stand_in = nullptr;
  std::string nearby;  // a copy in `lib64` where the path names `lib`, or the reverse
};

struct Load {
  const File& entry() const { return *objects[first].file; }
  const LoadedObject& at(int index) const { return objects[static_cast<size_t>(index)]; }
  // What this load adds to the process.
  std::span<const LoadedObject> added() const { return std::span(objects).subspan(first); }
  // The same, after what was opened before it.
  std::span<const LoadedObject> opened() const { return std::span(objects).subspan(first_opened); }

  // The file whose opening brought the object in.
  const File& opener_of(const LoadedObject& object) const;
  // The members that lead from the entry point to an object, without the former.
  Strings way_to(const LoadedObject& object) const;
  // The object itself if it is part of the input, or else the nearest one that led to it.
  const File& blame(const LoadedObject& object) const;

  Role role = Role::library;
  std::vector<LoadedObject> objects;  // as they were mapped; those before `first` were in the process already
  std::vector<int> scope;             // their indices, in the order in which symbols are looked up
  size_t first = 0;
  size_t first_opened = 0;    // those before it came with the interpreter
  size_t first_in_scope = 0;  // where the entry point and its libraries start in `scope`

  std::vector<MissingLibrary> missing_libraries;
  std::vector<TlsClaim> static_tls;  // in the order in which they are made
  bool lacks_symbols = false;
  bool is_refused = false;       // for any other reason that is certain
  std::optional<bool> succeeds;  // empty where the files cannot settle it
};

// One that another distribution's opening has brought, in place of the one that a load finds by itself.
struct DisplacedLibrary {
  std::string_view name;
  const File* own;
  const LoadedObject* rival;
};
std::vector<DisplacedLibrary> find_displaced_libraries(const Load& load, const Load& alone);

// Two copies with the same bytes serve alike, as the libgfortran that NumPy and SciPy both bundle.
inline bool is_same_library(const File& a, const File& b) {
  return &a == &b || (a.package != b.package && !a.digest.empty() && a.digest == b.digest);
}

class LoadStore;

// The loads of a tree on one platform. An entry point has one for each setting that makes a difference to it.
struct LoadGraph {
  LoadGraph() = default;
  LoadGraph(const LoadGraph&) = delete;
  LoadGraph& operator=(const LoadGraph&) = delete;
  virtual ~LoadGraph() = default;

  std::vector<std::reference_wrapper<const Load>> loads;
  std::shared_ptr<const LoadStore> store;  // it keeps them alive
};

// Each native file of the input once, in a load that an import makes if there is one.
void for_each_own_binary(const LoadGraph& graph,
                         const std::function<void(const Load&, const LoadedObject&)>& visit);

}  // namespace wheelaudit::analysis
