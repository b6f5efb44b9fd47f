// No keyword or operator has more than eight bytes, so each is compared as one number.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::python::grammar {

// Zero for a longer text.
constexpr std::uint64_t code_of(std::string_view text) {
  std::uint64_t code = 0;
  if (text.size() <= sizeof code)
    for (const char c : text) code = code << 8 | static_cast<unsigned char>(c);
  return code;
}

struct Word {
  consteval Word(const char* text) : code(code_of(text)) {}

  std::uint64_t code;
};

class WordSet {
 public:
  explicit consteval WordSet(std::string_view words) {
    for (size_t start = 0, end = 0; start < words.size(); start = end + 1) {
      end = std::min(words.find(' ', start), words.size());
      const std::uint64_t code = code_of(words.substr(start, end - start));
      slots_[slot_of(code)] = code;
    }
  }

  bool has(std::uint64_t code) const { return slots_[slot_of(code)] != 0; }

 private:
  // Where it is, or else a free one.
  constexpr std::uint8_t slot_of(std::uint64_t code) const {
    auto slot = static_cast<std::uint8_t>(code * 0x9E3779B97F4A7C15 >> 56);
    while (slots_[slot] != code && slots_[slot] != 0) ++slot;
    return slot;
  }

  std::array<std::uint64_t, 256> slots_{};
};

inline constexpr WordSet keywords(
    "False None True and as assert async await break class continue def del elif else except finally for "
    "from global if import in is lambda nonlocal not or pass raise return try while with yield");

}  // namespace wheelaudit::python::grammar
