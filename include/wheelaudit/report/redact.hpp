#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

// Takes the secrets of addresses out of every text that a report or the cache can show. See
// base/secrets.hpp.
void redact(Result& result);

}  // namespace wheelaudit::report
