// The summary of one file: its statements, with the bodies of its functions passed over. It knows no platform
// and does not change, so any thread can make it.
#pragma once

#include "python/syntax/tree.hpp"

namespace wheelaudit::python {

class Script {
 public:
  explicit Script(std::string source);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  size_t size() const { return source_.size(); }
  // Gives the outermost statements in order. Throws Malformed.
  void for_each_statement(const std::function<void(std::span<const Statement>)>& visit) const;

 private:
  std::string source_;
  std::optional<std::vector<Statement>> statements_;  // they are views of the source
};

}  // namespace wheelaudit::python
