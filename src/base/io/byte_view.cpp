#include "wheelaudit/base/io/byte_view.hpp"

namespace wheelaudit::inline base {

void require_range(std::uint64_t at, std::uint64_t size, std::uint64_t available, std::string_view what) {
  if (!lies_within(at, size, available))
    throw Malformed(
        fmt::format("{}: {} bytes at offset {} lie past the end, at {}", what, size, at, available));
}

void require_uncut(std::uint64_t at, std::uint64_t size, std::uint64_t file_size, std::string_view part) {
  if (!lies_within(at, size, file_size))
    throw Malformed(
        fmt::format("it is cut short: it has {} bytes, but {} ends at {}", file_size, part, at + size));
}

void require_small_table(std::uint64_t size, std::string_view what) {
  if (size > limits::link_table)
    throw LimitExceeded(fmt::format("it has more than {} in its {}", human_size(limits::link_table), what));
}

std::string_view ByteView::c_string(std::uint64_t at) const {
  const std::string_view rest = as_text(from(at).bytes_);
  const size_t end = rest.find('\0');
  if (end == std::string_view::npos)
    throw Malformed(fmt::format("{}: the string at {} has no end", what_, at));
  return rest.substr(0, end);
}

}  // namespace wheelaudit::inline base
