// The summary of one file: its statements, with the bodies of its functions passed over. It knows no platform
// and does not change, so any thread can make it.
#pragma once

#include "python/syntax/tree.hpp"

namespace wheelaudit::python {

class Script {
 public:
  explicit Script(std::string source) : source_(std::move(source)) {}
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  size_t size() const { return source_.size(); }
  std::string_view source() const { return source_; }
  // Does the parsing for a thread that will go through it later.
  void parse_ahead();
  // Gives the outermost statements in order. Throws Malformed.
  void for_each_statement(const std::function<void(std::span<const Statement>)>& visit) const;
  void drop_statements() { statements_.reset(); }

 private:
  std::string source_;
  std::optional<std::vector<Statement>> statements_;  // they are views of the source
};

}  // namespace wheelaudit::python
