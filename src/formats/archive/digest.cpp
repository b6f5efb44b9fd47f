#include "wheelaudit/formats/archive/digest.hpp"

// The EVP interface takes 2 ms to start, a fifth of a small wheel's audit, so SHA-256 goes around it.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

namespace wheelaudit::formats {

namespace {

const char* openssl_name(std::string_view algorithm) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 11> names{
      {{"md5", "MD5"},
       {"sha1", "SHA1"},
       {"sha224", "SHA224"},
       {"sha256", "SHA256"},
       {"sha384", "SHA384"},
       {"sha512", "SHA512"},
       {"sha3_256", "SHA3-256"},
       {"sha3_384", "SHA3-384"},
       {"sha3_512", "SHA3-512"},
       {"blake2b", "BLAKE2b512"},
       {"blake2s", "BLAKE2s256"}}};
  for (const auto& [python, openssl] : names)
    if (algorithm == python) return openssl;
  return nullptr;
}

}  // namespace

struct Digest::State {
  SHA256_CTX sha256{};
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> other{nullptr, EVP_MD_CTX_free};
};

Digest::Digest(std::string_view algorithm) {
  if (openssl_name(algorithm) == nullptr) return;
  state_ = std::make_unique<State>();
  if (algorithm == "sha256") {
    SHA256_Init(&state_->sha256);
    return;
  }
  // A host's FIPS configuration would name a provider that this libcrypto lacks.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  state_->other.reset(EVP_MD_CTX_new());
  if (EVP_DigestInit_ex(state_->other.get(), EVP_get_digestbyname(openssl_name(algorithm)), nullptr) != 1)
    throw Failure("libcrypto cannot compute " + std::string(algorithm));
}

Digest::Digest(Digest&&) noexcept = default;
Digest& Digest::operator=(Digest&&) noexcept = default;
Digest::~Digest() = default;

bool Digest::is_known(std::string_view algorithm) { return openssl_name(algorithm) != nullptr; }

bool Digest::is_allowed(std::string_view algorithm) {
  return is_known(algorithm) && !contains(std::array{"md5", "sha1", "sha224"}, algorithm);
}

void Digest::update(Bytes bytes) {
  if (!state_) return;
  if (state_->other)
    EVP_DigestUpdate(state_->other.get(), bytes.data(), bytes.size());
  else
    SHA256_Update(&state_->sha256, bytes.data(), bytes.size());
}

std::string Digest::finish() {
  if (!state_) return "";
  std::array<std::uint8_t, EVP_MAX_MD_SIZE> digest{};
  unsigned size = SHA256_DIGEST_LENGTH;
  if (state_->other)
    EVP_DigestFinal_ex(state_->other.get(), digest.data(), &size);
  else
    SHA256_Final(digest.data(), &state_->sha256);
  return std::string(as_text({digest.data(), size}));
}

Digests::Digests(const Strings& algorithms) {
  for (const std::string& algorithm : algorithms) running_.try_emplace(algorithm, algorithm);
}

Digests::Values Digests::of(Source& source, const Strings& algorithms) {
  if (algorithms.empty()) return {};
  Digests digests(algorithms);
  for_each_piece(source, [&](Bytes piece) { digests.update(piece); });
  return digests.finish();
}

void Digests::update(Bytes bytes) {
  for (auto& [algorithm, digest] : running_) digest.update(bytes);
}

Digests::Values Digests::finish() {
  Values values;
  for (auto& [algorithm, digest] : running_) values[algorithm] = to_hex(digest.finish());
  return values;
}

std::string sha256(std::string_view content) {
  Digest digest("sha256");
  digest.update(as_bytes(content));
  return digest.finish();
}

std::string to_hex(std::string_view bytes) { return fmt::format("{:02x}", fmt::join(as_bytes(bytes), "")); }

std::string to_base64(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  EVP_EncodeBlock(reinterpret_cast<std::uint8_t*>(text.data()), as_bytes(bytes).data(),
                  static_cast<int>(bytes.size()));
  text.resize((bytes.size() * 4 + 2) / 3);
  for (char& c : text) c = c == '+' ? '-' : c == '/' ? '_' : c;
  return text;
}

}  // namespace wheelaudit::formats
