// For each target, the projects and system libraries that it lacks, and what each library would mend. Nothing
// here is escaped.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

struct Chore {
  std::string library;
  std::string package;      // as the target's package manager is asked for it
  std::string supplier;     // "MPI", for what must come from the site
  bool is_unknown = true;   // the target may have it
  bool is_optional = true;  // no import or command needs it
  Strings mends;            // modules and commands, or else the projects that use it
};

struct ToDoList {
  std::string target;
  std::vector<Chore> chores;
  Strings unavailable;             // the projects of a stack that have no file for the target
  Strings unmet;                   // the other projects that are required, and absent or of the wrong version
  std::set<std::string> projects;  // that need any of this, and not only for an optional part
  std::string command;             // that installs the packages of all but the optional ones
};

class ToDo {
 public:
  explicit ToDo(const std::vector<TargetReport>& targets) : targets_(targets) {}

  void add(const Result& result);
  // A target that lacks nothing has no list.
  std::vector<ToDoList> lists() const;

 private:
  const std::vector<TargetReport>& targets_;
  std::map<std::string, Strings> unavailable_;
  std::map<std::string, Strings> unmet_;
  std::map<std::string, std::set<std::string>> projects_;
  std::map<std::string, std::map<std::string, Chore>> chores_;  // by target and library
};

// The libraries that mend the same are told together. Unless `whole`, those of optional parts are left out.
struct ToDoRow {
  std::string subject;  // libraries, or projects
  std::string gain;     // "would mend gmsh"
};
std::vector<ToDoRow> rows_of(const ToDoList& list, bool whole);

}  // namespace wheelaudit::report
