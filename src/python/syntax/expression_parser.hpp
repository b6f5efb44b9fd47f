// Expressions, by the precedence in the Language Reference's "Expressions".
#pragma once

#include "python/syntax/tree.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

using Tokens = std::span<const Token>;

// An expression, or several with commas between them. Python 2's, for one, is `unparsed`.
Expression parse_expression(Tokens tokens);

// Where `word` first stands outside all brackets and lambdas, or the size if it does not.
size_t find_outermost(Tokens tokens, std::string_view word);
std::vector<Tokens> split_outermost(Tokens tokens, std::string_view separator);

}  // namespace wheelaudit::python
