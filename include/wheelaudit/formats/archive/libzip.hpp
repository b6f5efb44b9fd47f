#pragma once

#include "wheelaudit/base/io/source.hpp"

struct zip;

namespace wheelaudit::formats {

using ZipHandle = std::unique_ptr<zip, void (*)(zip*)>;

// libzip is given a cheap generator of random numbers, in place of OpenSSL's. TLS must not use that one.
void use_openssl_generator();

// zip_open. Null on failure.
ZipHandle open_zip(const std::string& path, int flags);

// The members' names as libzip reads them, undecoded. Throws Malformed if it refuses the archive.
Strings list_with_libzip(Source& archive);

}  // namespace wheelaudit::formats
