// The answer to a question that the files may not settle.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

enum class Answer : std::uint8_t { no, yes, unknown };

constexpr Answer answer_of(bool holds) { return holds ? Answer::yes : Answer::no; }

}  // namespace wheelaudit::inline base
