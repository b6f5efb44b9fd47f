// The files of --cache. An entry is one file, named by its key, under `wheelaudit-1`:
//
//   wheelaudit cache 1
//   KEY
//   SHA-256 OF THE CONTENT
//   CONTENT
//
// It is written under another name and then renamed, which is atomic on NFS too, so processes need no lock. A
// file that is not exactly this is no entry.
#pragma once

#include <atomic>
#include <mutex>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::driver {

// Texts as one text, and back. No two lists give the same.
std::string packed(const Strings& parts);
Strings unpacked(std::string_view text);
// A SHA-256, in hex.
std::string key_from(const Strings& parts);

// Threads may share it.
class Store {
 public:
  // The one folder there that is written to.
  static std::string folder_in(const std::string& cache);

  using Warn = std::function<void(const std::string&)>;

  // Throws Failure if the folder is not there and cannot be made.
  Store(const std::string& folder, std::uint64_t size_limit, Warn warn);

  std::optional<Strings> find(const std::string& key) const;
  // A failure only warns, once: the audit is right without the cache.
  void keep(const std::string& key, const Strings& content);
  // If anything was added, removes the entries that were used longest ago until the limit holds.
  void trim();

 private:
  std::string path_of(const std::string& key) const;

  std::string folder_;
  std::uint64_t size_limit_;
  Warn warn_;
  std::once_flag warned_;
  std::atomic<std::uint64_t> added_ = 0;  // bytes, since the last trim
};

}  // namespace wheelaudit::driver
