// All that some replays asked for.
#pragma once

#include "wheelaudit/analysis/imports/request.hpp"

namespace wheelaudit::analysis {

struct Requests final : ReplayObserver {
  // One load of a binary, or the binary alone if it has none.
  struct Asked {
    const File* file;
    const Load* load;
    bool works = false;
    std::optional<Breakage> breakage;  // if some root needs it
    bool is_guarded = false;           // for some root
    bool is_global = false;
    std::optional<Breakage> if_fatal;   // if some root is sure to load it
    std::vector<const File*> choosers;  // the scripts that load it under a condition
  };
  // A module or a library that is not there, and that some root needs.
  struct Absent {
    const python::Step* step;
    Breakage breakage;
    bool may_be_made = false;    // by code that hooks into imports
    bool may_be_hidden = false;  // some root comes to another fault first, or a handler rewords it
    std::vector<const python::Step*> alternatives;  // which are absent too
  };

  void saw_guarded(const Request& request) override;
  void saw_needed(const Request& request, const Breakage& breakage) override;
  void saw_certain(const Request& request, const Breakage& breakage, const ProcessState& state) override;
  void saw_trouble(const Root& root, std::span<const Unmet> unmet) override;
  void saw_alternatives(std::span<const Unmet> failures, bool is_reworded) override;
  void saw_choice(const Request& request, const File& chooser) override;

  // Those in whose load the file is.
  std::span<const Asked* const> involving(const File& file) const;
  const Asked* of(const Load& load) const;
  bool has_entry(const File& file) const { return entries_.contains(&file); }
  // Whether its failure was caught, and a later load of the file worked.
  bool is_tried_again(const Asked& attempt) const;
  // Whether it fails a root that is reached at least so surely.
  bool has_failure(const File& entry, Reach reach) const;
  bool has_absent(const python::Step& step) const { return absent_by_place_.contains({step.at, step.name}); }

  std::deque<Asked> asked;
  std::deque<Absent> absent;  // rules hold on to some while later walks add more
  // The roots that may not work. An incidental one breaks nothing, so it has the loads that fail it.
  std::map<const Root*, std::vector<const Load*>> troubled;

 private:
  Asked& add(const Request& request);
  Absent* find_absent(const Request& request);

  std::map<std::pair<const File*, const Load*>, Asked*> by_load_;
  std::unordered_map<const File*, std::vector<const Asked*>> by_file_;
  std::unordered_set<const File*> entries_;
  std::map<std::pair<python::SourceLine, std::string>, size_t> absent_by_place_;
};

}  // namespace wheelaudit::analysis
