// The answer to a question that the files may not settle.
#pragma once

#include <cstdint>

namespace wheelaudit {

enum class Answer : std::uint8_t { no, yes, unknown };

constexpr Answer answer_of(bool holds) { return holds ? Answer::yes : Answer::no; }

}  // namespace wheelaudit
