// A DLL has a table with an address for each ordinal, and two more that give names to some of those. An
// address inside the export directory is not code but a forwarder: the text `other.function`, or `other.#7`.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::formats {

class PeImage;

// A symbol that has only a number is `#7` here too.
class PeExports {
 public:
  PeExports() = default;
  // Throws Malformed or LimitExceeded.
  explicit PeExports(PeImage& image);

  // Where the symbol is forwarded to, which is empty for the DLL's own. Nothing if it is not exported.
  std::optional<std::string_view> find(std::string_view symbol) const;
  // These give 0 and nothing for what is not exported.
  std::uint32_t address_of(std::string_view symbol) const;
  std::string_view name_at(std::uint64_t address) const;
  Strings names_starting_with(std::string_view prefix) const;

 private:
  struct Name {
    std::uint32_t start, size;  // in `text_`
    std::uint32_t index;
  };

  std::string_view text_of(const Name& name) const {
    return std::string_view(text_).substr(name.start, name.size);
  }
  std::uint64_t index_of(std::string_view symbol) const;
  std::vector<Name>::const_iterator first_from(std::string_view name) const;

  std::uint32_t first_ordinal_ = 0;
  std::vector<std::uint32_t> addresses_;  // by index
  std::map<std::uint64_t, std::string> forwarders_;
  std::string text_;
  std::vector<Name> names_;  // sorted
};

}  // namespace wheelaudit::formats
