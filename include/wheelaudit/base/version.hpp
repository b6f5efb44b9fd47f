#pragma once

#include <compare>
#include <initializer_list>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// A dotted number such as 2.17 or 3.4.26. Missing parts count as zero, and an empty one is below all.
class Version {
 public:
  constexpr Version() = default;
  constexpr Version(std::initializer_list<std::uint32_t> parts) {
    for (const std::uint32_t part : parts) parts_[size_++] = part;
  }
  // Empty unless all of `text` is numbers between dots.
  static Version parse(std::string_view text);

  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  std::uint32_t operator[](size_t index) const { return parts_[index]; }
  std::string text(char separator = '.') const;

  std::strong_ordering operator<=>(const Version& other) const {
    return empty() || other.empty() ? size_ <=> other.size_ : parts_ <=> other.parts_;
  }
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

 private:
  std::array<std::uint32_t, 5> parts_{};
  std::uint32_t size_ = 0;
};

// GLIBCXX_3.4.26 is family GLIBCXX and number 3.4.26. A name such as GLIBC_PRIVATE has no number.
struct SymbolVersion {
  explicit SymbolVersion(std::string_view name);

  std::string family;
  Version number;
};

}  // namespace wheelaudit::inline base
