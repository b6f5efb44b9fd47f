// The wording that the formats share. Nothing here is escaped unless its name says so.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit {

// Findings with one cause, to be told once.
struct FindingGroup {
  const Finding& first() const { return *findings.front(); }
  const std::string& headline() const {
    return first().headline.empty() ? first().message : first().headline;
  }

  std::vector<const Finding*> findings;
};

std::vector<FindingGroup> group_findings(const Result& result);

// The lines under a group's headline, indented: members with their evidence, the consequence, and help.
// Unless `whole`, long lists are cut.
Strings group_details(const FindingGroup& group, bool whole);
// A finding in one sentence, with its member and help.
std::string one_line(const Finding& finding);

// Stays the same from run to run, for tools that track findings.
std::string fingerprint(const Result& result, const Finding& finding);

// "3 wheels checked: 1 failed (2 errors, 1 warning)".
std::string summary_line(const Summary& summary);
// What a table shows for a target: "ok", or a few words on the cause.
std::string target_cell(const Result& result, const std::string& target, Verdict verdict);

// Pads the tab-separated cells of each line into columns.
Strings align_columns(const Strings& lines);

// For a terminal or a CI log: no control character and no workflow command survives.
std::string log_safe(std::string_view line);
// For XML and HTML, in text and in attributes.
std::string markup_safe(std::string_view text);
std::string markdown_safe(std::string_view text);

}  // namespace wheelaudit
