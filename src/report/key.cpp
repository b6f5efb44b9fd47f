#include "wheelaudit/report/key.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::report {

namespace {

// `libfoo-#.so.#` for `libfoo-1a2b3c4d.so.5.0.0`. The 2 of `_mod2.so` is part of its name.
std::string without_versions(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const std::string_view word = before(name, "-.");
    const bool varies = !plain.empty() && !word.empty() && (is_repair_hash(word) || is_digit(word[0]));
    if (varies && plain.size() > 1 && plain[plain.size() - 2] == '#')
      plain.pop_back();
    else
      plain += varies ? "#" : word;
    plain += name.substr(word.size(), 1);
    name.remove_prefix(std::min(name.size(), word.size() + 1));
  }
  return plain;
}

// The number in `part-1.csv` is no version. One such as 1.0.post1 is whatever follows the project's name.
std::string steady_part(const std::string& part, bool is_file) {
  if (glob_match_any({"*-[0-9]*.dist-info", "*-[0-9]*.data"}, part))
    return fmt::format("{}-#.{}", before(part, "-"), file_extension(part));
  if (!is_file && glob_match("*-[0-9]*.[0-9]*", part))
    return std::string(before(without_versions(part), "#")) + "#";
  const bool has_version =
      is_library_name(part) || has_repair_hash(part) || glob_match("*[0-9].[0-9]*", part);
  return has_version ? without_versions(part) : part;
}

// The projects of a list such as "'a>=1', 'b; x' and 2 more".
std::string projects_in(std::string_view list) {
  Strings projects;
  for (const std::string& each :
       split_any(replace_all(replace_all(list, "', '", "\n"), "' and '", "\n"), "\n"))
    projects.push_back(normal_project_name(
        before(std::string_view(each).substr(each.starts_with('\'') ? 1 : 0), "<>=!~ ([@;'")));
  return join(projects, ",");
}

// The subjects in a message of that form, or nothing if it has another. old-messages.tsv explains the holes.
std::optional<Strings> match_form(std::string_view form, std::string_view message) {
  Strings subjects;
  const std::string_view start = before(form, "{");
  if (!message.starts_with(start)) return std::nullopt;
  message.remove_prefix(start.size());
  for (form.remove_prefix(start.size()); !form.empty();) {
    const std::string_view hole = before(form.substr(1), "}");
    const std::string_view words = before(form.substr(hole.size() + 2), "{");
    form.remove_prefix(hole.size() + 2 + words.size());
    const size_t end = form.empty() ? message.rfind(words) : message.find(words);
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view text = message.substr(0, end);
    if (!hole.empty())
      subjects.emplace_back(hole == "projects"      ? projects_in(text)
                            : hole == "requirement" ? trim(before(text, ";"))
                                                    : text);
    message.remove_prefix(end + words.size());
  }
  return message.empty() ? std::optional(subjects) : std::nullopt;
}

}  // namespace

std::string steady_path(const std::string& path) {
  const python::ModuleName module(path);
  const std::string plain = module.is_tagged() ? replace_all(path, "." + module.abi + ".", ".") : path;
  std::string steady;
  for (const std::string_view part : split(plain, '/'))
    steady += steady_part(std::string(part), part.end() == std::string_view(plain).end()) + "/";
  return steady.substr(0, steady.size() - 1);
}

// libfoo.so.2 is another library than libfoo.so.1, and GLIBC_2.34 another need than GLIBC_2.28. So a subject
// keeps its number, unless it is a file of the wheel.
std::string key_of(std::string_view rule, const Cause& cause, const std::string& member) {
  std::string key = fmt::format("{}:{}:{}", rule, cause.name, steady_path(member));
  for (const std::string& subject : cause.subjects) {
    const bool is_member = has_repair_hash(subject) || glob_match("[!/@]*/*", subject);
    if (!subject.empty()) key += ":" + (is_member ? steady_path(subject) : subject);
  }
  return valid_utf8(key);
}

std::string key_of(const FindingReport& finding) {
  if (!finding.key.empty()) return finding.key;
  static const std::vector<Row> forms = read_table("old-messages.tsv");
  for (const Row& row : forms) {
    std::optional<Strings> subjects =
        row[0] == finding.rule ? match_form(row[3], finding.message) : std::nullopt;
    if (!subjects) continue;
    Cause cause{row[1]};
    for (const std::string& name : split_any(row[2]))
      cause.subjects.push_back(name[0] == '=' ? name.substr(1) : finding.detail(name));
    append(cause.subjects, *subjects);
    return key_of(finding.rule, cause, finding.member);
  }
  return key_of(finding.rule, {"unknown", {finding.message}}, finding.member);
}

}  // namespace wheelaudit::report
