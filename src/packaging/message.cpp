#include "wheelaudit/packaging/message.hpp"

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::packaging {

namespace {

bool starts_with_key(std::string_view line) {
  const std::string_view key = before(line, ":");
  return key.size() < line.size() && std::ranges::all_of(key, [](char c) { return c > ' ' && c <= '~'; });
}

}  // namespace

Message::Message(std::string_view text) : body(text) {
  while (!body.empty()) {
    const std::string_view line = before(body, "\r\n");
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (!fields.empty()) fields.back().second = {fields.back().second.begin(), line.end()};
    } else if (starts_with_key(line)) {
      fields.emplace_back(before(line, ":"), line.substr(line.find(':') + 1));
    } else if (!line.empty()) {
      ends_at_stray_line = true;
      break;
    }
    if (fields.size() > limits::metadata_fields)
      throw LimitExceeded(fmt::format("a metadata file has more than {} fields", limits::metadata_fields));
    body.remove_prefix(line.size());
    body.remove_prefix(body.starts_with("\r\n") ? 2 : std::min<size_t>(1, body.size()));
    if (line.empty()) break;
  }
  for (auto& [key, value] : fields)
    value.remove_prefix(std::min(value.find_first_not_of(" \t\r\n"), value.size()));
}

std::vector<std::string_view> Message::all(std::string_view key) const { return values_under(fields, key); }

std::optional<std::string_view> Message::first(std::string_view key) const {
  const std::vector<std::string_view> values = all(key);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

}  // namespace wheelaudit::packaging
