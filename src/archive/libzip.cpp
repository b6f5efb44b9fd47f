#include "wheelaudit/archive/libzip.hpp"

#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/rand.h>
#include <zip.h>

#include <algorithm>
#include <mutex>
#include <random>

namespace wheelaudit {

namespace {

int fill_randomly(unsigned char* bytes, int count) {
  thread_local std::random_device device;
  std::generate_n(bytes, count, [] { return static_cast<unsigned char>(device()); });
  return 1;
}

}  // namespace

ZipHandle open_zip(const std::string& path, int flags, int* error) {
  // libzip seeds its hash table from OpenSSL, whose own generator takes 3 ms to start and reads the host's
  // configuration.
  static std::once_flag replaced;
  std::call_once(replaced, [] {
    static const RAND_METHOD method{.bytes = fill_randomly};
    RAND_set_rand_method(&method);
  });
  return {zip_open(path.c_str(), flags, error), zip_discard};
}

}  // namespace wheelaudit
