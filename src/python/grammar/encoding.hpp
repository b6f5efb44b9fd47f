#pragma once

#include "python/grammar/faults.hpp"

namespace wheelaudit::python::grammar {

// What the bytes beyond ASCII are. With `ascii` there are none.
enum class Encoding : std::uint8_t { ascii, utf8, broken_utf8, latin1 };

constexpr std::string_view not_utf8 = "it is not valid UTF-8, and names no other encoding";

// Nothing if the source cannot be read further.
std::optional<Encoding> check_encoding(std::string_view source, Faults& faults);

// Punctuation and symbols that come with pasted text. It is not all that Unicode keeps out of names.
bool is_never_in_a_name(int code_point);

}  // namespace wheelaudit::python::grammar
