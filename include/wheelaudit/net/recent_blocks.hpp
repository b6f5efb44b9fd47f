#pragma once

#include <list>
#include <mutex>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::net {

// Remote files are fetched in blocks of this size.
constexpr std::uint64_t remote_block = std::uint64_t{256} * 1024;

// The blocks that were used last, of all the remote files of a run together. Threads may share it.
class RecentBlocks {
 public:
  static constexpr size_t most = 128;
  using Place = std::pair<std::uint64_t, std::uint64_t>;  // the file's number, and the block's
  using Block = std::shared_ptr<const std::string>;

  // Null if it is not held.
  Block find(Place place);
  void add(Place place, Block block);

 private:
  std::mutex mutex_;
  std::list<std::pair<Place, Block>> newest_first_;
  std::map<Place, std::list<std::pair<Place, Block>>::iterator> by_place_;
};

}  // namespace wheelaudit::net
