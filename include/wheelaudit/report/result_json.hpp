// The JSON form of results, which docs/result.schema.json describes. It loses nothing.
#pragma once

#include "wheelaudit/base/json.hpp"
#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit::report {

constexpr int result_schema = 1;

Json result_to_json(const Result& result);
// Everything but the results, the to-do lists and the summary.
Json run_to_json(const RunSettings& settings, const std::optional<Shard>& shard,
                 const std::vector<TargetReport>& targets = {});
Json to_do_to_json(const std::vector<ToDoList>& lists);
Json summary_to_json(const Summary& summary);

// These throw nlohmann's exceptions, or Malformed.
Result result_from_json(const nlohmann::json& json, const Strings& target_order);
RunSettings settings_from_json(const nlohmann::json& options);
std::vector<TargetReport> targets_from_json(const nlohmann::json& targets);
Leftovers leftovers_from_json(const nlohmann::json& summary);
std::optional<Shard> shard_from_json(const nlohmann::json& shard);

}  // namespace wheelaudit::report
