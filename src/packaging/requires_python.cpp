#include "wheelaudit/packaging/requires_python.hpp"

#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::packaging {

bool uv_reads_requires_python(std::string_view specifier) {
  constexpr std::string_view unset_by_distutils = "UNKNOWN";
  if (specifier == unset_by_distutils) return true;
  // From the fix-ups in uv's lenient_requirement.rs: stray quotes, a missing comma, and misplaced stars.
  std::string mended;
  for (const char c : specifier) {
    if (!mended.empty() && is_digit(mended.back()) && mentions("<>=~!", {&c, 1})) mended += ',';
    if (!mended.empty() && is_digit(mended.back()) && c == '*') mended += '.';
    if (c != '"' && c != '\'') mended += c;
  }
  mended = replace_all(mended, "!=~", "!=");
  std::vector<std::string_view> clauses = split(mended, ',');
  if (trim(clauses.back()).empty()) clauses.pop_back();
  return std::ranges::all_of(clauses, [](std::string_view clause) {
    clause = trim(clause);
    if ((clause.starts_with('<') || clause.starts_with('>')) && clause.ends_with(".*"))
      clause.remove_suffix(2);
    const auto parsed = VersionClause::parse(clause);
    return parsed && parsed->suits_uv();
  });
}

Version first_admitted_release(std::string_view specifier, const Version& python) {
  constexpr std::uint32_t most_releases = 50;  // no series has had 30
  const std::vector<VersionClause> clauses = clauses_of(specifier);
  const std::uint32_t end = python.size() > 2 ? python[2] + 1 : most_releases;
  const auto release = [&](std::uint32_t patch) { return Version{python[0], python[1], patch}; };
  const ProjectVersion first = *ProjectVersion::parse(release(python[2]).text());
  const ProjectVersion last = *ProjectVersion::parse(release(end - 1).text());
  if (std::ranges::any_of(
          clauses, [&](const VersionClause& each) { return each.is_below(first) || each.is_above(last); }))
    return {};
  for (std::uint32_t patch = python[2]; patch < end; ++patch)
    if (std::ranges::all_of(clauses, [text = release(patch).text()](const VersionClause& clause) {
          return clause.admits(text);
        }))
      return release(patch);
  return {};
}

bool admits_python(std::string_view specifier, const Version& python) {
  return !first_admitted_release(specifier, python).empty();
}

}  // namespace wheelaudit::packaging
