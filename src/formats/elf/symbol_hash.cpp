#include "formats/elf/symbol_hash.hpp"

#include <elf.h>

namespace wheelaudit::formats {

namespace {

constexpr std::string_view hash_table = "symbol hash table";

constexpr std::uint32_t ends_chain = 1;

std::uint32_t system_v_hash(std::string_view name) {
  std::uint32_t hash = 0;
  for (const std::uint8_t byte : as_bytes(name)) {
    hash = (hash << 4) + byte;
    // The top four bits are folded back in, and then cleared.
    hash = (hash ^ ((hash & 0xF0000000) >> 24)) & 0x0FFFFFFF;
  }
  return hash;
}

}  // namespace

SymbolHash::SymbolHash(ElfImage& image, const DynamicSection& dynamic) {
  if (const auto gnu = dynamic.find(DT_GNU_HASH))
    read_gnu(image, *gnu);
  else if (const auto system_v = dynamic.find(DT_HASH))
    read_system_v(image, *system_v);
  buckets_ = image.view(bucket_bytes_, hash_table);
  chains_ = image.view(chain_bytes_, hash_table);
  if (symbol_count_ > limits::elf_hash_chain) require_short_chains();
}

// Each lookup walks a chain. A linker's are a few symbols long, and no symbol is in two.
void SymbolHash::require_short_chains() const {
  std::uint64_t in_all = 0;
  for (std::uint64_t bucket = 0; bucket < buckets_.size() / entry_size_; ++bucket) {
    std::uint64_t length = 0;
    for (std::uint64_t index = entry(buckets_, bucket); index != 0 && index < symbol_count_;
         ++length, ++in_all) {
      if (length == limits::elf_hash_chain || in_all > 2 * symbol_count_)
        throw LimitExceeded(
            fmt::format("the chains of its symbol hash table overlap, or have more than {} symbols",
                        limits::elf_hash_chain));
      index = kind_ == Kind::system_v                              ? entry(chains_, index)
              : (entry(chains_, index - first_) & ends_chain) != 0 ? 0
                                                                   : index + 1;
    }
  }
}

void SymbolHash::read_gnu(ElfImage& image, std::uint64_t address) {
  kind_ = Kind::gnu;
  const Buffer head_bytes = image.read_at(address, 16, hash_table);
  const ByteView head = image.view(head_bytes, hash_table);
  const std::uint64_t buckets_at = address + 16 + std::uint64_t{head.u32(8)} * image.word_size();
  bucket_bytes_ = image.read_at(buckets_at, std::uint64_t{head.u32(0)} * 4, hash_table);
  const ByteView buckets = image.view(bucket_bytes_, hash_table);
  symbol_count_ = first_ = head.u32(4);

  std::uint64_t last = 0;
  for (size_t at = 0; at < buckets.size(); at += 4) {
    if (buckets.u32(at) != 0 && buckets.u32(at) < first_) throw Malformed("its symbol hash table is damaged");
    last = std::max<std::uint64_t>(last, buckets.u32(at));
  }
  if (last == 0) return;
  // The table does not state its length, so the last chain is followed to its end.
  const std::uint64_t chains_at = buckets_at + buckets.size();
  for (std::uint64_t slack = 4096;; slack *= 16) {
    const std::uint64_t wanted = (last - first_) * 4 + slack;
    chain_bytes_ = image.read_at(chains_at, std::min(wanted, image.available_at(chains_at)), hash_table);
    const ByteView chains = image.view(chain_bytes_, hash_table);
    for (std::uint64_t at = (last - first_) * 4; at + 4 <= chains.size(); at += 4) {
      symbol_count_ = first_ + at / 4 + 1;
      if ((chains.u32(at) & ends_chain) != 0) return;
    }
    if (chains.size() < wanted) throw Malformed("its symbol hash table has no end");
  }
}

void SymbolHash::read_system_v(ElfImage& image, std::uint64_t address) {
  kind_ = Kind::system_v;
  if (image.header().machine == EM_S390 && image.header().is_64_bit) entry_size_ = 8;
  const Buffer head_bytes = image.read_at(address, 2 * entry_size_, hash_table);
  const ByteView head = image.view(head_bytes, hash_table);
  symbol_count_ = entry(head, 1);
  if (std::max(entry(head, 0), symbol_count_) > image.source().size())
    throw Malformed("its symbol hash table is damaged");
  bucket_bytes_ = image.read_at(address + head.size(), entry(head, 0) * entry_size_, hash_table);
  chain_bytes_ = image.read_at(address + head.size() + bucket_bytes_.bytes().size(),
                               symbol_count_ * entry_size_, hash_table);
}

bool SymbolHash::any_candidate(const SymbolRequest& request,
                               const std::function<bool(std::uint64_t)>& visit) const {
  const std::uint64_t bucket_count = buckets_.size() / entry_size_;
  if (bucket_count == 0) return false;
  if (kind_ == Kind::gnu) {
    for (std::uint64_t index = entry(buckets_, request.gnu_hash % bucket_count);
         index != 0 && index < symbol_count_; ++index) {
      const std::uint64_t hash = entry(chains_, index - first_);
      if ((hash | ends_chain) == (request.gnu_hash | ends_chain) && visit(index)) return true;
      if ((hash & ends_chain) != 0) break;
    }
    return false;
  }
  std::uint64_t index = entry(buckets_, system_v_hash(request.name) % bucket_count);
  // Counting the steps ends a chain that loops.
  for (std::uint64_t steps = 0; index != 0 && index < symbol_count_ && steps < symbol_count_; ++steps) {
    if (visit(index)) return true;
    index = entry(chains_, index);
  }
  return false;
}

}  // namespace wheelaudit::formats
