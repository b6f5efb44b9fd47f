#include "wheelaudit/formats/macho/export_trie.hpp"

#include "wheelaudit/base/io/byte_cursor.hpp"
#include "wheelaudit/base/io/name_budget.hpp"

namespace wheelaudit::formats {

namespace {

class TrieNode {
 public:
  struct Edge {
    std::string_view text;
    std::uint64_t target;
  };

  TrieNode(const Buffer& trie, std::uint64_t offset) : cursor_({trie.bytes(), "export trie"}, offset) {
    data_ = cursor_.take(cursor_.number());
    edges_left_ = cursor_.byte();
  }

  bool ends_a_name() const { return data_.size() > 0; }
  const ByteView& data() const { return data_; }
  std::uint64_t position() const { return cursor_.position(); }

  std::optional<Edge> next_edge() {
    if (edges_left_ == 0) return std::nullopt;
    --edges_left_;
    return Edge{cursor_.c_string(), cursor_.number()};
  }

 private:
  ByteCursor cursor_;
  ByteView data_;
  unsigned edges_left_;
};

}  // namespace

ExportTrie::ExportTrie(Buffer bytes) : bytes_(std::move(bytes)) {
  if (bytes_.bytes().empty()) return;
  // The nodes of a tree do not overlap, so together they are no larger than it.
  std::uint64_t seen = 0;
  for (std::vector<std::uint64_t> pending{0}; !pending.empty();) {
    const std::uint64_t offset = pending.back();
    pending.pop_back();
    TrieNode node(bytes_, offset);
    while (const auto edge = node.next_edge()) pending.push_back(edge->target);
    seen += node.position() - offset;
    if (seen > bytes_.bytes().size()) throw Malformed("its export trie has a loop");
  }
}

std::optional<ByteView> ExportTrie::data_of(std::string_view name) const {
  if (bytes_.bytes().empty()) return std::nullopt;
  TrieNode node(bytes_, 0);
  // Apple's linker may end a name with an edge that has no text.
  while (!name.empty() || !node.ends_a_name()) {
    const auto edge = node.next_edge();
    if (!edge) return std::nullopt;
    if (!name.starts_with(edge->text)) continue;
    name.remove_prefix(edge->text.size());
    node = TrieNode(bytes_, edge->target);
  }
  return node.data();
}

// The data is a number for the flags, and one for the offset.
std::uint64_t ExportTrie::offset_of(std::string_view name) const {
  constexpr std::uint64_t weak_definition = 4;
  const std::optional<ByteView> data = data_of(name);
  if (!data) return 0;
  ByteCursor cursor(*data);
  return (cursor.number() & ~weak_definition) == 0 ? cursor.number() : 0;
}

Strings ExportTrie::starting_with(std::string_view prefix) const {
  Strings names;
  NameBudget budget;
  std::vector<std::pair<std::string, std::uint64_t>> pending;
  if (!bytes_.bytes().empty()) pending.emplace_back("", 0);
  while (!pending.empty()) {
    const auto [name, offset] = std::move(pending.back());
    pending.pop_back();
    TrieNode node(bytes_, offset);
    if (node.ends_a_name() && name.starts_with(prefix)) names.push_back(name);
    while (const auto edge = node.next_edge())
      if (std::string longer = budget.take(name + std::string(edge->text));
          longer.starts_with(prefix) || prefix.starts_with(longer))
        pending.emplace_back(std::move(longer), edge->target);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace wheelaudit::formats
