// What it means that the loader did not find a library. Three rules share the answer.
#pragma once

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

struct Absence {
  enum class Kind : std::uint8_t { not_ours, missing, unreachable, external };

  Kind kind = Kind::not_ours;
  Severity severity = Severity::error;
  std::string reason;  // ends the sentence "needs libfoo.so.1, ..."
  std::string help;
};

Absence classify_absence(const Subject& subject, Platform::Kind platform, const Resolution& resolution,
                         const Load& load, const MissingLibrary& library);

// Adds a finding for each absence of one kind, with who needs the library and each place tried.
void report_absences(const Judgement& judgement, Absence::Kind kind, Findings& out);

}  // namespace wheelaudit
