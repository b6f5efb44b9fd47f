// A finding is a rule, a place, a cause and an impact. A rule gives a Finding. Its words are put together
// once, in the FindingReport that a result keeps, and after that only the policy changes it.
#pragma once

#include <variant>

#include "wheelaudit/model/cause.hpp"

namespace wheelaudit::inline model {

enum class Severity : std::uint8_t { error, warning, note };
// What a finding breaks, worst first.
enum class Impact : std::uint8_t { install, import, program, use, optional, promise, none };

constexpr bool is_breakage(Impact impact) { return impact < Impact::optional; }

// Facts for programs to read.
using Detail = std::variant<std::string, std::int64_t, bool, Strings>;
using Details = std::map<std::string, Detail>;

struct Flags {
  bool unread = false;     // part of the input was not read because of it
  bool implied = false;    // another finding says as much and more, so text leaves it out
  bool inferred = false;   // what it breaks was not seen, but is likely
  bool unchecked = false;  // something could not be checked, which is a warning with --strict
  bool unknown = false;    // too little is known of its targets to tell whether it breaks what it names
};

// The loader's or Python's own message, which is the text that users search for.
struct Quote {
  std::string text;
  bool is_certain = true;  // if not, it may come to another fault first
};

// Whose release is to blame, if not that of the project which has the member.
struct Culprit {
  static constexpr std::string_view python = "python";

  std::string project;  // in normal form, or `python`. Empty if no release is to blame
  std::string version;
};

struct Finding {
  Cause cause;
  std::string member;
  Severity severity = Severity::error;
  std::optional<Impact> impact;  // a check may leave it to `assign_impact`
  Strings evidence;              // lines shown under the member
  Details details;
  Quote loader_says;
  Quote python_says;
  bool fails_by_design = false;  // it is a note, though the imports that it stops do fail
  bool is_for_builder = false;   // a warning on which only the builder can act, so a note for others
  Flags flags;
  Strings breaks;               // the modules and commands that it stops
  Strings chain;                // how the first of those leads to the fault
  std::set<std::string> stops;  // the top-level imports among those, however many, and what --import names
  std::string distribution;     // in an environment
  std::optional<Culprit> culprit;
  std::string cure;  // a requirement that mends it, where the inputs prove one

  // The driver adds these.
  std::string_view rule;
  Strings targets;
  std::string unread_code;  // Python that could not be read, and that might have excused it
};

using Findings = std::vector<Finding>;

struct FindingReport {
  // The text of a detail, or nothing.
  std::string detail(const std::string& name) const;
  Strings detail_list(const std::string& name) const;
  // "numpy 2.4.6" or "Python 3.13". Empty if its own project is to blame, or none.
  std::string other_culprit() const;
  // Equal for findings that a report tells in one paragraph.
  std::string paragraph() const;

  std::string rule;
  std::string key;  // results of 0.1 and 0.2 have none; see report/key.hpp
  Severity severity = Severity::error;
  std::string member;
  Strings targets;
  std::string message;
  std::string help;
  Details details;
  Flags flags;
  std::string headline;
  Strings evidence;
  std::string consequence;
  std::string distribution;
  std::optional<Impact> impact;  // results of the first release have none
  Strings breaks;
  Strings chain;
  std::string culprit;  // a project in normal form, or `python`
  std::string cure;
  bool is_baselined = false;  // --baseline has it, so it does not fail
};

}  // namespace wheelaudit::inline model
