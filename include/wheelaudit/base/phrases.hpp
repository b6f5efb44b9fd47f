// Pieces of English for messages.
#pragma once

#include "wheelaudit/base/text.hpp"

namespace wheelaudit::inline base {

// "1 wheel", "2 wheels".
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
// "a", "a and b", "a, b and c", or "a, b and 7 more" past `most`.
std::string listed(const Strings& items, size_t most = 4, std::string_view conjunction = "and");
// As many symbols as fit on a line, without long parameter lists, and a count of the rest.
std::string some_symbols(const Strings& symbols);
// "macOS 11.0" for macOS_11.0. The version of a symbol, such as GLIBC_2.17, stays as it is.
std::string spoken_version(std::string_view version);
// Quoted if need be, for a command that will be pasted into a shell.
std::string shell_word(const std::string& word);
std::string human_size(std::uint64_t bytes);
// "; did you mean X?" with the choices nearest to `word`, or else `otherwise`.
std::string did_you_mean(std::string_view word, const Strings& choices, const std::string& otherwise = "");
// A C++ name as its author wrote it. Other names come back unchanged.
std::string demangle(const std::string& symbol);

}  // namespace wheelaudit::inline base
