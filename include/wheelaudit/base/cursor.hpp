// What small parsers share: a place in a text, which moves past what it takes.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  // The first of `choices` that comes next. Empty if none does.
  std::string_view take_any(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices)
      if (take(choice)) return choice;
    return {};
  }
  template <class Predicate>
  std::string_view take_while(Predicate belongs) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if_not(rest_, belongs));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_until(std::string_view stops) {
    return take_while([&](char c) { return stops.find(c) == std::string_view::npos; });
  }
  // Spaces and tabs. False if there were none.
  bool skip_blanks() {
    return !take_while([](char c) { return c == ' ' || c == '\t'; }).empty();
  }

 private:
  std::string_view rest_;
};

}  // namespace wheelaudit::inline base
