#pragma once

#include "wheelaudit/base/io/source.hpp"

namespace wheelaudit::formats {

// A running hash in one of the algorithms that a RECORD may name, or in MD5, SHA-1 or SHA-224.
class Digest {
 public:
  // With any other algorithm, it does nothing and gives an empty digest.
  explicit Digest(std::string_view algorithm);
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  static bool is_known(std::string_view algorithm);
  // In a RECORD.
  static bool is_allowed(std::string_view algorithm);
  void update(Bytes bytes);
  // The raw bytes.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Several hashes of the same bytes.
class Digests {
 public:
  using Values = std::map<std::string, std::string>;  // in hex, by algorithm

  explicit Digests(const Strings& algorithms);
  static Values of(Source& source, const Strings& algorithms);

  void update(Bytes bytes);
  Values finish();

 private:
  std::map<std::string, Digest> running_;
};

std::string sha256(std::string_view content);
std::string to_hex(std::string_view bytes);
// URL-safe and without padding, as in RECORD.
std::string to_base64(std::string_view bytes);

}  // namespace wheelaudit::formats
