#include "net/curl.hpp"

#include <openssl/crypto.h>
#if __has_include(<nss.h>)
#include <nss.h>
#endif

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/formats/archive/libzip.hpp"

namespace wheelaudit::net {

const Curl& Curl::loaded() {
  static const Curl curl = [] {
    // A host's configuration may name a provider that this libcrypto lacks.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
    formats::use_openssl_generator();
#ifdef __GLIBC__
    // A machine with musl need not have the file, and an old glibc then never looks in /etc/hosts.
    if (is_absent("/etc/nsswitch.conf")) __nss_configure_lookup("hosts", "files dns");
#endif
    Curl opened;
    if (opened.curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw Failure("libcurl cannot start");
    return opened;
  }();
  return curl;
}

}  // namespace wheelaudit::net
