// Gives each finding its impact, unless its check has done so.
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

const File* member_of(const Tree& tree, const Finding& finding) {
  if (tree.kind == InputKind::elf) return tree.files.data();
  if (!tree.is_on_disk()) return tree.find(packaging::installed_path(finding.member, tree.site_packages));
  return tree.find(finding.member.starts_with('/') ? finding.member : join_path(tree.root, finding.member));
}

bool depends_on_member(const Rule& rule, const Finding& finding) {
  return !finding.impact && !rule.impact && finding.severity != Severity::note;
}

void assign_impact(const Rule& rule, const PlatformContext* context, Finding& finding) {
  if (!depends_on_member(rule, finding)) {
    if (!finding.impact) finding.impact = finding.severity == Severity::note ? Impact::none : rule.impact;
  } else if (context != nullptr && rule.spares != nullptr && rule.spares(*context, finding)) {
    finding.impact = Impact::promise;
  } else if (const File* member = context != nullptr ? member_of(context->reach.tree(), finding) : nullptr) {
    context->reach.breakage_of(*member).apply_to(finding);
  } else {
    finding.impact = Impact::import;
  }
  finding.loader_says.is_certain = finding.loader_says.is_certain && finding.severity == Severity::error &&
                                   is_breakage(*finding.impact) && !finding.flags.inferred;
  if (context == nullptr || (finding.impact != Impact::import && finding.impact != Impact::use)) return;
  if (const File* member = member_of(context->reach.tree(), finding);
      member != nullptr && member->is_native())
    finding.unread_code = context->reach.evidence().describe_unread_code(*member);
}

}  // namespace wheelaudit::rules
