// METADATA, PKG-INFO and WHEEL have the form of an e-mail: `Key: value` lines, where an indented line goes on
// with the value before it, and then a body. pip and twine split them with Python's email.feedparser.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::packaging {

// It points into the text.
struct Message {
  // The first line that is no field starts the body, or ends the fields if it is blank. Throws LimitExceeded.
  explicit Message(std::string_view text);

  // Keys compare without case.
  std::vector<std::string_view> all(std::string_view key) const;
  std::optional<std::string_view> first(std::string_view key) const;

  // A value keeps its inner line breaks, and the blanks at its end.
  std::vector<std::pair<std::string_view, std::string_view>> fields;
  std::string_view body;
  bool ends_at_stray_line = false;  // the fields do, and not at a blank one
};

}  // namespace wheelaudit::packaging
