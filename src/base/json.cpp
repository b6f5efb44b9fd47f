#include "wheelaudit/base/json.hpp"

#include "wheelaudit/base/unicode.hpp"

namespace wheelaudit::inline base {

namespace {

bool nests_too_deeply(std::string_view text) {
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size() && depth <= limits::nesting_depth; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      quoted = !quoted;
    else if (!quoted && (text[i] == '[' || text[i] == '{'))
      ++depth;
    else if (!quoted && (text[i] == ']' || text[i] == '}'))
      --depth;
  }
  return depth > limits::nesting_depth;
}

void repair_strings(Json& value) {
  if (auto* text = value.get_ptr<std::string*>(); text != nullptr && !is_utf8(*text))
    *text = valid_utf8(*text);
  if (value.is_structured())
    for (Json& child : value) repair_strings(child);
}

}  // namespace

std::string_view reason_of(const nlohmann::json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

Failure invalid_json(std::string_view what, const nlohmann::json::exception& error) {
  return Failure{fmt::format("{}: not valid JSON, or cut short: {}", what, before(reason_of(error), ";"))};
}

nlohmann::json parse_json(std::string_view text, std::string_view what) {
  if (nests_too_deeply(text))
    throw Failure(fmt::format("{}: nested more than {} levels deep", what, limits::nesting_depth));
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    throw invalid_json(what, error);
  }
}

std::string dump_json(Json value, int indent) {
  repair_strings(value);
  // CI runners obey `##[command]` anywhere in a log.
  return replace_all(value.dump(indent, ' ', true, Json::error_handler_t::replace), "##[", "#\\u0023[");
}

std::string optional_text(const nlohmann::json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? "" : found->get<std::string>();
}

}  // namespace wheelaudit::inline base
