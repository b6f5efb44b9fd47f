#include "wheelaudit/driver/constrain.hpp"

#include <CLI/CLI.hpp>

#include "cli/check_arguments.hpp"
#include "cli/console.hpp"

namespace wheelaudit::cli {

namespace {

constexpr auto constrain_examples = R"(Examples:
  wheelaudit constrain .venv -o constraints.txt
  wheelaudit constrain wheelhouse/ --target cluster.json > constraints.txt
  wheelaudit constrain uv.lock --target rhel-9 --python-version 3.12 --import train.py

Exit status: 0 all is mended, or nothing was broken; 1 an error is left; 2 the job could not be done.)";

struct ConstrainArguments : SearchArguments {
  Strings paths;
};

// True for an environment, and false for wheels and pins.
bool is_environment(const install::NamedInputs& named) {
  for (const scan::Input& input : named.inputs) {
    if (!input.error.empty()) throw Failure(input.error);
    if (is_distribution(input.kind)) continue;
    if (input.kind != InputKind::environment)
      throw Failure(input.path + " is no installation: give an environment, wheels, a lock file or -r FILE");
    if (named.inputs.size() > 1 || !named.lists.empty())
      throw Failure("constrain takes one installation, so give the environment " + input.path + " alone");
    return true;
  }
  if (named.inputs.empty() && named.lists.empty())
    throw Failure("nothing to constrain: give an environment, wheels, a lock file or -r FILE");
  return false;
}

// A line of the user's own that pins the same project would conflict.
std::string how_to_take(const driver::Constraints& found, const Strings& lists, const std::string& output) {
  if (!found.install_command.empty()) return "to install the pins, run: " + found.install_command;
  const std::string file = output.empty() || output == "-" ? "THIS-OUTPUT" : shell_word(output);
  std::string command = fmt::format("pip download -c {} -d NEW-FOLDER YOUR-REQUIREMENTS", file);
  if (!lists.empty() && base_name(lists[0]) == "uv.lock") {
    command = "uv lock";
    for (const auto& [project, pin] : found.pins) command += " -P " + shell_word(pin);
  } else if (!lists.empty()) {
    command = fmt::format("uv pip compile -c {} -o {} YOUR-REQUIREMENTS", file, shell_word(lists[0]));
  }
  return fmt::format("remove any pin of your own on {}, and lock again with: {}",
                     listed(transformed(found.pins, [](const auto& pin) { return pin.first; }), 8, "or"),
                     command);
}

int run_constrain(ConstrainArguments& arguments, const CLI::App& command) {
  arguments.configure(command);
  install::Fetcher fetcher = arguments.make_fetcher();
  install::NamedInputs named{fetcher, complain, arguments.lock, scan::Sdists::list};
  named.add_paths(arguments.paths);
  named.add_requirements(arguments.requirements);
  const bool is_installed = is_environment(named);
  if (!is_installed && arguments.audit.run.targets.empty())
    throw Failure("constrain needs a --target: host, a profile, or a name such as rhel-8");

  Pool pool(parse_jobs(arguments.audit.jobs));
  scan::ScanContext context{pool};
  driver::AuditOptions options = arguments.audit_options();
  options.settings.stack = !is_installed;
  options.describe = options.shows_notes = false;
  options.checks_tags = options.settings.fail_on == "promise";
  if (options.settings.targets.empty()) options.settings.targets = {"host"};
  const driver::Setup setup(std::move(options), driver::expected_of(named.inputs, named.lists), context);
  const Strings lists = transformed(named.lists, &install::PinList::name);
  driver::Plan plan = driver::make_plan(setup, std::move(named.inputs), std::move(named.lists));
  install::RequirementsFiles constraints(fetcher);
  for (const std::string& file : arguments.requirements) constraints.read(file, fetcher);
  if (arguments.takes_prereleases) constraints.settings.set("pre", "yes");
  const install::Index index(fetcher, constraints.settings, complain);
  arguments.name_configuration();

  Output output(arguments.output.output);
  const auto tell_trial = [&](const std::string& line) {
    if (arguments.output.verbose > 0) complain(line);
  };
  const driver::Constraints found =
      driver::find_constraints(setup, plan, {constraints, index, complain, tell_trial});
  if (found.needs_locking)
    complain("so the pins could not be tried in full; check again once they are installed");
  if (!found.pins.empty()) complain(how_to_take(found, lists, arguments.output.output));
  for (const auto& [project, pin] : found.pins) output.write(pin + "\n");
  output.commit();
  if (setup.options.cache) setup.options.cache->trim();
  return found.is_whole ? 0 : 1;
}

}  // namespace

void add_constrain_command(CLI::App& program, Invocation& invocation) {
  CLI::App& command =
      *program.add_subcommand("constrain", "Find the pins that make a broken installation import");
  const auto arguments = std::make_shared<ConstrainArguments>();
  command
      .add_option("paths", arguments->paths, "An environment, or wheels, folders of wheels and lock files")
      ->option_text("PATH...");
  add_settings(command, arguments->search_settings("verbose"));
  add_settings(command,
               {{"verbose", "-v", "", "Name each release that is tried", &arguments->output.verbose}});
  command.footer(constrain_examples);
  command.callback([arguments, &command, &invocation] {
    arguments->output.verbose += invocation.verbosity;
    invocation.exit_status = run_constrain(*arguments, command);
  });
}

}  // namespace wheelaudit::cli
