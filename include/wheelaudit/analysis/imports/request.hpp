// What Python code asks for, and where a replay of it starts.
#pragma once

#include "wheelaudit/analysis/imports/breakage.hpp"
#include "wheelaudit/analysis/imports/process_state.hpp"
#include "wheelaudit/python/steps.hpp"

namespace wheelaudit::analysis {

struct Root {
  enum class Kind : std::uint8_t {
    incidental,  // one that is there for others to import, who answer for its failure
    module,      // any that users may import, other than these
    command,
    top_level,  // a top-level package, a .pth file, or what --import names
  };

  Kind kind;
  const python::Module* module = nullptr;
  const File* script = nullptr;  // in place of a module
  std::string name;              // of a command, or of an import that the results list
  std::string function;          // that the command calls
  bool is_at_start_up = false;
};

struct Request {
  const void* key() const { return file != nullptr ? static_cast<const void*>(file) : step; }
  bool involves(const File* other) const {
    return file == other || (load != nullptr && contains(load->opened(), other, &LoadedObject::file));
  }
  // Code that asks for another project or a name under a condition has most often made sure that it is there.
  bool is_checked_by_conditions() const {
    return step != nullptr && step->lack != python::Step::Lack::submodule;
  }

  const File* file = nullptr;  // a binary of the tree
  const Load* load = nullptr;
  const python::Step* step = nullptr;  // for a module or an outside library that is absent
  bool works = false;
  bool is_global = false;
  bool may_be_made = false;  // though it is taken to be absent
};

// One import of a chain.
struct Link {
  const python::Module* module;
  python::SourceLine imported_at;
};

// A request that is not met, as one module sees it. Whoever imports that module puts a link before the way.
struct Unmet {
  struct Way {
    Link link;
    std::shared_ptr<const Way> onward;
  };

  Unmet through(const Link& link) const { return {request, at, std::make_shared<Way>(link, way), in_doubt}; }

  Request request;
  python::SourceLine at;
  std::shared_ptr<const Way> way;
  std::shared_ptr<const Breakage> in_doubt;  // under an unknown condition, it breaks the same for any root
};

class ReplayObserver {
 public:
  virtual ~ReplayObserver() = default;
  // A `try` or an alternative stands between the request and the root.
  virtual void saw_guarded(const Request& /*request*/) {}
  // The root fails without it.
  virtual void saw_needed(const Request& /*request*/, const Breakage& /*breakage*/) {}
  // Any one of these would have served. `is_reworded` if a handler raises an error of its own for them.
  virtual void saw_alternatives(std::span<const Unmet> /*failures*/, bool /*is_reworded*/) {}
  // For a file that is watched, guarded or not: the root is sure to load it, or some file's condition
  // decides.
  virtual void saw_certain(const Request& /*request*/, const Breakage& /*breakage*/,
                           const ProcessState& /*state*/) {}
  virtual void saw_choice(const Request& /*request*/, const File& /*chooser*/) {}
  // The root comes to these, or to something that cannot be followed.
  virtual void saw_trouble(const Root& /*root*/, std::span<const Unmet> /*unmet*/) {}
};

}  // namespace wheelaudit::analysis
