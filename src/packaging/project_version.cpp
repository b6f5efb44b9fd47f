#include "wheelaudit/packaging/project_version.hpp"

#include <tuple>

#include "wheelaudit/base/cursor.hpp"

namespace wheelaudit::packaging {

namespace {

using Number = ProjectVersion::Number;

Number as_number(std::string_view digits) {
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return {digits.size(), std::string(digits)};
}

// A number, after exactly `lead`.
std::optional<Number> take_number(Cursor& cursor, std::string_view lead = "") {
  Cursor ahead = cursor;
  const std::string_view digits = ahead.take(lead) ? ahead.take_while(is_digit) : "";
  if (digits.empty()) return std::nullopt;
  cursor = ahead;
  return as_number(digits);
}

// A part such as `.post1`: one of `words`, with optional separators and number.
std::optional<Number> take_labelled(Cursor& cursor, std::initializer_list<std::string_view> words) {
  Cursor ahead = cursor;
  ahead.take_any({".", "-", "_"});
  if (ahead.take_any(words).empty()) return std::nullopt;
  ahead.take_any({".", "-", "_"});
  cursor = ahead;
  return take_number(cursor).value_or(Number());
}

}  // namespace

std::optional<ProjectVersion> ProjectVersion::parse(std::string_view text) {
  ProjectVersion version;
  version.text_ = lower(trim(text));
  Cursor cursor(version.text_);
  cursor.take("v");
  auto part = take_number(cursor);
  if (part && cursor.take("!")) version.epoch_ = *std::exchange(part, take_number(cursor));
  for (; part; part = take_number(cursor, ".")) version.release_.push_back(*part);
  if (version.release_.empty()) return std::nullopt;

  if (const auto alpha = take_labelled(cursor, {"alpha", "a"}))
    version.pre_ = {0, *alpha};
  else if (const auto beta = take_labelled(cursor, {"beta", "b"}))
    version.pre_ = {1, *beta};
  else if (const auto candidate = take_labelled(cursor, {"preview", "pre", "rc", "c"}))
    version.pre_ = {2, *candidate};
  version.post_ = take_number(cursor, "-");
  if (!version.post_) version.post_ = take_labelled(cursor, {"post", "rev", "r"});
  version.dev_ = take_labelled(cursor, {"dev"});

  for (bool more = cursor.take("+"); more; more = !cursor.take_any({".", "-", "_"}).empty()) {
    const std::string_view word = cursor.take_while(is_alphanumeric);
    if (word.empty()) return std::nullopt;
    const bool numeric = std::ranges::all_of(word, is_digit);
    version.local_.emplace_back(numeric, numeric ? as_number(word) : Number(0, word));
  }
  return cursor.at_end() ? std::optional(version) : std::nullopt;
}

std::string ProjectVersion::normal_text() const {
  const auto digits = [](const Number& number) { return number.second.empty() ? "0" : number.second; };
  std::string text = epoch_ == Number() ? "" : digits(epoch_) + "!";
  for (const Number& part : release_) text += (&part == release_.data() ? "" : ".") + digits(part);
  if (pre_) text += std::array{"a", "b", "rc"}.at(static_cast<size_t>(pre_->first)) + digits(pre_->second);
  if (post_) text += ".post" + digits(*post_);
  if (dev_) text += ".dev" + digits(*dev_);
  for (const auto& part : local_) text += (&part == local_.data() ? "+" : ".") + digits(part.second);
  return text;
}

std::strong_ordering ProjectVersion::operator<=>(const ProjectVersion& other) const {
  const auto key = [](const ProjectVersion& version) {
    std::vector<Number> release = version.release_;
    while (!release.empty() && release.back() == Number()) release.pop_back();
    // A bare dev release sorts before every pre-release, and a final release after them.
    const auto pre = version.pre_.value_or(std::pair(version.dev_ && !version.post_ ? -1 : 3, Number()));
    return std::tuple(version.epoch_, release, pre, version.post_, !version.dev_, version.dev_,
                      version.local_);
  };
  return key(*this) <=> key(other);
}

bool same_version(std::string_view a, std::string_view b) {
  return a == b || (ProjectVersion::parse(a) && ProjectVersion::parse(a) == ProjectVersion::parse(b));
}

}  // namespace wheelaudit::packaging
