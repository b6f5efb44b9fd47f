// A file on a web server, read with range requests (RFC 9110, section 14).
//
// The server may replace it between two of them. Its size, ETag and Last-Modified must therefore stay the
// same, and since many servers give neither of the last two, so must each block that comes twice. The
// download that is audited and hashed covers every block, so nothing that is read apart from it can differ
// unseen.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/base/io/temporary.hpp"
#include "wheelaudit/net/client.hpp"

namespace wheelaudit::net {

// Nothing is asked of the server until it is needed. Threads may share it. Its functions throw Failure, and
// once one has, all do.
class RemoteFile : public std::enable_shared_from_this<RemoteFile> {
 public:
  RemoteFile(std::shared_ptr<Client> client, Url url);

  // Without ranges, this downloads it into a temporary file.
  std::unique_ptr<Source> open();
  // A text that changes if the content does. Empty if the server gives nothing to tell that by.
  std::string fingerprint();
  // It is worth a Download.
  bool is_large_and_ranged();
  // The server said where it ends, so a download that was cut short would have shown.
  bool has_marked_end();
  bool is_said_to_be_html() { return facts().reply.content_type == "text/html"; }
  // Its ETag and date have stayed the same. Where mirrors take turns they may not, and then only a hash can
  // tell.
  void require_steady() const;
  // It will not be read whole again, so a temporary file can go once its sources are closed.
  void release();

 private:
  friend class Download;
  class Ranges;

  struct Facts {
    HttpReply reply;  // to the first request
    std::optional<std::uint64_t> size;
    bool has_ranges = false;
    std::string digest;  // of the first block
  };

  const Facts& facts();
  Facts ask_first_block();
  std::shared_ptr<ScratchFile> spool();
  void copy(std::uint64_t offset, std::span<std::uint8_t> out);
  RecentBlocks::Block fetch_for(std::uint64_t first, std::uint64_t wanted_end);
  // Gives the blocks from `first` to `end` in order, each once. A new attempt goes on where the last one
  // broke.
  void fetch(std::uint64_t first, std::uint64_t end, const std::function<void(std::uint64_t, Bytes)>& take,
             const std::atomic<bool>* is_cancelled = nullptr);
  void keep(std::uint64_t block, Bytes bytes);
  void require_same(const HttpReply& reply, std::optional<std::uint64_t> size);
  void require_same(std::uint64_t block, Bytes bytes);
  Failure changed() const;
  Failure too_large() const;
  void guarded(const std::function<void()>& work);

  std::shared_ptr<Client> client_;
  Url url_;
  std::uint64_t number_;

  std::mutex opening_;
  std::optional<Facts> facts_;
  std::shared_ptr<ScratchFile> held_spool_;
  std::weak_ptr<ScratchFile> spool_;

  std::atomic<bool> is_steady_ = true;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::vector<std::optional<std::uint64_t>> checksums_;  // by block
  std::uint64_t end_of_last_fetch_ = 0;
  std::uint64_t blocks_of_last_fetch_ = 0;
};

}  // namespace wheelaudit::net
