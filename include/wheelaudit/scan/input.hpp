// One thing to audit: a name, and a way to its bytes.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/tree.hpp"
#include "wheelaudit/net/remote_file.hpp"

namespace wheelaudit::scan {

// What a lock file, a requirement or an index says of a file's content.
struct ExpectedHash {
  bool operator==(const ExpectedHash&) const = default;

  Strings any_of;      // as ALGORITHM:HEX
  std::string source;  // "uv.lock"
};

struct ExpectedSize {
  bool operator==(const ExpectedSize&) const = default;

  std::uint64_t bytes;
  std::string source;
};

struct Input {
  bool is_local_file() const { return !source && !remote; }
  // Opens a wheel or an sdist. Throws Failure.
  std::unique_ptr<Source> open() const;
  // Takes on the hashes and the size that are stated for the other.
  void expect_as_much_as(const Input& other);

  std::string path;  // what reports call it; a wheel's ends in its file name
  InputKind kind = InputKind::wheel;
  std::string error;  // why it cannot be audited
  // Gives the bytes of a wheel that is not the file at `path`. Several threads will read them at once.
  std::function<std::unique_ptr<Source>()> source;
  std::shared_ptr<net::RemoteFile> remote;
  std::vector<ExpectedHash> hashes;  // each must hold
  std::vector<ExpectedSize> sizes;
};

}  // namespace wheelaudit::scan
