#include "wheelaudit/diff/diff.hpp"

#include <CLI/CLI.hpp>

#include "wheelaudit/audit/auditor.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/cli/console.hpp"
#include "wheelaudit/cli/settings.hpp"
#include "wheelaudit/report/saved.hpp"
#include "wheelaudit/scan/arguments.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {

namespace {

struct DiffArguments {
  std::string old_path;
  std::string new_path;
  std::string format = "text";
  std::string output;
  std::string jobs;
};

bool hides_content(const Finding& finding) {
  const Rule* rule = rule_of(finding);
  return finding.severity == Severity::error &&
         (finding.leaves_unread() || (rule != nullptr && rule->ignoring != Rule::Ignoring::freely));
}

std::vector<Result> read_release(const std::string& path, ScanContext& context) {
  std::vector<Result> results;
  if (path.ends_with(".json") || path.ends_with(".jsonl")) {
    results = merge_runs({parse_saved_run(read_file(path, limits::results_document), path)}).results;
  } else {
    Auditor({}, collect_inputs({path}, complain), context).run([&](Result result) {
      results.push_back(std::move(result));
    });
  }
  std::erase_if(results, [](const Result& result) { return result.kind == InputKind::sdist; });
  if (results.empty()) throw Failure(path + ": holds no wheel");
  for (const Result& result : results) {
    if (!result.error.empty()) throw Failure(result.error);
    if (result.kind != InputKind::wheel) throw Failure(result.path + ": diff compares wheels only");
    // What could not be read would look like a need that has gone.
    for (const Finding& finding : result.findings)
      if (hides_content(finding))
        throw Failure(fmt::format("cannot compare {}: {}", result.path, finding.message));
  }
  return results;
}

int run_diff(const DiffArguments& arguments) {
  if (!contains(std::array{"text", "markdown", "json"}, arguments.format))
    throw Failure(fmt::format("diff writes text, markdown or json, not '{}'", arguments.format));
  Pool pool(parse_jobs(arguments.jobs));
  ScanContext context{pool};
  const std::vector<Result> old_wheels = read_release(arguments.old_path, context);
  const std::vector<Result> new_wheels = read_release(arguments.new_path, context);
  const bool one_pair =
      old_wheels.size() == 1 && new_wheels.size() == 1 && type_of(arguments.new_path) != FileType::folder;
  const std::vector<Comparison> comparisons = one_pair
                                                  ? std::vector{compare_wheels(old_wheels[0], new_wheels[0])}
                                                  : compare_releases(old_wheels, new_wheels);
  Output output(arguments.output);
  output.write(render_comparisons(comparisons, arguments.format));
  output.commit();
  return std::ranges::any_of(comparisons, &Comparison::is_worse) ? 1 : 0;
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
                         {"output", "-o", "FILE", "Write the comparison there", &arguments->output},
                         {"jobs", "-j", "N", "Threads", &arguments->jobs}});
  command.footer(
      "Examples:\n  wheelaudit diff last-release/ dist/\n  wheelaudit diff last-release.json dist/ "
      "--format markdown");
  command.callback([arguments, &invocation] { invocation.exit_status = run_diff(*arguments); });
}

}  // namespace wheelaudit
