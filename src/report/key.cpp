#include "wheelaudit/report/key.hpp"

#include "wheelaudit/base/table.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::report {

namespace {

// `libfoo-#.so.#` for `libfoo-1a2b3c4d.so.5.0.0`. The 2 of `_mod2.so` is part of its name.
std::string without_versions(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const std::string_view word = before(name, "-./");
    const bool varies =
        !plain.empty() && plain.back() != '/' && !word.empty() && (is_repair_hash(word) || is_digit(word[0]));
    if (varies && plain.size() > 1 && plain[plain.size() - 2] == '#')
      plain.pop_back();
    else
      plain += varies ? "#" : word;
    plain += name.substr(word.size(), 1);
    name.remove_prefix(std::min(name.size(), word.size() + 1));
  }
  return plain;
}

// An extension module is the same one whichever Python it is built for.
std::string steady_path(const std::string& path) {
  const python::ModuleName module(path);
  return without_versions(module.is_tagged() ? replace_all(path, "." + module.abi + ".", ".") : path);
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
    if (!hole.empty()) subjects.emplace_back(hole == "name" ? packaging::name_in_requirement(text) : text);
    message.remove_prefix(end + words.size());
  }
  return message.empty() ? std::optional(subjects) : std::nullopt;
}

}  // namespace

// libfoo.so.2 is another library than libfoo.so.1, and GLIBC_2.34 another need than GLIBC_2.28. So a subject
// keeps its number, unless it is a file of the wheel.
std::string key_of(std::string_view rule, const Cause& cause, const std::string& member) {
  std::string key = fmt::format("{}:{}:{}", rule, cause.name, steady_path(member));
  for (const std::string& subject : cause.subjects)
    if (!subject.empty())
      key += ":" + (mentions(subject, "/") || has_repair_hash(subject) ? steady_path(subject) : subject);
  return valid_utf8(key);
}

std::string key_of(const FindingReport& finding) {
  if (!finding.key.empty()) return finding.key;
  static const std::vector<Row> forms = read_table("old-messages.tsv");
  for (const Row& row : forms) {
    std::optional<Strings> subjects =
        row[0] == finding.rule ? match_form(row[3], finding.message) : std::nullopt;
    if (!subjects) continue;
    for (const std::string& name : split_any(row[2])) append(*subjects, finding.detail_list(name));
    return key_of(finding.rule, {row[1], *subjects}, finding.member);
  }
  return key_of(finding.rule, {"unknown", {finding.message}}, finding.member);
}

}  // namespace wheelaudit::report
