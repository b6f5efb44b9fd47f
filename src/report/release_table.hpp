// A release as a table of platforms by Pythons, in which a missing wheel is a hole. Nothing here is escaped.
#pragma once

#include "wheelaudit/analysis/platform/audience.hpp"
#include "wheelaudit/report/report.hpp"

namespace wheelaudit::report {

struct ReleaseTable {
  std::string title;          // "demo 1.0: 12 wheels and an sdist"
  std::vector<Strings> rows;  // the first names the Pythons, and each other starts with its platform
};

class ReleaseTables {
 public:
  explicit ReleaseTables(const ReportOptions& options)
      : is_wanted_(options.settings.upload && !options.shard) {}

  void add(const Result& result);
  // One for each release of several wheels. None for a mirror, which has too many.
  std::vector<ReleaseTable> tables() const;

 private:
  struct Wheel {
    analysis::Audience audience;
    bool fails;
  };
  struct Release {
    std::vector<Wheel> wheels;
    bool has_sdist = false;
  };

  static std::set<analysis::Interpreter> columns_of(const Release& release);
  static std::string cell_of(const Release& release, const std::string& system,
                             const analysis::Interpreter& python);

  bool is_wanted_;
  std::map<std::string, Release> releases_;  // by project and version
};

}  // namespace wheelaudit::report
