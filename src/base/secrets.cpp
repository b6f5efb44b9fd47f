#include "wheelaudit/base/secrets.hpp"

#include <mutex>

namespace wheelaudit::inline base {

namespace {

constexpr std::string_view word_ends = " \t\r\n";
constexpr std::string_view closing_marks = ".:,;'\")";  // after an address, they belong to the sentence
constexpr std::string_view doubtful_login = "***@";

std::mutex masks_mutex;
// By secret. One comes before those that it starts with.
std::map<std::string, std::string, std::greater<>> known_masks;

// Where the first address goes on after its `://`. A path that was made normal has only one slash there.
size_t start_of_authority(std::string_view text) {
  for (size_t at = text.find(":/"); at != std::string_view::npos; at = text.find(":/", at + 1)) {
    if (text.substr(at).starts_with("://")) return at + 3;
    if (text.substr(0, at).ends_with("http") || text.substr(0, at).ends_with("https")) return at + 2;
  }
  return std::string_view::npos;
}

// A password should have its `/`, `?` and `#` escaped, and often has not. So in `me:12/x@host/simple`, the
// `@` ends a login, though the address could as well name port 12 of the host `me`. In `host/a.git@v1` it
// does not.
bool may_end_login(std::string_view host, std::string_view head, std::string_view tail) {
  if (head.ends_with(".git") || host.empty()) return false;
  const std::string_view name = before(host, ":");
  if (!mentions(name, ".") && name != "localhost" && !name.starts_with('[')) return true;
  const bool is_followed_by_host = mentions(tail, "/") || (mentions(tail, ".") && is_letter(tail.back()));
  return name != host && !head.ends_with('/') && !mentions(head, "?") && is_followed_by_host;
}

// Takes the login off an address that has lost its scheme, and gives what to show for it.
std::string_view take_login(std::string_view& text) {
  constexpr size_t longest_login = 4096;
  if (text.starts_with(doubtful_login)) return "";
  const std::string_view authority = before(text, "/?# \t\r\n");
  const std::string_view line = before(text.substr(0, authority.size() + longest_login), "\n");
  size_t end = authority.rfind('@') + 1;
  const std::string_view host = authority.substr(end);
  const std::string_view port = host.substr(std::min(host.find(':', host.rfind(']') + 1), host.size()));
  // What follows a colon and is no port is a password, which may even have blanks.
  const std::string_view number = port.substr(0, port.find_last_not_of(closing_marks) + 1);
  const bool has_password = number.size() > 1 && !parse_number(number.substr(1));
  const std::string_view word = has_password ? line : before(line, word_ends);
  bool is_doubtful = false;
  for (size_t at = word.find('@', end); at != std::string_view::npos; at = word.find('@', at + 1)) {
    const std::string_view head = word.substr(0, at);
    if (has_password ? head.ends_with(".git") : !may_end_login(host, head, word.substr(at + 1))) continue;
    end = at + 1;
    is_doubtful = !has_password;
  }
  if (has_password && end == 0) {  // the address was cut before its `@`
    text.remove_prefix(authority.size());
    return "***";
  }
  text.remove_prefix(end);
  return is_doubtful ? doubtful_login : "";
}

// The name of a wheel stays whole, since reports go by it.
std::string with_masks(std::string_view address) {
  const std::string_view name = mentions(base_name(address), ".whl") ? base_name(address) : "";
  std::string safe(address.substr(0, address.size() - name.size()));
  const std::scoped_lock lock(masks_mutex);
  for (const auto& [secret, mask] : known_masks)
    if (!mentions(mask, secret) || !mentions(safe, mask)) safe = replace_all(safe, secret, mask);
  return safe += name;
}

}  // namespace

void hide_in_addresses(const std::string& secret, const std::string& mask) {
  const std::scoped_lock lock(masks_mutex);
  known_masks[secret] = mask;
}

std::string redacted(std::string_view text) {
  std::string safe;
  for (size_t start = 0; (start = start_of_authority(text)) != std::string_view::npos;) {
    safe += text.substr(0, start);
    text.remove_prefix(start);
    safe += take_login(text);
    // Another address may follow with no blank between, as in a list.
    const std::string_view address = before(text.substr(0, text.find("://")), "? \t\r\n");
    safe += with_masks(address);
    text.remove_prefix(address.size());
    if (text.starts_with('?'))
      text.remove_prefix(before(text, word_ends).find_last_not_of(closing_marks) + 1);
  }
  return safe += text;
}

void redact(std::string& text) {
  if (start_of_authority(text) != std::string_view::npos) text = redacted(text);
}

}  // namespace wheelaudit::inline base
