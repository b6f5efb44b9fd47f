#include "wheelaudit/wheel/project_version.hpp"

#include <array>
#include <tuple>

namespace wheelaudit {

namespace {

class VersionCursor {
 public:
  explicit VersionCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool take(std::string_view word) {
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  // A number, after exactly `lead`.
  std::optional<std::uint64_t> number(std::string_view lead = "") {
    if (!rest_.starts_with(lead) || rest_.size() == lead.size() || !is_digit(rest_[lead.size()]))
      return std::nullopt;
    rest_.remove_prefix(lead.size());
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    return parse_number(digits).value_or(UINT64_MAX);
  }

  // A part such as `.post1`: one of `words`, with optional separators and number.
  std::optional<std::uint64_t> labelled(std::initializer_list<std::string_view> words) {
    const std::string_view start = rest_;
    take_separator();
    for (const std::string_view word : words) {
      if (!take(word)) continue;
      for (const char* lead : {"", ".", "-", "_"})
        if (const auto value = number(lead)) return value;
      return 0;
    }
    rest_ = start;
    return std::nullopt;
  }

 private:
  void take_separator() {
    if (!rest_.empty() && mentions(".-_", rest_.substr(0, 1))) rest_.remove_prefix(1);
  }

  std::string_view rest_;
};

}  // namespace

std::optional<ProjectVersion> ProjectVersion::parse(std::string_view text) {
  const std::string lowered = lower(trim(text));
  VersionCursor cursor(lowered);
  ProjectVersion version;
  cursor.take("v");
  auto part = cursor.number();
  if (part && cursor.take("!")) version.epoch_ = *std::exchange(part, cursor.number());
  for (; part; part = cursor.number(".")) version.release_.push_back(*part);
  if (version.release_.empty()) return std::nullopt;

  if (const auto alpha = cursor.labelled({"alpha", "a"}))
    version.pre_ = {0, *alpha};
  else if (const auto beta = cursor.labelled({"beta", "b"}))
    version.pre_ = {1, *beta};
  else if (const auto candidate = cursor.labelled({"preview", "pre", "rc", "c"}))
    version.pre_ = {2, *candidate};
  version.post_ = cursor.number("-");
  if (!version.post_) version.post_ = cursor.labelled({"post", "rev", "r"});
  version.dev_ = cursor.labelled({"dev"});
  if (!cursor.take("+")) return cursor.rest().empty() ? std::optional(version) : std::nullopt;

  const std::string local = replace_all(replace_all(cursor.rest(), "_", "."), "-", ".");
  for (const std::string_view word : split(local, '.')) {
    if (word.empty() || !std::ranges::all_of(word, is_alphanumeric)) return std::nullopt;
    const auto number = parse_number(word);
    version.local_ += (number ? fmt::format("~{:020}", *number) : std::string(word)) + ' ';
  }
  return version;
}

std::strong_ordering ProjectVersion::operator<=>(const ProjectVersion& other) const {
  const auto key = [](const ProjectVersion& version) {
    std::vector<std::uint64_t> release = version.release_;
    while (!release.empty() && release.back() == 0) release.pop_back();
    // A bare dev release sorts before every pre-release, and a final release after them.
    const auto pre =
        version.pre_.value_or(std::pair<int, std::uint64_t>(version.dev_ && !version.post_ ? -1 : 3, 0));
    return std::tuple(version.epoch_, release, pre, version.post_, version.dev_.value_or(UINT64_MAX),
                      version.local_);
  };
  return key(*this) <=> key(other);
}

bool ProjectVersion::starts_with(const ProjectVersion& other, size_t parts) const {
  for (size_t i = 0; i < parts; ++i)
    if ((i < release_.size() ? release_[i] : 0) != other.release_[i]) return false;
  return epoch_ == other.epoch_;
}

bool ProjectVersion::satisfies_clause(std::string_view clause) const {
  const std::string_view comparison = clause.substr(0, clause.find_first_not_of("<>=!~"));
  std::string_view operand = trim(clause.substr(comparison.size()));
  const bool wildcard = operand.ends_with(".*");
  if (wildcard) operand.remove_suffix(2);
  const auto other = parse(operand);
  if (!other) return true;
  ProjectVersion mine = *this;
  if (!other->is_local()) mine.local_.clear();
  const bool equal = wildcard ? starts_with(*other, other->release_.size()) : mine == *other;
  if (comparison == "==" || comparison == "===") return equal;
  if (comparison == "!=") return !equal;
  if (comparison == "~=") return mine >= *other && starts_with(*other, other->release_.size() - 1);
  if (comparison == ">=") return mine >= *other;
  if (comparison == "<=") return mine <= *other;
  if (comparison == ">") return mine > *other;
  return comparison != "<" || mine < *other;
}

bool ProjectVersion::satisfies(std::string_view specifier) const {
  return std::ranges::all_of(split(specifier, ','),
                             [&](std::string_view clause) { return satisfies_clause(trim(clause)); });
}

bool is_valid_specifier(std::string_view specifier) {
  return std::ranges::all_of(split_any(specifier, ","), [](std::string_view clause) {
    const std::string_view comparison = clause.substr(0, clause.find_first_not_of("<>=!~"));
    std::string_view operand = clause.substr(comparison.size());
    if ((comparison == "==" || comparison == "!=") && operand.ends_with(".*")) operand.remove_suffix(2);
    const bool known = contains(std::array{"==", "!=", "~=", "<", "<=", ">", ">="}, comparison);
    return comparison == "===" || (known && ProjectVersion::parse(operand));
  });
}

bool same_version(std::string_view a, std::string_view b) {
  return a == b || (ProjectVersion::parse(a) && ProjectVersion::parse(a) == ProjectVersion::parse(b));
}

}  // namespace wheelaudit
