#include "wheelaudit/report/findings.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/report/key.hpp"

namespace wheelaudit::report {

namespace {

// Users know `jaxlib` better than `jaxlib.utils`, and that better than `jaxlib.cpu._lapack`.
auto obscurity_of(std::string_view module) {
  const std::string_view name = module.substr(module.starts_with("import ") ? 7 : 0);
  return std::pair(name.starts_with('_') || mentions(name, "._"), std::ranges::count(name, '.'));
}

}  // namespace

const FindingReport& FindingGroup::worst() const {
  return **std::ranges::min_element(findings, {}, [](const FindingReport* finding) {
    return std::tuple(finding->impact, finding->chain.empty(),
                      obscurity_of(finding->chain.empty() ? "" : finding->chain[0]),
                      -std::ssize(finding->breaks), finding->chain.size());
  });
}

Strings FindingGroup::broken() const {
  const Impact impact = worst().impact.value_or(Impact::none);
  Strings names;
  for (const auto* some : {&findings, &of_same_culprit})
    for (const FindingReport* finding : *some)
      if (finding->impact == impact) append(names, finding->breaks);
  names = outermost_modules(std::move(names));
  std::ranges::stable_sort(names, {}, obscurity_of);
  return names;
}

Strings outermost_modules(Strings names) {
  sort_unique(names);
  Strings outermost;
  for (const std::string& name : names) {
    size_t dot = name.find('.');
    while (dot != std::string::npos &&
           !std::ranges::binary_search(names, std::string_view(name).substr(0, dot), std::less{}))
      dot = name.find('.', dot + 1);
    if (dot == std::string::npos) outermost.push_back(name);
  }
  return outermost;
}

std::vector<FindingGroup> group_findings(const Result& result) {
  std::vector<FindingGroup> groups;
  std::unordered_map<std::string, size_t> by_cause;
  for (const FindingReport& finding : result.findings) {
    const auto [group, added] = by_cause.try_emplace(finding.paragraph(), groups.size());
    if (added) groups.emplace_back();
    groups[group->second].findings.push_back(&finding);
  }
  std::vector<std::tuple<std::string_view, Severity, std::optional<Impact>, std::ptrdiff_t, size_t>> order;
  order.reserve(groups.size());
  for (const FindingGroup& group : groups)
    order.emplace_back(group.first().distribution, group.first().severity, group.worst().impact,
                       -std::ssize(group.broken()), order.size());
  std::ranges::sort(order);
  return transformed(order, [&](const auto& key) { return std::move(groups[std::get<size_t>(key)]); });
}

std::string told_briefly(const FindingReport& finding) {
  return fmt::format("{}[{}]: {}{}{}", name_of(finding.severity), finding.rule, finding.member,
                     finding.member.empty() ? "" : ": ", finding.message);
}

std::string one_line(const FindingReport& finding) {
  return fmt::format("{}{}{}{}", finding.member.empty() ? "" : finding.member + ": ", finding.message,
                     finding.breaks.empty() ? "" : "; it affects " + listed(finding.breaks),
                     finding.help.empty() ? "" : "; help: " + finding.help);
}

std::string Fingerprints::of(const Result& result, const FindingReport& finding) {
  const std::string input = is_distribution(result.kind) && !result.name.empty()
                                ? normal_project_name(result.name) + " " + join(result.tags, " ")
                                : path_in_checkout(result.path);
  const std::string identity =
      join({input, finding.distribution, key_of(finding), join(finding.targets, " ")}, "\n");
  return formats::to_hex(formats::sha256(valid_utf8(fmt::format("{}\n{}", identity, given_[identity]++))))
      .substr(0, 32);
}

std::string path_in_checkout(const std::string& path) {
  if (!net::scheme_of(path).empty()) return path;
  const std::string absolute = absolute_path(path);
  for (const std::string& root :
       {environment_variable("CI_PROJECT_DIR"), environment_variable("GITHUB_WORKSPACE"), real_path(".")}) {
    if (!root.starts_with('/') || root == "/") continue;
    for (const std::string& form : {normal_path(root), real_path(root)})
      if (is_within(absolute, form)) return absolute == form ? "." : relative_path(absolute, form);
  }
  return path;
}

}  // namespace wheelaudit::report
