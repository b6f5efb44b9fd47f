#include "wheelaudit/report/report.hpp"

namespace wheelaudit::report {

// NOLINTBEGIN(readability-redundant-declaration): their files may share this unit
extern const Format text_format, json_format, jsonl_format, sarif_format, junit_format, github_format,
    gitlab_format, markdown_format, html_format;
// NOLINTEND(readability-redundant-declaration)

namespace {

constexpr std::array formats{&text_format,   &json_format,   &jsonl_format,    &sarif_format, &junit_format,
                             &github_format, &gitlab_format, &markdown_format, &html_format};

}  // namespace

bool ReportOptions::shows(const FindingReport& finding) const {
  if (finding.severity == Severity::note || finding.is_baselined) return verbosity > 0 || facts;
  return fails(finding.severity) || verbosity >= 0;
}

Strings format_names() {
  return transformed(formats, [](const Format* format) { return std::string(format->name); });
}

const Format& find_format(std::string_view name) {
  for (const Format* format : formats)
    if (format->name == name) return *format;
  const std::string hint = did_you_mean(name, format_names());
  throw Failure(
      fmt::format("unknown format '{}'{}", name,
                  hint.empty() ? "; choose " + listed(format_names(), formats.size(), "or") : hint));
}

}  // namespace wheelaudit::report
