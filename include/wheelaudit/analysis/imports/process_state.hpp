// A Python process part of the way through its imports. Many imports start from the same one, so a state
// holds only what it adds to the state that it was made from.
#pragma once

#include "wheelaudit/analysis/loader/loader.hpp"
#include "wheelaudit/python/steps.hpp"

namespace wheelaudit::analysis {

// Code under an unknown condition, or a module that is imported there. What it does is sure only while the
// condition is still being gone through.
class Region {
 public:
  explicit Region(const Region* importer) : condition_(importer != nullptr ? importer->condition_ : this) {}

  bool is_open() const { return !condition_->is_left_; }
  void leave() { is_left_ = true; }
  void note_opening() { has_openings_ = true; }
  // A module is gone through under the first condition that imports it. Each later one has its libraries too.
  void take_in(Region& module);

 private:
  const Region* condition_;
  bool is_left_ = false;
  bool has_openings_ = false;
  std::vector<Region*> imported_;  // only those with openings
};

// A file that the process opened.
struct Opened {
  bool is_sure() const { return region == nullptr || region->is_open(); }

  const File* file;
  const Load* load;
  Answer is_global = Answer::no;
  python::SourceLine at;
  const Region* region = nullptr;
};

// A map that falls back on that of the state below.
template <class Key, class Value, class Map = std::unordered_map<Key, Value>>
class LayeredMap {
 public:
  explicit LayeredMap(const LayeredMap* below) : below_(below) {}

  const Value* find(const Key& key) const {
    for (const LayeredMap* layer = this; layer != nullptr; layer = layer->below_)
      if (const auto* found = find_in(layer->own_, key)) return found;
    return nullptr;
  }
  Value& operator[](const Key& key) { return own_[key]; }

 private:
  const LayeredMap* below_;
  Map own_;
};

struct ProcessState {
  // A library in the process, and the opening that brought it.
  struct Mapped {
    const File* file = nullptr;
    const Opened* by = nullptr;
  };

  // These few facts are copied.
  struct DlopenState {
    bool imports_as_usual() const { return imports_globally == Answer::no && !imports_lazily; }
    // Whether a library that a fresh Python does not find is still not to be had.
    bool searches_as_usual() const {
      return added_folders.empty() && dll_directory.empty() && unknown_folder.file == nullptr &&
             opening_by_other_project.file == nullptr && !has_opened_outside_path;
    }
    std::vector<std::string_view> folders_for(const python::DllSearch& search) const {
      std::vector<std::string_view> folders =
          search.added_folders ? added_folders : std::vector<std::string_view>();
      if (!dll_directory.empty()) folders.push_back(dll_directory);
      return folders;
    }

    Answer imports_globally = Answer::no;  // after sys.setdlopenflags
    bool imports_lazily = false;
    bool has_opened_outside_path = false;
    python::SourceLine flags_set_at;
    python::SourceLine unknown_opening;           // the first of a library whose name is not known
    python::SourceLine opening_by_other_project;  // of its libraries, and so of all that they need
    std::vector<const python::Step*> unseen_global_openings;  // whose `name` is all that is known, if that
    python::SourceLine unknown_folder;                        // the first that is added to the search
    std::vector<std::string_view> added_folders;
    std::string_view dll_directory;  // of SetDllDirectoryW, which every kind of search takes in
    std::vector<const Opened*> global_openings;
    std::vector<std::pair<TlsClaim, const Opened*>> static_tls;
    std::vector<const File*> binaries_that_open;  // the tree's own that can call dlopen
  };

  explicit ProcessState(const ProcessState* below = nullptr)
      : libraries(below != nullptr ? &below->libraries : nullptr),
        dlopen_state(below != nullptr ? below->dlopen_state : DlopenState()) {}

  LayeredMap<std::string_view, Mapped> libraries;  // by each name that they go by
  DlopenState dlopen_state;
  std::deque<Opened> openings;
  std::deque<Region> regions;
};

}  // namespace wheelaudit::analysis
