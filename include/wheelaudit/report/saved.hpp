#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::report {

// The results of an earlier run.
struct SavedRun {
  std::string file;
  RunSettings settings;
  std::optional<Shard> shard;
  std::vector<Result> results;
  std::vector<TargetReport> targets;
  Leftovers leftovers;
};

// Reads `json` or `jsonl`. Throws Failure if it is malformed, cut short or from a newer schema.
SavedRun parse_saved_run(std::string_view text, const std::string& file);

// Shards give exactly what one run would have. Other runs follow one another. Throws Failure if a shard
// is missing, doubled or from another run.
SavedRun merge_runs(std::vector<SavedRun> runs);

}  // namespace wheelaudit::report
