// JSON that users stored, and JSON that holds names from an input.
#pragma once

#include <nlohmann/json.hpp>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

using Json = nlohmann::ordered_json;
// For an object with many keys: a Json searches all of its own to add one.
using JsonByName = std::map<std::string, Json>;

// Throws Failure with `what` in front. Refuses nesting that could exhaust the stack.
nlohmann::json parse_json(std::string_view text, std::string_view what);

// What parse_json throws for a mistake in the syntax.
Failure invalid_json(std::string_view what, const nlohmann::json::exception& error);

// Why nlohmann refused something, without the id that it puts in front.
std::string_view reason_of(const nlohmann::json::exception& error);

// Invalid UTF-8 is written as `\xNN`, and control characters as JSON escapes.
std::string dump_json(Json value, int indent = -1);

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
// Empty for a field that is absent or null.
std::string optional_text(const nlohmann::json& object, const char* key);

}  // namespace wheelaudit::inline base
