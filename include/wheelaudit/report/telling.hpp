// The lines in which a report tells one cause. Nothing here is escaped.
//
//   breaks import flask, and also flask_cors; the culprit is werkzeug 3.1.9        the lead
//     import flask -> flask/__init__.py:7 -> werkzeug.urls.url_quote               the way there
//   error[name-missing]: imports werkzeug.urls.url_quote, which ...                the headline
//     flask/helpers.py: line 16                                                    the details
//     Python will say: cannot import name 'url_quote'
//     help: install a release of werkzeug that has it
#pragma once

#include "wheelaudit/report/findings.hpp"

namespace wheelaudit::report {

enum class Length : std::uint8_t {
  brief,  // the lead, the headline and the help
  usual,  // six lines at most
  whole,  // every member, with all its evidence
};

struct Telling {
  // All but the headline, indented to stand under it.
  Strings under_headline() const;

  std::string lead;  // empty if it is not known to break any import or command
  std::string way;
  Strings details;  // indented
};

// The remarks come last, and count among the six lines.
Telling tell(const FindingGroup& group, Length length, const Strings& remarks = {});

// All that one rule has to say of faults that break no import, in two lines: what is wrong, and which
// members.
std::pair<std::string, std::string> sum_up(std::span<const FindingGroup> groups);

}  // namespace wheelaudit::report
