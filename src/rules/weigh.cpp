#include "wheelaudit/rules/weigh.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/wheel/layout.hpp"

namespace wheelaudit {

namespace {

const File* member_of(const Tree& tree, const Finding& finding) {
  if (tree.kind == InputKind::elf) return tree.files.data();
  return tree.find(tree.is_on_disk() ? join_path(tree.root, finding.member)
                                     : installed_path(finding.member, tree.site_packages));
}

// Source that could not be read excuses nothing, so the reader is told that it might have.
void mention_unread_code(const Rule& rule, const Trial& trial, Finding& finding) {
  const File* member = member_of(trial.tree, finding);
  if (member == nullptr || !member->is_native()) return;
  const std::string words = trial.reach.evidence().describe_unread_code(*member);
  if (words.empty()) return;
  if (finding.remedy.empty()) finding.remedy = rule.remedy.empty() ? finding.help : rule.remedy;
  for (std::string* advice : {&finding.help, &finding.remedy})
    *advice = advice->empty() ? words : fmt::format("{}; if it does not, {}", words, *advice);
}

}  // namespace

bool depends_on_member(const Rule& rule, const Finding& finding) {
  return !finding.impact && !rule.impact && finding.severity != Severity::note;
}

void weigh(const Rule& rule, const Trial* trial, Finding& finding) {
  if (!depends_on_member(rule, finding)) {
    if (!finding.impact) finding.impact = finding.severity == Severity::note ? Impact::none : rule.impact;
  } else if (trial != nullptr && rule.spares != nullptr && rule.spares(*trial, finding)) {
    finding.impact = Impact::promise;
  } else if (const File* member = trial != nullptr ? member_of(trial->tree, finding) : nullptr) {
    trial->reach.stake_of(*member).apply_to(finding);
  } else {
    finding.impact = Impact::import;
  }
  if (trial != nullptr && (finding.impact == Impact::import || finding.impact == Impact::use))
    mention_unread_code(rule, *trial, finding);
  if (const std::string quote = finding.detail("loader_says");
      !quote.empty() && finding.consequence.empty()) {
    const bool is_certain = finding.severity == Severity::error && finding.is_quote_certain &&
                            is_breakage(*finding.impact) && !finding.is_inferred();
    finding.consequence = fmt::format("the loader {} say: {}", is_certain ? "will" : "may", quote);
  }
}

}  // namespace wheelaudit
