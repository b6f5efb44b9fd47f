#include "wheelaudit/packaging/requirement.hpp"

#include "wheelaudit/base/cursor.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/packaging/project_version.hpp"

namespace wheelaudit::packaging {

namespace {

std::string take_name(Cursor& cursor, std::string_view what) {
  cursor.skip_blanks();
  const std::string_view name =
      cursor.take_while([](char c) { return is_alphanumeric(c) || c == '.' || c == '_' || c == '-'; });
  if (name.empty() || !is_alphanumeric(name.front()) || !is_alphanumeric(name.back()))
    throw Malformed(fmt::format("the name of {} must start and end with a letter or digit", what));
  cursor.skip_blanks();
  return normal_project_name(name);
}

Strings take_extras(Cursor& cursor) {
  Strings extras;
  if (!cursor.take("[")) return extras;
  cursor.skip_blanks();
  for (bool more = !cursor.rest().starts_with(']'); more; more = cursor.take(","))
    extras.push_back(take_name(cursor, "an extra"));
  if (!cursor.take("]")) throw Malformed("extras go between square brackets, with commas between them");
  cursor.skip_blanks();
  return extras;
}

void take_specifier(Cursor& cursor, Requirement& requirement) {
  const bool bracketed = cursor.take("(");
  const std::string_view specifier = trim(cursor.take_until(";)"));
  requirement.specifier = join(split_any(specifier), "");
  if (bracketed && !cursor.take(")")) throw Malformed("a bracket is not closed");
  std::vector<std::string_view> clauses = split(specifier, ',');
  if (clauses.back().empty()) clauses.pop_back();
  for (const std::string_view clause : clauses)
    if (!VersionClause::parse(clause))
      throw Malformed(fmt::format("'{}' is no version specifier", trim(clause)));
}

void read_requirement(std::string_view line, Requirement& requirement) {
  Cursor cursor(line);
  requirement.project = take_name(cursor, "a project");
  requirement.extras = take_extras(cursor);
  requirement.has_url = cursor.take("@");
  cursor.skip_blanks();
  // A URL may hold a semicolon, so only a blank ends it.
  if (!requirement.has_url)
    take_specifier(cursor, requirement);
  else if (cursor.take_until(" \t").empty())
    throw Malformed("no URL follows the @");
  cursor.skip_blanks();
  requirement.text = trim(line.substr(0, line.size() - cursor.rest().size()));
  if (cursor.at_end()) {
    requirement.is_extra = false;
    return;
  }
  if (!cursor.take(";"))
    throw Malformed(fmt::format("a semicolon or the end should come at '{}'", cursor.rest()));
  requirement.marker = trim(cursor.rest());
  requirement.is_extra = evaluate_marker(requirement.marker, {{"extra", ""}}) == Answer::no;
}

}  // namespace

Requirement parse_requirement(std::string_view line) {
  const std::string_view marker = line.substr(before(line, ";").size());
  Requirement requirement{.text = std::string(trim(before(line, ";"))),
                          .is_extra = mentions(marker, "extra")};
  try {
    read_requirement(line, requirement);
  } catch (const Malformed& error) {
    requirement.fault = fmt::format("the requirement '{}' is not valid: {}", line, error.what());
    // The reason quotes a piece of the line, in which a secret could no longer be told.
    if (const std::string safe = redacted(line); safe != line) {
      const Requirement shown = parse_requirement(safe);
      requirement.text = shown.text;
      requirement.fault =
          !shown.fault.empty()
              ? shown.fault
              : fmt::format("the requirement '{}' is not valid: its login or query has a blank", safe);
    }
  }
  return requirement;
}

bool uv_reads(const Requirement& requirement) {
  if (requirement.has_url) return true;
  if (requirement.specifier.empty()) return !requirement.text.ends_with(')');
  const auto clauses = parse_specifier(requirement.specifier);
  return clauses && std::ranges::all_of(*clauses, &VersionClause::suits_uv);
}

std::vector<Requirement> parse_requirements(const Headers& metadata) {
  return transformed(metadata.all("Requires-Dist"), parse_requirement);
}

}  // namespace wheelaudit::packaging
