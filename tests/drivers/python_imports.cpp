// Lists the imports of Python source, so that a test can compare them with those of CPython's `ast`.
// Standard input has each source after a line with its size. Each gives one line of output.
#include <iostream>

#include "python/syntax/parser.hpp"
#include "wheelaudit/base/errors.hpp"

namespace wheelaudit::python {
namespace {

void add_imports(const std::vector<Statement>& statements, Strings& imports) {
  for (const Statement& statement : statements) {
    for (const auto& [name, alias] : statement.imported)
      imports.push_back(fmt::format("{}:{}:{}:{}", statement.line, statement.name, name, alias));
    if (statement.kind == Statement::Kind::function)
      add_imports(Parser::parse_function(statement.function).body, imports);
    add_imports(statement.body, imports);
    add_imports(statement.clauses, imports);
  }
}

std::string imports_of(std::string_view source) {
  try {
    Strings imports;
    Parser parser(source);
    for (auto statements = parser.read(); !statements.empty(); statements = parser.read())
      add_imports(statements, imports);
    return join(imports, " ");
  } catch (const Malformed& fault) {
    return fmt::format("unknown, at {}", fault.what());
  }
}

}  // namespace
}  // namespace wheelaudit::python

int main() {  // NOLINT(bugprone-exception-escape): a test that gets no answer fails
  for (std::string size; std::getline(std::cin, size);) {
    std::string source(std::stoul(size), '\0');
    std::cin.read(source.data(), std::ssize(source));
    std::cout << wheelaudit::python::imports_of(source) << '\n';
  }
}
