#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "cli/settings.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/report/saved.hpp"

namespace wheelaudit::cli {

namespace {

int run_report(const Strings& files, const OutputArguments& arguments) {
  const report::Format& format = report::find_format(arguments.format);
  const report::SavedRun run = report::merge_runs(transformed(files, [](const std::string& file) {
    return report::parse_saved_run(read_file(file, limits::results_document), file);
  }));

  Output output(arguments.output);
  report::ReportOptions options = arguments.report_options(output);
  options.settings = run.settings;
  options.targets = run.targets;
  const std::unique_ptr<report::Report> report = format.make(output, options);
  Summary summary{.leftovers = run.leftovers};
  for (const Result& result : run.results) {
    if (!result.error.empty()) complain(result.error);
    summary.add(result);
    report->add(result);
  }
  report->finish(summary);
  output.commit();
  return summary.exit_status();
}

}  // namespace

void add_report_command(CLI::App& program, Invocation& invocation) {
  const auto arguments = std::make_shared<std::pair<Strings, OutputArguments>>();
  CLI::App& command =
      *program.add_subcommand("report", "Merge json or jsonl results, and render them in any format");
  command.add_option("files", arguments->first, "Results of `check`, such as all the shards of a run")
      ->required()
      ->option_text("FILE...");
  add_settings(command, arguments->second.settings());
  command.footer(
      "Examples:\n  wheelaudit report shards/*.jsonl\n  wheelaudit report results.json --format html -o "
      "report.html");
  command.callback([arguments, &invocation] {
    arguments->second.verbose += invocation.verbosity;
    invocation.exit_status = run_report(arguments->first, arguments->second);
  });
}

}  // namespace wheelaudit::cli
