#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::net {

// The defaults are pip's.
struct NetworkSettings {
  double timeout = 15;  // seconds without an answer
  unsigned retries = 5;
  std::string certificates;        // a file or a folder, in place of the system's
  std::string client_certificate;  // with its key
  std::string proxy;               // in place of the usual variables
  bool uses_proxy_variables = true;
  bool uses_netrc = true;
  Strings trusted_hosts;  // HOST or HOST:PORT, whose certificates are not checked
};

}  // namespace wheelaudit::net
