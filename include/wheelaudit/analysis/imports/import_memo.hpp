// What the replays of one walk have learnt. Many roots import the same modules, and most of those do the same
// in any process. Such a module is gone through once, so a walk takes time in step with the code that it
// reaches.
#pragma once

#include <climits>

#include "wheelaudit/analysis/imports/makers.hpp"
#include "wheelaudit/analysis/imports/request.hpp"

namespace wheelaudit::analysis {

// How some steps end.
struct Ending {
  bool is_normal() const { return errors == 0 && !leaves; }

  python::Errors errors = 0;
  std::vector<Unmet> failures;  // that led to the exception
  std::optional<python::Step::Extent> leaves;
  bool is_doubtful = false;                 // the exception comes under a condition that is not known
  const python::Step* raised_by = nullptr;  // a `raise` that names its class
};

// What came of an import, with all that it imported in turn.
struct ImportTrace {
  bool is_plain() const { return !depends_on_order && !has_failure && !misses_library && !is_unsure; }

  bool depends_on_order = false;  // on what the process has, or it changes that
  bool has_failure = false;       // that a `try` around it would catch
  bool misses_library = false;    // which a wider search may find
  bool is_unsure = false;         // a part cannot be followed, gives up by itself, or fails under a condition
  std::vector<Unmet> unmet;       // those that it is sure to come to
};

class ImportMemo {
 public:
  // The stake is how much depended on the import. The observer has been told of its requests accordingly.
  struct Entry {
    int stake = INT_MIN;
    std::shared_ptr<const ImportTrace> trace;  // null unless it does the same in any process
    int stake_of_steps = INT_MIN;
    std::vector<const python::Step*> steps;  // that count, if it is gone through again
  };
  // How a `try` went, and whose it is.
  struct Try {
    Ending ending;
    Link link;
  };
  // Modules and roots.
  using Importers = std::unordered_set<const void*>;

  ImportMemo() = default;
  // It takes over what `base` knows, other than of the modules that `is_own` holds for.
  ImportMemo(const ImportMemo& base, std::function<bool(const python::Module&)> is_own)
      : base_(&base), is_own_(std::move(is_own)), makers_(base.makers_) {}

  const Entry* find(const python::Module& module) const;
  Entry& entry_of(const python::Module& module) { return entries_[&module]; }
  void forget(const Importers& modules);

  // Only of one that goes the same way in any process.
  const Try* find_try(const python::SourceLine& at) const;
  void keep_try(const python::SourceLine& at, Try attempt) { tries_[at] = std::move(attempt); }

  Makers& makers() const { return *makers_; }
  void add_extension(const python::Module& module);
  std::vector<const python::Module*> extensions_of(const Package* owner) const;

  // `asked` is a module or a file.
  void add_importer(const void* asked, const void* importer);
  // Those, and all that lead to one of them.
  Importers leading_to(std::vector<const void*> asked) const;

 private:
  const ImportMemo* base_ = nullptr;
  std::function<bool(const python::Module&)> is_own_;
  std::unordered_map<const void*, Entry> entries_;
  std::map<python::SourceLine, Try> tries_;
  std::shared_ptr<Makers> makers_ = std::make_shared<Makers>();
  std::unordered_map<const Package*, std::vector<const python::Module*>> extensions_;
  std::unordered_set<const python::Module*> known_extensions_;
  std::unordered_map<const void*, Importers> importers_;
};

}  // namespace wheelaudit::analysis
