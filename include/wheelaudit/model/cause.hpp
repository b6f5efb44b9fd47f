// A cause is what is wrong, apart from where it is and how much it hurts. Its name and its subjects identify
// it. Its words are only for people: nothing takes them apart, so they can be reworded freely.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline model {

struct Cause {
  std::string_view name;  // among the causes of its rule. It is part of the key, so it never changes
  Strings subjects;  // what it is about, such as a library. Never a count, a target or a version of the wheel
  std::string message;
  std::string help;         // for whoever builds
  std::string consequence;  // what a user will see
  std::string remedy;       // for whoever installs, if that of the rule does not serve
  std::string headline;  // shared by causes that a report tells together; the message serves if it is empty
};

// The fields of a CauseType. A Subject is part of the key, and the others are only part of the words.
struct Subject : std::string_view {
  Subject(const std::convertible_to<std::string_view> auto& text) : std::string_view(text) {}
};
using Text = std::string_view;
using Count = std::uint64_t;

inline std::string_view format_as(const Subject& subject) { return subject; }

// A cause whose words are the same each time, but for its fields. The compiler checks them against those:
//
//   constexpr CauseType<Subject, Count> too_long{"too-long", "{} has {} bytes", "give {0} a shorter name"};
//   out.push_back({too_long(name, name.size()), file.member});
//
// Where the words depend on the facts, a function of those facts fills in a Cause.
template <class... Fields>
struct CauseType {
  using Words = fmt::format_string<const Fields&...>;

  Cause operator()(const Fields&... fields) const {
    const auto fill = [&](const Words& words) {
      return fmt::vformat(words.get(), fmt::make_format_args(fields...));
    };
    Cause cause{name, {}, fill(message), fill(help), fill(consequence), fill(remedy), fill(headline)};
    ((std::same_as<Fields, Subject> ? cause.subjects.push_back(fmt::to_string(fields)) : void()), ...);
    return cause;
  }

  std::string_view name;
  Words message;
  Words help = "";
  Words consequence = "";
  Words remedy = "";
  Words headline = "";
};

// The readers say why in the text of their exceptions.
inline constexpr CauseType<Text> past_limit{"limit", "{}"};
inline constexpr CauseType<Text> not_read{"unreadable", "{}"};

}  // namespace wheelaudit::inline model
