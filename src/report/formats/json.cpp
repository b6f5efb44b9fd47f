#include "report/told_run.hpp"
#include "wheelaudit/report/result_json.hpp"

namespace wheelaudit::report {

namespace {

class JsonReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    run_.add_to_count(result);
    output_.write(std::exchange(started_, true) ? "," : head());
    output_.write("\n    " + replace_all(dump_json(result_to_json(result), 2), "\n", "\n    "));
  }

  void finish(const Summary& summary) override {
    output_.write(fmt::format("{}\n  ],\n  \"to_do\": {},\n  \"summary\": {}\n}}\n", started_ ? "" : head(),
                              dump_json(to_do_to_json(to_do_.lists())),
                              dump_json(summary_to_json(run_.with_causes(summary)))));
  }

 private:
  // The results are written as they come, so the document is put together by hand.
  std::string head() const {
    const Json run = run_to_json(options_.settings, options_.shard, options_.targets);
    std::string text = "{\n";
    for (const auto& [key, value] : run.items())
      text += fmt::format("  \"{}\": {},\n", key, dump_json(value));
    return text + "  \"results\": [";
  }

  ToldRun run_{options_};
  ToDo to_do_{options_.targets};
  bool started_ = false;
};

class JsonLinesReport final : public Report {
 public:
  using Report::Report;

  void add(const Result& result) override {
    to_do_.add(result);
    run_.add_to_count(result);
    output_.write(dump_json(result_to_json(result)) + "\n");
  }

  void finish(const Summary& summary) override {
    Json run = run_to_json(options_.settings, options_.shard, options_.targets);
    run["to_do"] = to_do_to_json(to_do_.lists());
    run["summary"] = summary_to_json(run_.with_causes(summary));
    output_.write(dump_json(std::move(run)) + "\n");
  }

 private:
  ToldRun run_{options_};
  ToDo to_do_{options_.targets};
};

}  // namespace

extern const Format json_format{"json", true, make_report<JsonReport>};
extern const Format jsonl_format{"jsonl", true, make_report<JsonLinesReport>};

}  // namespace wheelaudit::report
