// The text of a project's page. PyPI refuses reStructuredText in which docutils finds anything to warn of.
// Markdown and plain text always render.
#pragma once

#include <mutex>

#include "wheelaudit/packaging/message.hpp"

namespace wheelaudit::pypi {

struct Description {
  explicit Description(const packaging::Message& metadata);

  // It is PyPI's default.
  bool is_restructured_text() const { return type.empty() || type == "text/x-rst"; }

  std::string_view text;  // empty if there is none
  std::string type;       // without its parameters
};

struct Rendering {
  enum class Outcome : std::uint8_t { rendered, refused, not_checked };

  Outcome outcome = Outcome::rendered;
  std::string reason;
};

// Asks readme_renderer, as PyPI does, in a Python beside this program or on PATH. Threads may share it.
class DescriptionRenderer {
 public:
  Rendering render(std::string_view restructured_text);

 private:
  std::mutex mutex_;
  std::map<std::string, Rendering> by_digest_;  // the files of a release have one description
};

}  // namespace wheelaudit::pypi
