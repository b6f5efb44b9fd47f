// The words for what the loader refuses. Six rules share them.
#pragma once

#include "systems/linux/rules/context.hpp"
#include "wheelaudit/systems/linux/loader/refusal.hpp"
#include "wheelaudit/systems/linux/platform/platform.hpp"

namespace wheelaudit::systems {

enum class RefusalRule : std::uint8_t {
  corrupt,
  unloadable,
  executable_stack,
  page_alignment,
  isa_level,
  static_tls
};

struct RefusalText {
  RefusalRule rule;
  std::string_view name;  // of the cause
  std::string reason;
  std::string loader_says;  // empty if it crashes, or says nothing
  std::string help;
  std::string remedy;  // if that of the rule does not serve
  Strings subjects;
};

// `is_program` if the file is the one that the kernel runs.
RefusalText explain_refusal(const Refusal& refusal, const File& file, const LinuxPlatform& platform,
                            bool is_program);

// A finding for each file that the loader refuses under one rule.
void report_refusals(const LinuxContext& context, RefusalRule rule, Findings& out);

template <RefusalRule rule>
void check_refusals(const LinuxContext& context, Findings& out) {
  report_refusals(context, rule, out);
}

}  // namespace wheelaudit::systems
