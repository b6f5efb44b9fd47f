#pragma once

#include <memory>
#include <string>

struct zip;

namespace wheelaudit {

using ZipHandle = std::unique_ptr<zip, void (*)(zip*)>;

// zip_open. Null on failure, with libzip's code in `error` unless that is null.
ZipHandle open_zip(const std::string& path, int flags, int* error = nullptr);

}  // namespace wheelaudit
