#pragma once

#include <memory>
#include <string>

#include "wheelaudit/bytes/byte_view.hpp"

namespace wheelaudit {

// A running hash in one of the algorithms that a RECORD may name, or in SHA-1.
class Digest {
 public:
  // With any other algorithm, it does nothing and gives an empty digest.
  explicit Digest(std::string_view algorithm);
  Digest(Digest&&) noexcept;
  Digest& operator=(Digest&&) noexcept;
  ~Digest();

  // In a RECORD.
  static bool is_allowed(std::string_view algorithm);
  void update(Bytes bytes);
  // The raw bytes.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string sha256(std::string_view content);
std::string to_hex(std::string_view bytes);
// URL-safe and without padding, as in RECORD.
std::string to_base64(std::string_view bytes);

}  // namespace wheelaudit
