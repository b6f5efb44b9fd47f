#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

// The length of `$NAME` or `${NAME}` at the start of `text`, or 0.
size_t token_length(std::string_view text, std::string_view name, const LoaderTraits& traits) {
  if (text.starts_with(fmt::format("${{{}}}", name))) return name.size() + 3;
  if (!text.substr(1).starts_with(name)) return 0;
  const std::string_view rest = text.substr(name.size() + 1);
  const bool ends = rest.empty() || rest[0] == '/' || traits.libc == Libc::musl ||
                    (!traits.keeps_origin_before_dot && !is_alphanumeric(rest[0]) && rest[0] != '_');
  return ends ? name.size() + 1 : 0;
}

}  // namespace

std::optional<std::string> expand_tokens(std::string_view text, std::string_view origin,
                                         const LoaderTraits& traits) {
  std::string result;
  for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
    result += text.substr(0, dollar);
    text.remove_prefix(dollar);
    size_t length = token_length(text, "ORIGIN", traits);
    if (length > 0) {
      result += origin;
    } else if (traits.libc == Libc::musl) {
      return std::nullopt;
    } else if (length = token_length(text, "LIB", traits); length > 0) {
      if (traits.lib_token.empty()) return std::nullopt;
      result += traits.lib_token;
    } else if (length = token_length(text, "PLATFORM", traits); length > 0) {
      if (traits.platform_token.empty()) return std::nullopt;
      result += traits.platform_token;
    } else {
      result += '$';
      length = 1;
    }
    text.remove_prefix(length);
  }
  return result.append(text);
}

bool starts_at_origin(std::string_view entry) {
  return entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}");
}

std::string origin_entry(std::string_view from_file, std::string_view folder) {
  const std::string way = relative_path(folder, parent_of(from_file));
  return way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
}

}  // namespace wheelaudit::systems
