#include "wheelaudit/report/result_bytes.hpp"

#include "report/result_json.hpp"

namespace wheelaudit::report {

namespace {

std::string cbor_of(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

}  // namespace

std::string result_to_bytes(const Result& result) { return cbor_of(result_to_json(result)); }

Result result_from_bytes(std::string_view bytes, const Strings& target_order) {
  return result_from_json(nlohmann::json::from_cbor(bytes), target_order);
}

std::string settings_to_bytes(const RunSettings& settings) {
  return cbor_of(run_to_json(settings, std::nullopt));
}

}  // namespace wheelaudit::report
