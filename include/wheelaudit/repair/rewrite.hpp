// `retag` and `repair`: audit the input, change a draft, audit the result, and only then give it its name.
#pragma once

#include "wheelaudit/model/result.hpp"
#include "wheelaudit/repair/plan.hpp"
#include "wheelaudit/scan/content.hpp"

namespace wheelaudit::repair {

struct RewriteOptions {
  std::string folder;
  std::string plat;  // empty for the oldest tag that the wheel meets
  Strings exclude;
  Strings ignore;
  Strings cpu;
  int compression_level = 5;  // faster than 6, and hardly larger
  // The rest are for repair.
  std::optional<BundleOptions> bundle;
  bool only_plat = false;
  bool update_tags = true;
  bool allow_pure = false;
};

// No wheel was written, because of what an audit found.
struct Refused : std::runtime_error {
  enum class Stage : std::uint8_t { input, tag, output };

  Refused(Stage when, const std::string& message, Result audit)
      : std::runtime_error(message), stage(when), result(std::move(audit)) {}

  Stage stage;
  Result result;
};

// Returns the path of the new wheel, and tells `log` what it does. Throws Refused or Failure.
std::string rewrite_wheel(const std::string& path, const RewriteOptions& options, scan::ScanContext& context,
                          const std::function<void(const std::string&)>& log);

}  // namespace wheelaudit::repair
