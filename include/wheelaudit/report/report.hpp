// Results to output. Each format is one file, and escapes what came from an input in its own way.
#pragma once

#include "wheelaudit/base/io/output.hpp"
#include "wheelaudit/report/telling.hpp"

namespace wheelaudit::report {

struct ReportOptions {
  bool fails(Severity severity) const {
    return severity == Severity::error || (severity == Severity::warning && settings.strict);
  }
  bool fails(const FindingReport& finding) const { return fails(finding.severity) && !finding.is_baselined; }
  bool shows(const FindingReport& finding) const;
  Length length() const { return verbosity > 0 || settings.blame ? Length::whole : Length::usual; }

  RunSettings settings;
  std::optional<Shard> shard;
  int verbosity = 0;  // below 0 only failures show, and above it notes do
  bool color = false;
  bool facts = false;  // as `show` prints
  std::vector<TargetReport> targets;
};

class Report {
 public:
  Report(Output& output, const ReportOptions& options) : output_(output), options_(options) {}
  virtual ~Report() = default;
  virtual void add(const Result& result) = 0;
  virtual void finish(const Summary& summary) = 0;

 protected:
  Output& output_;
  const ReportOptions& options_;
};

struct Format {
  // A Code Quality report has no place for it, and quiet text says nothing but what fails.
  bool names_configuration(const ReportOptions& options) const {
    return name != "gitlab" && (name != "text" || options.verbosity >= 0);
  }

  std::string_view name;
  bool needs_binaries;
  std::unique_ptr<Report> (*make)(Output&, const ReportOptions&);
};

template <class Kind>
std::unique_ptr<Report> make_report(Output& output, const ReportOptions& options) {
  return std::make_unique<Kind>(output, options);
}

Strings format_names();
// Throws Failure, with a suggestion.
const Format& find_format(std::string_view name);

}  // namespace wheelaudit::report
