#include "wheelaudit/bytes/byte_view.hpp"

#include <fmt/format.h>

#include "wheelaudit/model/errors.hpp"

namespace wheelaudit {

void require_range(std::uint64_t at, std::uint64_t size, std::uint64_t available, std::string_view what) {
  if (at > available || size > available - at)  // at + size could wrap
    throw Malformed(
        fmt::format("{}: {} bytes at offset {} lie past the end, at {}", what, size, at, available));
}

std::string_view ByteView::c_string(std::uint64_t at) const {
  const std::string_view rest = as_text(from(at).bytes_);
  const size_t end = rest.find('\0');
  if (end == std::string_view::npos)
    throw Malformed(fmt::format("{}: the string at {} has no end", what_, at));
  return rest.substr(0, end);
}

}  // namespace wheelaudit
