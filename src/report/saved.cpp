#include "wheelaudit/report/saved.hpp"

#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/report/result_json.hpp"

namespace wheelaudit::report {

namespace {

// The last line of a jsonl file is an object with the run's own keys.
bool is_one_document(std::string_view text) {
  const std::string_view first = trim(before(text, "\n"));
  return first.size() == text.size() || !first.ends_with('}');
}

void read_run(const nlohmann::json& head, SavedRun& run) {
  if (!head.is_object() || !head.contains("schema") || !head.contains("summary"))
    throw Failure(run.file +
                  ": it is cut short, or is not the JSON that `wheelaudit check` writes: it has no summary");
  if (head["schema"] != result_schema)
    throw Failure(fmt::format("{}: it has schema {}, and this wheelaudit reads schema {}", run.file,
                              head["schema"].dump(), result_schema));
  run.settings = settings_from_json(head.at("options"));
  run.shard = shard_from_json(head.at("shard"));
  if (head.contains("targets")) run.targets = targets_from_json(head["targets"]);
  run.leftovers = leftovers_from_json(head["summary"]);
}

void check_shards(const std::vector<SavedRun>& runs) {
  const SavedRun& first = runs.front();
  const Shard whole = first.shard.value_or(Shard());
  std::map<std::uint64_t, const SavedRun*> by_index;
  for (const SavedRun& run : runs) {
    if (!run.shard || run.shard->digest != whole.digest || run.shard->count != whole.count ||
        run.shard->inputs != whole.inputs || run.shard->index >= whole.count)
      throw Failure(fmt::format("{} and {} are not shards of one run", first.file, run.file));
    if (run.settings != first.settings)
      throw Failure(fmt::format("{} and {} were made with different options", first.file, run.file));
    if (const auto [other, added] = by_index.emplace(run.shard->index, &run); !added)
      throw Failure(fmt::format("shard {}/{} is given twice: {} and {}", run.shard->index, whole.count,
                                other->second->file, run.file));
    std::uint64_t expected = run.shard->index;
    for (const Result& result : run.results)
      if (result.index != std::exchange(expected, expected + whole.count) || result.index >= whole.inputs)
        throw Failure(run.file + ": its results are not those of its shard");
    if (expected < whole.inputs) throw Failure(run.file + ": the shard is cut short");
  }
  Strings missing;
  for (std::uint64_t index = 0; index < whole.count && missing.size() < 10; ++index)
    if (!by_index.contains(index)) missing.push_back(fmt::format("{}/{}", index, whole.count));
  if (const std::uint64_t more = whole.count - by_index.size() - missing.size(); more > 0)
    missing.push_back(fmt::format("{} more", more));
  if (!missing.empty()) throw Failure(fmt::format("missing: shard {}", listed(missing, missing.size())));
}

// An entry has matched nothing only if no part of the run has seen it match.
void keep_common(Strings& kept, Strings others) {
  std::ranges::sort(others);
  std::erase_if(kept, [&](const std::string& each) { return !std::ranges::binary_search(others, each); });
}

}  // namespace

SavedRun parse_saved_run(std::string_view text, const std::string& file) {
  const std::string decoded = decode_text_file(text);
  text = trim(decoded);
  if (text.empty()) throw Failure(file + ": it is empty");
  SavedRun run{file};
  try {
    const size_t last_line = is_one_document(text) ? 0 : text.rfind('\n') + 1;
    const nlohmann::json head = parse_json(text.substr(last_line), file);
    read_run(head, run);
    for (const std::string_view line : split(text.substr(0, last_line), '\n'))
      if (!trim(line).empty())
        run.results.push_back(result_from_json(parse_json(line, file), run.settings.targets));
    if (head.contains("results"))
      for (const nlohmann::json& result : head["results"])
        run.results.push_back(result_from_json(result, run.settings.targets));
    if (head["summary"].at("inputs") != run.results.size())
      throw Failure(
          fmt::format("{}: it is cut short or joined to another: it has {}, and its summary counts {}", file,
                      counted(run.results.size(), "result"), head["summary"]["inputs"].dump()));
  } catch (const nlohmann::json::exception& error) {
    throw Failure(fmt::format("{}: malformed results: {}", file, reason_of(error)));
  } catch (const Malformed& error) {
    throw Failure(fmt::format("{}: malformed results: {}", file, error.what()));
  }
  return run;
}

SavedRun merge_runs(std::vector<SavedRun> runs) {
  const bool sharded = std::ranges::any_of(runs, [](const SavedRun& run) { return run.shard.has_value(); });
  if (sharded) check_shards(runs);
  SavedRun merged{.settings = runs.front().settings,
                  .targets = runs.front().targets,
                  .leftovers = runs.front().leftovers};
  for (SavedRun& run : runs) {
    if (run.settings.targets != merged.settings.targets)
      throw Failure(fmt::format("{} and {} have different targets", runs.front().file, run.file));
    keep_common(merged.leftovers.stale_baseline, run.leftovers.stale_baseline);
    keep_common(merged.leftovers.unused_ignores, run.leftovers.unused_ignores);
    if (!sharded && &run != runs.data()) append(merged.leftovers.not_picked, run.leftovers.not_picked);
    for (Result& result : run.results) {
      if (!sharded) result.index = merged.results.size();
      merged.results.push_back(std::move(result));
    }
  }
  std::ranges::sort(merged.results, {}, &Result::index);
  if (merged.results.empty()) throw Failure("there are no results to report");
  return merged;
}

}  // namespace wheelaudit::report
