// A rule is a pure function from facts to findings, with the text that explains it.
#pragma once

#include "wheelaudit/loader/opened.hpp"
#include "wheelaudit/model/limits.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/model/result.hpp"
#include "wheelaudit/rules/needs.hpp"

namespace wheelaudit {

struct RuleSettings {
  bool upload = false;
  std::uint64_t upload_size_limit = 100 * limits::mib;
  Strings exclude;
  std::vector<GpuCard> gpus;
  Version gpu_driver;
  bool has_targets = false;
};

// One input, whatever it is judged against.
struct Subject {
  const Tree& tree;
  const Scene& scene;
  const Needs& needs;
  const RuleSettings& settings;
  // Required projects that were among the inputs only in a version that breaks the requirement.
  const std::map<std::string, std::string>& unsuitable_versions;
};

// One input on one platform.
struct Judgement : Subject {
  enum class Against : std::uint8_t { own_tag, plat, target };

  const Platform& platform;
  const Resolution& resolution;
  const std::vector<Opening>& openings;  // only on a target
  Against against;
};

using Findings = std::vector<Finding>;

struct Rule {
  std::string_view id;
  std::string_view summary;
  std::string_view severity;
  std::string_view explanation;
  void (*check_input)(const Subject&, Findings&) = nullptr;
  void (*check_platform)(const Judgement&, Findings&) = nullptr;
};

std::span<const Rule* const> all_rules();
// Throws Failure, with a suggestion.
const Rule& find_rule(std::string_view id);

Findings check_input(const Subject& subject);
Findings check_platform(const Judgement& judgement);

}  // namespace wheelaudit
