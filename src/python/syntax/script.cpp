#include "python/syntax/script.hpp"

#include "python/syntax/parser.hpp"

namespace wheelaudit::python {

// The tree of a table is many times as large as its text, so a large file is parsed as it is gone through.
void Script::parse_ahead() {
  constexpr size_t largest_kept = 256 * limits::kib;
  if (source_.size() > largest_kept || statements_) return;
  try {
    std::vector<Statement> all;
    Parser parser(source_);
    for (auto statements = parser.read(); !statements.empty(); statements = parser.read())
      std::ranges::move(statements, std::back_inserter(all));
    statements_ = std::move(all);
  } catch (const Malformed&) {
    return;  // whoever goes through it meets the fault again
  }
}

void Script::for_each_statement(const std::function<void(std::span<const Statement>)>& visit) const {
  if (statements_) {
    for (const Statement& statement : *statements_) visit({&statement, 1});
    return;
  }
  Parser parser(source_);
  for (auto statements = parser.read(); !statements.empty(); statements = parser.read()) visit(statements);
}

}  // namespace wheelaudit::python
