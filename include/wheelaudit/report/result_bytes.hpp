// The fields of result_json.hpp in CBOR, which unlike JSON keeps a name that is no UTF-8. The cache uses it.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

std::string result_to_bytes(const Result& result);
Result result_from_bytes(std::string_view bytes, const Strings& target_order);
std::string settings_to_bytes(const RunSettings& settings);

}  // namespace wheelaudit::report
