// `check` and `show`.
#include <CLI/CLI.hpp>

#include "cli/auditwheel.hpp"
#include "cli/check_arguments.hpp"
#include "cli/configure.hpp"
#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/install/index/named_inputs.hpp"

namespace wheelaudit::cli {

namespace {

constexpr auto check_examples = R"(Examples:
  wheelaudit check dist/*.whl
  wheelaudit check --upload --strict dist/*
  wheelaudit check --stack --target rhel-8 --target cluster.json wheelhouse/
  wheelaudit check --target cluster.json uv.lock
  wheelaudit check --target cluster.json -r requirements.txt --cache ~/.cache/wheelaudit
  wheelaudit check --gpu A100 --driver 535.104.05 jax_cuda12_plugin-*.whl
  wheelaudit check .venv)";

constexpr auto show_examples = R"(Examples:
  wheelaudit show numpy-*.whl
  wheelaudit show --target host --library-path /opt/nccl/lib torch-*.whl
  wheelaudit show --target host demo-1.0-cp312-cp312-linux_x86_64.whl
  wheelaudit show --json numpy-*.whl
  wheelaudit show /usr/bin/ssh)";

struct CommandArguments : CheckArguments {
  Strings paths;
  AuditwheelArguments auditwheel;
  std::string shard;
};

Strings paths_listed_in(const std::string& list) {
  Strings paths;
  for (const std::string& line :
       split_any(decode_text_file(read_file(list, limits::gib)), std::string_view("\r\n\0", 3))) {
    // Editors and Windows leave spaces and quotes around a path.
    std::string_view path = type_without_following(line) == FileType::absent ? trim(line) : line;
    if (path.size() > 2 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

install::NamedInputs inputs_of(const CommandArguments& arguments, install::Fetcher& fetcher) {
  const RunSettings& run = arguments.audit.run;
  install::NamedInputs named{fetcher, complain, arguments.lock,
                             arguments.auditwheel.json ? scan::Sdists::pass_over
                             : run.upload              ? scan::Sdists::read
                                                       : scan::Sdists::list};
  Strings withheld = arguments.applied.withheld_inputs;
  Strings more = arguments.audit.files_from.empty() ? Strings() : paths_listed_in(arguments.audit.files_from);
  if (arguments.is_from_found_configuration("files-from") &&
      std::erase_if(more, install::leads_to_network) > 0)
    withheld.push_back(arguments.audit.files_from + ": " +
                       needs_naming(run.config, "add an address or a lock file"));
  named.add_paths(arguments.paths);
  named.add_paths(more);
  named.add_requirements(arguments.requirements);
  if (!run.upload && !run.stack) named.drop_sdists_with_wheels();
  for (const std::string& reason : withheld) named.inputs.push_back({run.config, InputKind::wheel, reason});

  if (named.lists.empty() && named.inputs.empty())
    throw Failure("nothing to audit: give a wheel, an ELF file, a folder or a lock file");
  const auto is_sdist = [](const scan::Input& input) { return input.kind == InputKind::sdist; };
  if (named.lists.empty() && !run.upload && std::ranges::all_of(named.inputs, is_sdist))
    throw Failure(fmt::format("nothing to audit: {} is not a wheel, and only --upload reads an sdist",
                              named.inputs[0].path));
  return named;
}

std::optional<Shard> shard_of(const std::string& text, const std::vector<scan::Input>& inputs) {
  if (text.empty()) return std::nullopt;
  const std::vector<std::string_view> parts = split(text, '/');
  Shard shard{parse_number(parts.front()).value_or(UINT64_MAX), parse_number(parts.back()).value_or(0),
              inputs.size()};
  if (parts.size() != 2 || shard.index >= shard.count || shard.count > UINT32_MAX)
    throw Failure(fmt::format("--shard takes I/N with I from 0 to N-1, not '{}'", text));
  formats::Digest digest("sha256");
  for (const scan::Input& input : inputs)
    digest.update(as_bytes({input.path.c_str(), input.path.size() + 1}));
  shard.digest = formats::to_hex(digest.finish());
  return shard;
}

std::uint64_t size_of_wheels(const std::vector<scan::Input>& inputs, const Shard& shard) {
  std::uint64_t total = 0;
  for (size_t i = shard.index; i < inputs.size(); i += shard.count)
    if (inputs[i].kind == InputKind::wheel) total += size_of_file(inputs[i].path);
  return total;
}

int run_check(CommandArguments& arguments, const CLI::App& command, bool show) {
  arguments.configure(command);
  const AuditArguments& audit = arguments.audit;
  const report::Format& format = report::find_format(arguments.output.format);
  driver::AuditOptions options = arguments.audit_options();
  options.describe = show || format.needs_binaries;
  options.shows_notes = show || arguments.output.format != "text" || arguments.output.verbose > 0;

  Pool pool(parse_jobs(audit.jobs));
  scan::ScanContext context{pool};
  install::Fetcher fetcher = arguments.make_fetcher();
  install::NamedInputs named = inputs_of(arguments, fetcher);
  tell_idle_options(command, arguments, named);
  const bool has_pins = !named.lists.empty();
  if (arguments.auditwheel.json && has_pins)
    throw Failure("--json takes one wheel; for a lock file, use --format json");
  if (arguments.auditwheel.json)
    return arguments.auditwheel.print_json(named.inputs, arguments.output.output, context);
  driver::Stopwatch watch(options.timings);
  const driver::Setup setup(std::move(options), driver::expected_of(named.inputs, named.lists), context);
  const driver::Plan plan = driver::make_plan(setup, std::move(named.inputs), std::move(named.lists));
  watch.lap("plan");
  std::map<std::string, RepairForecast> forecasts;
  if (show && contains(audit.run.targets, "host"))
    forecasts = arguments.auditwheel.forecast(plan.inputs, audit, context);
  Output output(arguments.output.output);
  report::ReportOptions report_options = arguments.output.report_options(output);
  report_options.settings = audit.run;
  report_options.settings.stack = audit.run.stack || has_pins;
  report_options.settings.targets = setup.target_names();
  report_options.targets = driver::describe_targets(setup, plan);
  report_options.shard = shard_of(arguments.shard, plan.inputs);
  report_options.facts = show;
  const std::unique_ptr<report::Report> report = format.make(output, report_options);
  const Shard shard = report_options.shard.value_or(Shard());
  Summary summary;
  size_t from_cache = 0;
  {
    Progress progress(context, [&] { return size_of_wheels(plan.inputs, shard); }, !arguments.output.quiet);
    // It is left for the end of the process to free, which takes a large stack a twentieth less time.
    static driver::Runner* volatile runner = nullptr;
    runner = new driver::Runner(setup, plan, shard);
    summary.leftovers = runner->run_all([&](Result result) {
      if (forecasts.contains(result.path)) result.repair = forecasts.at(result.path);
      const auto hidden = progress.hide();
      if (!result.error.empty()) complain(result.error);
      summary.add(result);
      driver::Stopwatch reporting(setup.options.timings);
      report->add(result);
      reporting.lap("report");
    });
    from_cache = runner->results_from_cache();
  }
  if (!arguments.cache.empty() && arguments.output.verbose > 1)
    complain(fmt::format("{} of {} came from the cache", from_cache, counted(summary.inputs, "result")));

  watch = driver::Stopwatch(setup.options.timings);
  report->finish(summary);
  output.commit();
  watch.lap("output");
  if (setup.options.timings) std::ranges::for_each(setup.options.timings->lines(), complain);
  if (!format.names_configuration(report_options)) arguments.name_configuration(&summary);
  return show && summary.exit_status() == 1 ? 0 : summary.exit_status();
}

void add_audit_command(CLI::App& program, Invocation& invocation, bool show) {
  CLI::App& command = *program.add_subcommand(show ? "show" : "check",
                                              show ? "Print the facts: tags, versions, libraries and GPU code"
                                                   : "Judge wheels, ELF files, folders and environments");
  const auto arguments = std::make_shared<CommandArguments>();
  command.add_option("paths", arguments->paths, "Wheels, ELF files, folders, globs, lock files or URLs")
      ->option_text("PATH...");
  add_settings(command, arguments->settings());
  add_settings(command, {{"shard", "", "I/N", "Audit part I of N, counted from 0; `report` merges the parts",
                          &arguments->shard}});
  add_settings(command, arguments->configuration_settings());
  if (show) add_settings(command, arguments->auditwheel.settings());
  command.footer(show ? show_examples : check_examples);
  command.callback([arguments, &command, &invocation, show] {
    arguments->output.verbose += invocation.verbosity;
    invocation.exit_status = run_check(*arguments, command, show);
  });
}

}  // namespace

void add_check_command(CLI::App& program, Invocation& invocation) {
  add_audit_command(program, invocation, false);
}

void add_show_command(CLI::App& program, Invocation& invocation) {
  add_audit_command(program, invocation, true);
}

}  // namespace wheelaudit::cli
