#include "wheelaudit/driver/newest.hpp"

#include <CLI/CLI.hpp>

#include "cli/check_arguments.hpp"
#include "cli/console.hpp"
#include "wheelaudit/packaging/requirement.hpp"

namespace wheelaudit::cli {

namespace {

constexpr auto newest_examples = R"(Examples:
  wheelaudit newest jaxlib --target cluster.json
  wheelaudit newest 'numpy<2' scipy --target rhel-8 --python-version 3.11 -o constraints.txt

Exit status: 0 each has a release that works; 1 one has none; 2 the job could not be done.)";

struct NewestArguments : SearchArguments {
  Strings wanted;
};

// Those for one project hold together.
std::vector<Requirement> parse_wanted(const Strings& texts) {
  std::vector<Requirement> requirements;
  for (const std::string& text : texts) {
    const Requirement requirement = packaging::parse_requirement(text);
    if (!requirement.fault.empty()) throw Failure(requirement.fault);
    if (requirement.has_url)
      throw Failure(requirement.project + " is given by its address, so there is no release to choose");
    const auto same = std::ranges::find_if(requirements, [&](const Requirement& each) {
      return each.project == requirement.project && each.marker == requirement.marker;
    });
    if (same == requirements.end()) {
      requirements.push_back(requirement);
    } else if (!requirement.specifier.empty()) {
      same->specifier += (same->specifier.empty() ? "" : ",") + requirement.specifier;
      same->text = same->project + same->specifier;
    }
  }
  return requirements;
}

int run_newest(NewestArguments& arguments, const CLI::App& command) {
  arguments.configure(command);
  const std::vector<Requirement> requirements = parse_wanted(arguments.wanted);
  if (arguments.audit.run.targets.empty())
    throw Failure("newest needs a --target: host, a profile, or a name such as rhel-8");
  Pool pool(parse_jobs(arguments.audit.jobs));
  scan::ScanContext context{pool};
  driver::AuditOptions options = arguments.audit_options();
  options.describe = options.shows_notes = false;
  const driver::Setup setup(std::move(options), {.wheels = true}, context);
  const driver::Plan no_jobs = driver::make_plan(setup, {});
  driver::Runner runner(setup, no_jobs);
  install::Fetcher fetcher = arguments.make_fetcher();
  install::RequirementsFiles constraints(fetcher);
  if (arguments.takes_prereleases) constraints.settings.set("pre", "yes");
  const install::Index index(fetcher, constraints.settings, complain);
  arguments.name_configuration();

  Output output(arguments.output.output);
  int status = 0;
  for (const Requirement& requirement : requirements) {
    try {
      const driver::Newest newest =
          driver::find_newest(requirement, constraints, index, setup, runner, complain);
      if (!newest.constraint.empty())
        output.write(newest.constraint + (requirement.marker.empty() ? "" : "; " + requirement.marker) +
                     "\n");
      else if (newest.applies)
        status = std::max(status, 1);
    } catch (const Failure& error) {
      complain(error.what());
      status = 2;
    }
  }
  if (setup.options.cache) setup.options.cache->trim();
  // A file that lacks a line would let pip take any release of that project.
  if (status == 0 || arguments.output.output.empty()) output.commit();
  return status;
}

}  // namespace

void add_newest_command(CLI::App& program, Invocation& invocation) {
  CLI::App& command = *program.add_subcommand("newest", "Find the newest release that works on every target");
  const auto arguments = std::make_shared<NewestArguments>();
  command.add_option("requirements", arguments->wanted, "Projects, each perhaps with a version specifier")
      ->required()
      ->option_text("REQUIREMENT...");
  add_settings(command,
               arguments->search_settings("extra group no-default-groups requirements stack verbose"));
  command.footer(newest_examples);
  command.callback(
      [arguments, &command, &invocation] { invocation.exit_status = run_newest(*arguments, command); });
}

}  // namespace wheelaudit::cli
