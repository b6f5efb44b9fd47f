#include "wheelaudit/report/diff/diff.hpp"

#include <CLI/CLI.hpp>

#include "cli/check_arguments.hpp"
#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/report/saved.hpp"
#include "wheelaudit/scan/arguments.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::cli {

namespace {

struct DiffArguments : CheckArguments {
  std::string old_path;
  std::string new_path;
  std::string format = "text";
  std::string output_file;
};

bool hides_content(const FindingReport& finding) {
  const rules::Rule* rule = systems::rule_named(finding.rule);
  return finding.severity == Severity::error &&
         (finding.flags.unread || (rule != nullptr && rule->ignoring != rules::Rule::Ignoring::freely));
}

std::optional<report::SavedRun> read_saved(const std::string& path) {
  if (!path.ends_with(".json") && !path.ends_with(".jsonl")) return std::nullopt;
  return report::merge_runs({report::parse_saved_run(read_file(path, limits::results_document), path)});
}

// Whatever let the saved side pass lets the other pass too, or the very same file could be worse.
void check_alike(const RunSettings& saved, RunSettings& settings) {
  for (const std::string& glob : saved.exclude) add_unique(settings.exclude, glob);
  for (const std::string& ignore : saved.ignore) add_unique(settings.ignore, ignore);
  if (settings.cpu.empty()) settings.cpu = saved.cpu;
  if (settings.fail_on.empty()) settings.fail_on = saved.fail_on;
  if (settings.fail_on.empty() && !saved.targets.empty() && !saved.upload && saved.plat.empty())
    settings.fail_on = "breakage";
}

std::vector<Result> read_release(const std::string& path, std::optional<report::SavedRun> saved,
                                 const driver::AuditOptions& options, scan::ScanContext& context) {
  std::vector<Result> results;
  if (saved) {
    results = std::move(saved->results);
  } else {
    std::vector<scan::Input> inputs = scan::collect_inputs({path}, complain);
    const driver::Setup setup(options, driver::expected_of(inputs), context);
    const driver::Plan plan = driver::make_plan(setup, std::move(inputs));
    driver::Runner(setup, plan).run_all([&](Result result) { results.push_back(std::move(result)); });
  }
  std::erase_if(results, [](const Result& result) { return result.kind == InputKind::sdist; });
  if (results.empty()) throw Failure(path + ": holds no wheel");
  for (const Result& result : results) {
    if (!result.error.empty()) throw Failure(result.error);
    if (result.kind != InputKind::wheel) throw Failure(result.path + ": diff compares wheels only");
    // What could not be read would look like a need that has gone.
    for (const FindingReport& finding : result.findings)
      if (hides_content(finding))
        throw Failure(fmt::format("cannot compare {}: {}", result.path, finding.message));
  }
  return results;
}

int run_diff(DiffArguments& arguments, const CLI::App& command) {
  arguments.configure(command);
  if (!contains(std::array{"text", "markdown", "json"}, arguments.format))
    throw Failure(fmt::format("diff writes text, markdown or json, not '{}'", arguments.format));
  Pool pool(parse_jobs(arguments.audit.jobs));
  scan::ScanContext context{pool};
  driver::AuditOptions options = arguments.audit_options();
  std::optional<report::SavedRun> old_run = read_saved(arguments.old_path);
  std::optional<report::SavedRun> new_run = read_saved(arguments.new_path);
  if (const std::optional<report::SavedRun>& saved = old_run ? old_run : new_run)
    check_alike(saved->settings, options.settings);
  const std::vector<Result> old_wheels =
      read_release(arguments.old_path, std::move(old_run), options, context);
  const std::vector<Result> new_wheels =
      read_release(arguments.new_path, std::move(new_run), options, context);
  arguments.name_configuration();
  const bool one_pair =
      old_wheels.size() == 1 && new_wheels.size() == 1 && type_of(arguments.new_path) != FileType::folder;
  const std::vector<report::Comparison> comparisons =
      one_pair ? std::vector{report::compare_wheels(old_wheels[0], new_wheels[0])}
               : report::compare_releases(old_wheels, new_wheels);
  Output output(arguments.output_file);
  output.write(report::render_comparisons(comparisons, arguments.format));
  output.commit();
  return std::ranges::any_of(comparisons, &report::Comparison::is_worse) ? 1 : 0;
}

}  // namespace

void add_diff_command(CLI::App& program, Invocation& invocation) {
  const auto arguments = std::make_shared<DiffArguments>();
  CLI::App& command = *program.add_subcommand(
      "diff", "Say where a release no longer installs, what it lost, and what more it asks of a host");
  command.add_option("old", arguments->old_path, "A wheel, a folder of wheels, or saved JSON results")
      ->required()
      ->option_text("OLD");
  command.add_option("new", arguments->new_path, "The same, for the new release")
      ->required()
      ->option_text("NEW");
  add_settings(command, {{"format", "", "FORMAT", "text (default), markdown or json", &arguments->format},
                         {"output", "-o", "FILE", "Write the comparison there", &arguments->output_file}});
  add_settings(command, arguments->some_settings(
                            "baseline cpu driver exclude fail-on gpu ignore import jobs library-path "
                            "max-size plat python-version stack strict target upload with"));
  command.footer(
      "Examples:\n  wheelaudit diff last-release/ dist/\n  wheelaudit diff last-release.json dist/ "
      "--format markdown");
  command.callback(
      [arguments, &command, &invocation] { invocation.exit_status = run_diff(*arguments, command); });
}

}  // namespace wheelaudit::cli
