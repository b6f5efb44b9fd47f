#include "report/outline.hpp"

#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::report {

namespace {

struct SharedCause {
  std::set<Holder> holders;
  Paragraph paragraph;
};

bool is_folded(const FindingGroup& group, Folding folding) {
  const std::optional<Impact> impact = group.worst().impact;
  if (folding == Folding::none || group.first().severity != Severity::warning || group.first().is_baselined ||
      !impact)
    return false;
  return impact == Impact::optional || (folding == Folding::all_harmless && impact == Impact::promise);
}

// Damage is that of one file, though the words are the same. A requirement that stops the install is no
// damage.
std::string shared_key(const Result& result, size_t place, const FindingGroup& group, Folding folding) {
  const FindingReport& first = group.first();
  const rules::Rule* rule = systems::rule_named(first.rule);
  const bool is_damage =
      (rule != nullptr && rule->ignoring != rules::Rule::Ignoring::freely) ||
      (first.impact == Impact::install && !first.member.empty() && first.detail("requirement").empty());
  const bool is_own = folding == Folding::none || is_damage;
  const bool is_among_wheels = !is_own && is_distribution(result.kind);
  return fmt::format(
      "{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", is_among_wheels ? SIZE_MAX : place, is_own ? first.distribution : "",
      first.rule, name_of(first.severity), first.is_baselined, is_folded(group, folding),
      first.targets.size() < result.targets.size() ? join(first.targets, " ") : "", group.headline());
}

std::vector<SharedCause> gather_causes(std::span<const Result> results, Folding folding) {
  std::vector<SharedCause> causes;
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < results.size(); ++i) {
    for (FindingGroup& group : group_findings(results[i])) {
      const bool folds = is_folded(group, folding);
      const bool by_rule = folds && folding == Folding::all_harmless;
      const auto [place, is_new] = places.try_emplace(
          by_rule ? group.first().rule : shared_key(results[i], i, group, folding), causes.size());
      if (is_new) causes.push_back({.paragraph = {.is_folded = folds}});
      SharedCause& cause = causes[place->second];
      cause.holders.insert({i, group.first().distribution});
      if (is_new || by_rule)
        cause.paragraph.groups.push_back(std::move(group));
      else
        append(cause.paragraph.groups[0].findings, group.findings);
    }
  }
  return causes;
}

// A release that breaks several things is one cause, with one cure. Python's faults are one only if their
// cure is.
void join_by_culprit(std::span<const Result> results, std::vector<SharedCause>& causes) {
  std::map<std::tuple<size_t, std::string, Strings>, std::vector<SharedCause*>> by_culprit;
  for (SharedCause& cause : causes) {
    const FindingReport& first = cause.paragraph.first();
    if (cause.paragraph.is_folded || first.severity == Severity::note || first.is_baselined ||
        first.other_culprit().empty())
      continue;
    const size_t place = cause.holders.begin()->result;
    by_culprit[{is_distribution(results[place].kind) ? SIZE_MAX : place,
                first.other_culprit() + (first.culprit == Culprit::python ? first.help : ""), first.targets}]
        .push_back(&cause);
  }
  for (auto& [culprit, alike] : by_culprit) {
    std::ranges::stable_sort(alike, {}, [](const SharedCause* cause) {
      const FindingGroup& group = cause->paragraph.groups[0];
      const Strings broken = group.broken();
      return std::tuple(group.first().severity, broken.empty(), group.worst().cure.empty(),
                        -std::ssize(broken));
    });
    for (SharedCause* other : std::span(alike).subspan(1)) {
      append(alike[0]->paragraph.groups[0].of_same_culprit, other->paragraph.groups[0].findings);
      alike[0]->holders.merge(other->holders);
      other->paragraph.groups.clear();
    }
  }
  std::erase_if(causes, [](const SharedCause& cause) { return cause.paragraph.groups.empty(); });
}

}  // namespace

std::vector<Chapter> outline(std::span<const Result> results, Folding folding) {
  std::vector<SharedCause> causes = gather_causes(results, folding);
  if (folding != Folding::none) join_by_culprit(results, causes);
  const bool worst_first = folding == Folding::all_harmless;
  const auto weight = [&](const SharedCause& cause) {
    const Paragraph& paragraph = cause.paragraph;
    return std::tuple(worst_first ? Holder() : *cause.holders.begin(), paragraph.first().severity,
                      worst_first && paragraph.is_folded);
  };
  std::ranges::stable_sort(causes, {}, weight);

  std::vector<Chapter> chapters;
  std::map<std::pair<std::set<Holder>, int>, size_t> places;
  std::map<std::pair<size_t, std::string>, size_t> folded;  // by chapter and rule
  for (SharedCause& cause : causes) {
    const int tier = !worst_first                ? 0
                     : cause.paragraph.is_folded ? -1
                                                 : static_cast<int>(cause.paragraph.first().severity);
    const auto [place, is_new] = places.try_emplace({cause.holders, tier}, chapters.size());
    if (is_new) chapters.push_back({{cause.holders.begin(), cause.holders.end()}});
    std::vector<Paragraph>& paragraphs = chapters[place->second].paragraphs;
    const size_t alike =
        !cause.paragraph.is_folded
            ? paragraphs.size()
            : folded.try_emplace({place->second, cause.paragraph.first().rule}, paragraphs.size())
                  .first->second;
    if (alike < paragraphs.size())
      append(paragraphs[alike].groups, cause.paragraph.groups);
    else
      paragraphs.push_back(std::move(cause.paragraph));
  }
  return chapters;
}

void count_causes(const std::vector<Chapter>& chapters, Summary& summary) {
  for (const Chapter& chapter : chapters)
    for (const Paragraph& paragraph : chapter.paragraphs)
      if (const FindingReport& first = paragraph.first(); first.severity != Severity::note)
        ++(first.is_baselined                  ? summary.baselined_causes
           : first.severity == Severity::error ? summary.error_causes
                                               : summary.warning_causes);
}

}  // namespace wheelaudit::report
