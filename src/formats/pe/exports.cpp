#include "wheelaudit/formats/pe/exports.hpp"

#include "wheelaudit/base/io/name_budget.hpp"
#include "wheelaudit/formats/pe/image.hpp"

namespace wheelaudit::formats {

PeExports::PeExports(PeImage& image) {
  constexpr std::string_view what = "table of exports";
  const PeImage::Range range = image.directory(PeImage::Directory::exports);
  if (range.address == 0) return;
  const Buffer header_bytes = image.read(range.address, 40, what);
  const ByteView header(header_bytes.bytes(), what);
  first_ordinal_ = header.u32(16);
  const std::uint64_t ordinal_count = header.u32(20);
  const std::uint64_t name_count = header.u32(24);
  const Buffer addresses = image.read(header.u32(28), 4 * ordinal_count, what);
  const Buffer names = image.read(header.u32(32), 4 * name_count, what);
  const Buffer indices = image.read(header.u32(36), 2 * name_count, what);

  NameBudget budget;
  for (std::uint64_t index = 0; index < name_count; ++index) {
    const std::string name = budget.take(image.c_string(ByteView(names.bytes(), what).u32(4 * index), what));
    names_.push_back({static_cast<std::uint32_t>(text_.size()), static_cast<std::uint32_t>(name.size()),
                      ByteView(indices.bytes(), what).u16(2 * index)});
    text_ += name;
  }
  for (std::uint64_t index = 0; index < ordinal_count; ++index) {
    const std::uint32_t address = ByteView(addresses.bytes(), what).u32(4 * index);
    addresses_.push_back(address);
    if (range.has(address)) forwarders_[index] = budget.take(image.c_string(address, what));
  }
  // Linkers sort them, but a hint may lead Windows to one that is out of place.
  const auto by_text = [&](const Name& name) { return text_of(name); };
  if (!std::ranges::is_sorted(names_, {}, by_text)) std::ranges::sort(names_, {}, by_text);
}

std::vector<PeExports::Name>::const_iterator PeExports::first_from(std::string_view name) const {
  return std::ranges::lower_bound(names_, name, {}, [&](const Name& each) { return text_of(each); });
}

// Past the table if there is none.
std::uint64_t PeExports::index_of(std::string_view symbol) const {
  if (const auto name = first_from(symbol); name != names_.end() && text_of(*name) == symbol)
    return name->index;
  const auto ordinal = symbol.starts_with('#') ? parse_number(symbol.substr(1)) : std::nullopt;
  return ordinal ? *ordinal - first_ordinal_ : UINT64_MAX;
}

std::uint32_t PeExports::address_of(std::string_view symbol) const {
  const std::uint64_t index = index_of(symbol);
  return index < addresses_.size() ? addresses_[index] : 0;
}

std::string_view PeExports::name_at(std::uint64_t address) const {
  for (const Name& name : names_)
    if (name.index < addresses_.size() && addresses_[name.index] == address) return text_of(name);
  return {};
}

std::optional<std::string_view> PeExports::find(std::string_view symbol) const {
  const std::uint64_t index = index_of(symbol);
  if (index >= addresses_.size() || addresses_[index] == 0) return std::nullopt;
  const auto forwarder = forwarders_.find(index);
  return forwarder == forwarders_.end() ? std::string_view() : forwarder->second;
}

Strings PeExports::names_starting_with(std::string_view prefix) const {
  Strings found;
  for (auto name = first_from(prefix); name != names_.end() && text_of(*name).starts_with(prefix); ++name)
    found.emplace_back(text_of(*name));
  return found;
}

}  // namespace wheelaudit::formats
