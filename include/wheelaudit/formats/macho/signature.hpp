// On arm64, macOS maps no page of code that differs from the file's signature. The signature is a big-endian
// index of blobs at the end of a slice. Among them are code directories, each with a hash of every page
// before the signature (osfmk/kern/cs_blobs.h in Apple's XNU). Checking those takes no key.
#pragma once

#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/formats/macho/facts.hpp"
#include "wheelaudit/formats/macho/slice_stream.hpp"

namespace wheelaudit::formats {

// Hashes the first `limit` bytes that it is fed, page by page.
class PageHasher {
 public:
  struct Scheme {
    bool operator==(const Scheme&) const = default;

    std::string_view algorithm;
    std::uint64_t page_size;
    std::uint64_t limit;
  };

  explicit PageHasher(const Scheme& scheme) : scheme_(scheme), page_(scheme.algorithm) {}

  void feed(Bytes bytes);
  const Scheme& scheme() const { return scheme_; }
  const Strings& hashes() const { return hashes_; }

 private:
  Scheme scheme_;
  Digest page_;
  std::uint64_t position_ = 0;
  Strings hashes_;
};

// Hashes the arm64 slice of a large file as it goes by, so that it need not be inflated twice. How it was
// signed is told only at its end, so this guesses, and a wrong guess costs only time.
class EarlyPageHashes {
 public:
  explicit EarlyPageHashes(std::uint64_t file_size) : file_size_(file_size) {}

  void feed(Bytes chunk);
  // Null unless those are the ones that it made.
  const PageHasher* of(const FileRange& slice, const PageHasher::Scheme& scheme) const;

 private:
  std::uint64_t file_size_;
  bool has_started_ = false;
  std::optional<SliceStream> slice_;
  std::optional<PageHasher> hasher_;
};

// `blob` is the signature, which lies at `signed_size` in the slice.
CodeSignature check_signature(Source& file, const FileRange& slice, Bytes blob, std::uint64_t signed_size,
                              const EarlyPageHashes& early);

}  // namespace wheelaudit::formats
