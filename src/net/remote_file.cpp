#include "wheelaudit/net/remote_file.hpp"

#include <isa-l/crc64.h>

#include "wheelaudit/formats/archive/digest.hpp"

namespace wheelaudit::net {

namespace {

// `bytes 0-1023/4096`.
struct ContentRange {
  explicit ContentRange(std::string_view text) {
    const Strings parts = split_any(text, " -/");
    if (parts.size() != 4 || parts[0] != "bytes") return;
    first = parse_number(parts[1]);
    size = parse_number(parts[3]);
  }

  std::optional<std::uint64_t> first;
  std::optional<std::uint64_t> size;
};

std::string range_header(std::uint64_t first, std::uint64_t end) {
  return fmt::format("Range: bytes={}-{}", first, end - 1);
}

class SharedSource final : public Source {
 public:
  explicit SharedSource(std::shared_ptr<Source> source) : source_(std::move(source)) {}
  std::uint64_t size() const override { return source_->size(); }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override { source_->copy(offset, out); }

 private:
  std::shared_ptr<Source> source_;
};

}  // namespace

class RemoteFile::Ranges final : public Source {
 public:
  Ranges(std::shared_ptr<RemoteFile> file, std::uint64_t size) : file_(std::move(file)), size_(size) {}
  std::uint64_t size() const override { return size_; }
  void copy(std::uint64_t offset, std::span<std::uint8_t> out) override { file_->copy(offset, out); }

 private:
  std::shared_ptr<RemoteFile> file_;
  std::uint64_t size_;
};

RemoteFile::RemoteFile(std::shared_ptr<Client> client, Url url)
    : client_(std::move(client)), url_(std::move(url)) {
  static std::atomic<std::uint64_t> files = 0;
  number_ = files++;
}

Failure RemoteFile::changed() const {
  return Failure{url_.shown + ": the file changed on the server while it was being read; try again"};
}

Failure RemoteFile::too_large() const {
  return Failure{fmt::format("{}: larger than the limit of {}", url_.shown, human_size(limits::download))};
}

void RemoteFile::guarded(const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  lock.unlock();
  try {
    work();
  } catch (const Failure&) {
    lock.lock();
    if (!failure_) failure_ = std::current_exception();
    std::rethrow_exception(failure_);
  }
}

// A request for the end would save one, but some servers refuse a range that is counted from there.
RemoteFile::Facts RemoteFile::ask_first_block() {
  Facts found;
  std::string block;
  bool asks_range = true;
  const auto start = [&] {
    block.clear();
    return asks_range ? Strings{range_header(0, remote_block)} : Strings();
  };
  const auto take_head = [&](const HttpReply& reply) {
    const ContentRange range(reply.content_range);
    found = {reply, reply.status == 206 ? range.size : reply.length,
             reply.status == 206 && range.first == 0 && range.size};
    if (found.size > limits::download) throw too_large();
  };
  const auto take_body = [&](Bytes bytes) { return (block += as_text(bytes)).size() <= remote_block; };
  try {
    client_->get(url_, {start, take_head, take_body});
    // A server may send less than was asked for.
    asks_range = found.reply.status == 200 ||
                 (found.has_ranges && block.size() >= std::min(found.size.value_or(0), remote_block));
  } catch (const HttpFailure& refusal) {
    if (refusal.status != 416 && refusal.status != 501) throw;  // an empty file has no range
    asks_range = false;
  }
  if (!asks_range) client_->get(url_, {start, take_head, take_body});
  if (!found.size && block.size() <= remote_block) found.size = block.size();
  block.resize(std::min<size_t>(block.size(), remote_block));
  found.digest = formats::to_hex(formats::sha256(block));
  if (block.size() != std::min(found.size.value_or(remote_block), remote_block))
    throw Failure(url_.shown + ": the server sends another range than was asked for");
  require_same(0, as_bytes(block));
  keep(0, as_bytes(block));
  return found;
}

const RemoteFile::Facts& RemoteFile::facts() {
  const std::scoped_lock lock(opening_);
  if (!facts_) guarded([&] { facts_ = ask_first_block(); });
  return *facts_;
}

std::string RemoteFile::fingerprint() {
  const Facts& known = facts();
  if (known.size && *known.size <= remote_block) return known.digest;
  const HttpReply& reply = known.reply;
  if (!reply.etag.starts_with('"') && !reply.is_date_strong) return "";
  return join(
      {url_.shown, std::to_string(known.size.value_or(0)), reply.etag, reply.last_modified, known.digest},
      "\n");
}

bool RemoteFile::is_large_and_ranged() { return facts().has_ranges && facts().size > remote_block; }

bool RemoteFile::has_marked_end() { return facts().has_ranges || facts().reply.has_marked_end; }

void RemoteFile::require_same(const HttpReply& reply, std::optional<std::uint64_t> size) {
  const auto differ = [](std::string_view a, std::string_view b) {
    return !a.empty() && !b.empty() && a != b;
  };
  const Facts& known = *facts_;
  if (size && known.size && size != known.size) throw changed();
  if (differ(reply.etag, known.reply.etag) || differ(reply.last_modified, known.reply.last_modified))
    is_steady_ = false;
}

void RemoteFile::require_steady() const {
  if (!is_steady_)
    throw Failure(
        fmt::format("{}, or state its hash if the server's ETag or date never stays", changed().what()));
}

void RemoteFile::require_same(std::uint64_t block, Bytes bytes) {
  const std::uint64_t checksum = crc64_ecma_refl(0, bytes.data(), bytes.size());
  const std::scoped_lock lock(mutex_);
  if (checksums_.size() <= block) checksums_.resize(block + 1);
  if (std::exchange(checksums_[block], checksum).value_or(checksum) != checksum) throw changed();
}

void RemoteFile::keep(std::uint64_t block, Bytes bytes) {
  client_->recent_blocks.add({number_, block}, std::make_shared<std::string>(as_text(bytes)));
}

void RemoteFile::fetch(std::uint64_t first, std::uint64_t end,
                       const std::function<void(std::uint64_t, Bytes)>& take,
                       const std::atomic<bool>* is_cancelled) {
  const std::uint64_t size = facts().size.value_or(0);
  const std::uint64_t last_byte = std::min(size, end * remote_block);
  std::uint64_t next = first;
  std::uint64_t to_skip = 0;
  std::string partial;
  const auto start = [&] {
    partial.clear();
    return next == 0 && last_byte == size
               ? Strings()
               : Strings{range_header(std::min(next, end - 1) * remote_block, last_byte)};
  };
  const auto take_head = [&](const HttpReply& reply) {
    const ContentRange range(reply.content_range);
    require_same(reply, reply.status == 206 ? range.size : reply.length);
    const std::uint64_t from = reply.status == 206 ? range.first.value_or(UINT64_MAX) : 0;
    if (from > next * remote_block)
      throw Failure(url_.shown + ": the server sends another range than was asked for");
    to_skip = next * remote_block - from;
  };
  const auto take_body = [&](Bytes bytes) {
    const std::uint64_t skipped = std::min<std::uint64_t>(to_skip, bytes.size());
    to_skip -= skipped;
    for (bytes = bytes.subspan(skipped); !bytes.empty() && next < end;) {
      const std::uint64_t whole = std::min(remote_block, size - next * remote_block);
      const size_t count = std::min<std::uint64_t>(bytes.size(), whole - partial.size());
      partial += as_text(bytes.first(count));
      bytes = bytes.subspan(count);
      if (partial.size() < whole) break;
      require_same(next, as_bytes(partial));
      take(next++, as_bytes(partial));
      partial.clear();
    }
    return bytes.empty();
  };
  guarded([&] {
    // A server may send less than was asked for, and is then asked for the rest.
    while (next < end && (is_cancelled == nullptr || !*is_cancelled)) {
      const std::uint64_t before = next;
      const HttpReply reply = client_->get(url_, {start, take_head, take_body, false, is_cancelled});
      if (next < end && (next == before || reply.status != 206))
        throw Failure(fmt::format("{}: the download was cut short after {} of {}", url_.shown,
                                  human_size(next * remote_block + partial.size()), human_size(size)));
    }
  });
}

// Reading on from the last request makes the next one longer.
RecentBlocks::Block RemoteFile::fetch_for(std::uint64_t first, std::uint64_t wanted_end) {
  constexpr std::uint64_t most_ahead = 8;
  const std::uint64_t blocks = (facts().size.value_or(0) + remote_block - 1) / remote_block;
  std::unique_lock lock(mutex_);
  const std::uint64_t ahead =
      first == end_of_last_fetch_ ? std::min(2 * blocks_of_last_fetch_, most_ahead) : 0;
  const std::uint64_t limit =
      std::min({std::max(wanted_end, first + ahead), first + RecentBlocks::most / 4, blocks});
  std::uint64_t end = first + 1;
  while (end < limit && !client_->recent_blocks.find({number_, end})) ++end;
  end_of_last_fetch_ = end;
  blocks_of_last_fetch_ = end - first;
  lock.unlock();
  RecentBlocks::Block wanted;
  fetch(first, end, [&](std::uint64_t block, Bytes bytes) {
    const auto held = std::make_shared<std::string>(as_text(bytes));
    client_->recent_blocks.add({number_, block}, held);
    if (block == first) wanted = held;
  });
  return wanted;
}

void RemoteFile::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  const std::uint64_t end = (offset + out.size() + remote_block - 1) / remote_block;
  while (!out.empty()) {
    RecentBlocks::Block block = client_->recent_blocks.find({number_, offset / remote_block});
    if (!block) block = fetch_for(offset / remote_block, end);
    const Bytes part = as_bytes(std::string_view(*block).substr(offset % remote_block, out.size()));
    std::ranges::copy(part, out.begin());
    offset += part.size();
    out = out.subspan(part.size());
  }
}

std::shared_ptr<ScratchFile> RemoteFile::spool() {
  const std::scoped_lock lock(opening_);
  std::shared_ptr<ScratchFile> file = spool_.lock();
  if (file) return file;
  const auto start = [&] {
    file = std::make_shared<ScratchFile>();
    return Strings();
  };
  const auto take_body = [&](Bytes bytes) {
    if (file->size() + bytes.size() > limits::download) throw too_large();
    file->append(bytes);
    return true;
  };
  guarded([&] {
    client_->get(url_,
                 {start, [&](const HttpReply& reply) { require_same(reply, reply.length); }, take_body});
    require_same(0, file->read(0, std::min(file->size(), remote_block), "first block").bytes());
  });
  spool_ = held_spool_ = file;
  return file;
}

std::unique_ptr<Source> RemoteFile::open() {
  const Facts& known = facts();
  guarded([] {});
  if (known.size && (known.has_ranges || *known.size <= remote_block))
    return std::make_unique<Ranges>(shared_from_this(), *known.size);
  return std::make_unique<SharedSource>(spool());
}

void RemoteFile::release() {
  const std::scoped_lock lock(opening_);
  held_spool_.reset();
}

}  // namespace wheelaudit::net
