// Which versions a specifier admits. Where the specification leaves room, this follows `packaging`.
#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::packaging {

std::optional<VersionClause> VersionClause::parse(std::string_view text) {
  Cursor cursor(trim(text));
  VersionClause clause;
  const std::string& comparison = clause.comparison_ =
      cursor.take_any({"===", "==", "!=", "~=", "<=", ">=", "<", ">"});
  clause.operand_text_ = lower(trim(cursor.rest()));
  std::string_view operand = clause.operand_text_;
  if (comparison.empty() || operand.empty() || before(operand, " \t;)") != operand) return std::nullopt;
  if (comparison == "===") return clause;

  clause.wildcard_ = operand.ends_with(".*");
  if (clause.wildcard_) operand.remove_suffix(2);
  const auto version = ProjectVersion::parse(operand);
  if (!version) return std::nullopt;
  const bool equality = comparison == "==" || comparison == "!=";
  const bool release_only = !version->pre_ && !version->post_ && !version->dev_ && !version->is_local();
  if ((clause.wildcard_ || version->is_local()) && !equality) return std::nullopt;
  if ((clause.wildcard_ && !release_only) || (comparison == "~=" && version->release_.size() < 2))
    return std::nullopt;
  clause.operand_ = *version;
  return clause;
}

// Whether the first parts of the two releases are equal. Missing parts count as zero.
bool VersionClause::shares_release(const ProjectVersion& version, size_t parts) const {
  const auto part = [](const ProjectVersion& of, size_t index) {
    return index < of.release_.size() ? of.release_[index] : ProjectVersion::Number();
  };
  for (size_t index = 0; index < parts; ++index)
    if (part(version, index) != part(operand_, index)) return false;
  return version.epoch_ == operand_.epoch_;
}

bool VersionClause::admits(const ProjectVersion& version) const {
  if (comparison_ == "===") return version.text_ == operand_text_;
  ProjectVersion compared = version;
  if (!operand_.is_local()) compared.local_.clear();
  const size_t parts = operand_.release_.size();
  if (comparison_ == "==" || comparison_ == "!=")
    return (wildcard_ ? shares_release(version, parts) : compared == operand_) == (comparison_ == "==");
  if (comparison_ == "~=") return compared >= operand_ && shares_release(version, parts - 1);
  if (comparison_ == ">=") return compared >= operand_;
  if (comparison_ == "<=") return compared <= operand_;

  // `<2` admits no pre-release of 2, and `>2` no post-release of it.
  ProjectVersion bound = operand_;
  if (comparison_ == "<") {
    if (!bound.pre_ && !bound.dev_) bound.dev_.emplace();
    return compared < bound;
  }
  const bool is_its_post_release = !bound.post_ && !bound.dev_ && version.pre_ == bound.pre_ &&
                                   shares_release(version, std::max(parts, version.release_.size()));
  return compared > bound && !is_its_post_release;
}

bool VersionClause::admits(std::string_view version) const {
  if (comparison_ == "===") return lower(version) == operand_text_;
  const auto parsed = ProjectVersion::parse(version);
  return parsed && admits(*parsed);
}

bool VersionClause::is_below(const ProjectVersion& version) const {
  return contains(std::array{"==", "~=", "<=", "<"}, comparison_) && version > operand_ && !admits(version);
}

bool VersionClause::is_above(const ProjectVersion& version) const {
  return contains(std::array{"==", "~=", ">=", ">"}, comparison_) && version < operand_ && !admits(version);
}

bool VersionClause::suits_uv() const {
  const ProjectVersion::Number largest{20, "18446744073709551614"};
  const auto version = comparison_ == "===" ? ProjectVersion::parse(operand_text_) : operand_;
  return version && std::ranges::max(version->release_) <= largest;
}

std::optional<std::vector<VersionClause>> parse_specifier(std::string_view specifier) {
  std::vector<VersionClause> clauses;
  for (const std::string_view text : split(specifier, ',')) {
    if (trim(text).empty()) continue;
    auto clause = VersionClause::parse(text);
    if (!clause) return std::nullopt;
    clauses.push_back(std::move(*clause));
  }
  return clauses;
}

// If any version does, one at the highest floor does, or one just above it, or a far later one.
bool admits_any_version(std::string_view specifier) {
  const std::vector<VersionClause> clauses = clauses_of(specifier);
  const auto suits_all = [&](const std::string& text) {
    const std::optional<ProjectVersion> version = ProjectVersion::parse(text);
    return version &&
           std::ranges::all_of(clauses, [&](const VersionClause& each) { return each.admits(*version); });
  };
  const ProjectVersion zero = *ProjectVersion::parse("0");
  const ProjectVersion* floor = &zero;
  for (const VersionClause& clause : clauses)
    if (!clause.admits(zero) && clause.operand() > *floor) floor = &clause.operand();
  const std::string start = floor->normal_text();
  return suits_all(start) || suits_all(std::string(before(start, "abrp+")) + ".0.0.1") ||
         suits_all("99999999999");
}

bool ProjectVersion::satisfies(std::string_view specifier) const {
  return std::ranges::all_of(split(specifier, ','), [&](std::string_view text) {
    const auto clause = VersionClause::parse(text);
    return !clause || clause->admits(*this);
  });
}

}  // namespace wheelaudit::packaging
