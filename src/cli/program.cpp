#include <CLI/CLI.hpp>

#include <csignal>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "wheelaudit/base/io/output.hpp"
#include "wheelaudit/base/pool.hpp"

namespace wheelaudit::cli {

namespace {

constexpr auto program_examples = R"(Examples:
  wheelaudit check dist/*.whl                 is it whole, and is its tag true?
  wheelaudit check --upload dist/*            will PyPI take the whole release?
  wheelaudit check --target rhel-8 *.whl      will it load on that system?
  wheelaudit check --target host uv.lock      will all that it installs work here?
  wheelaudit newest jaxlib --target host      which release does?
  wheelaudit constrain .venv                  which pins make it import?
  wheelaudit host -o cluster.json             describe this machine, for --target
  wheelaudit show torch-*.whl                 versions, libraries and GPU code

Exit status: 0 no error; 1 at least one error; 2 the job could not be done.)";

// A hint for the first word that is no command or option.
std::string spelling_hint(const CLI::App& program) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  const CLI::App& command = chosen.empty() ? program : *chosen[0];
  Strings known;
  for (const CLI::App* each : command.get_subcommands({})) known.push_back(each->get_name());
  for (const CLI::Option* option : command.get_options())
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  const Strings unknown = program.remaining(true);
  if (unknown.empty()) return "";
  return fmt::format("unknown {} '{}'{}",
                     unknown[0].starts_with('-') ? "option"
                     : chosen.empty()            ? "command"
                                                 : "argument",
                     unknown[0], did_you_mean(before(unknown[0], "="), known));
}

// CLI11 wants them last first. It would give `--option=`, as from an empty variable, the next one as its
// value.
Strings arguments_for_parser(int argc, const char* const* argv) {
  Strings arguments;
  for (const std::string_view argument : std::span(argv, argv + argc).subspan(std::min(argc, 1))) {
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1)
      append(arguments, {std::string(before(argument, "=")), ""});
    else
      arguments.emplace_back(argument);
  }
  std::ranges::reverse(arguments);
  return arguments;
}

void add_other_commands(CLI::App& program, Invocation& invocation) {
  add_show_command(program, invocation);
  add_newest_command(program, invocation);
  add_constrain_command(program, invocation);
  add_host_command(program);
  add_diff_command(program, invocation);
  add_rewrite_commands(program, invocation);
  add_lddtree_command(program);
  add_report_command(program, invocation);
  add_reference_commands(program);
  add_manual_commands(program);
}

int parse_and_run(int argc, const char* const* argv) {
  // Scripts ask this often, and it needs no parser.
  if (argc == 2 && std::string_view(argv[1]) == "--version") {
    print("wheelaudit " WHEELAUDIT_VERSION "\n");
    return 0;
  }
  CLI::App program(
      "Tells whether a wheel is whole, and whether it will load where its tag says or on a given machine.",
      "wheelaudit");
  Invocation invocation;
  program.set_version_flag("-V,--version", "wheelaudit " WHEELAUDIT_VERSION);
  program.add_flag("-v,--verbose", invocation.verbosity, "Say more")->option_text(" ");
  program.require_subcommand(1);
  program.get_formatter()->enable_footer_formatting(false);
  program.get_formatter()->column_width(34);
  program.get_formatter()->right_column_width(66);
  // To set up the other commands would be a twentieth of a small wheel's audit.
  add_check_command(program, invocation);
  if (argc < 2 || std::string_view(argv[1]) != "check") add_other_commands(program, invocation);
  program.footer(program_examples);
  try {
    program.parse(arguments_for_parser(argc, argv));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    program.exit(request, text, text);
    print(text.str());
  } catch (const CLI::ParseError& error) {
    const std::string hint = spelling_hint(program);
    const std::string command =
        program.get_subcommands().empty() ? "" : program.get_subcommands()[0]->get_name() + " ";
    throw Failure(fmt::format("{} (see `wheelaudit {}--help`)", hint.empty() ? error.what() : hint, command));
  }
  return invocation.exit_status;
}

}  // namespace

int run_program_with(int argc, const char* const* argv) {
  // A closed pipe and a file size limit then show as failed writes.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  remove_temporaries_on_signal();
  occupy_standard_descriptors();
  try {
    return parse_and_run(argc, argv);
  } catch (const std::bad_alloc&) {
    complain(out_of_memory());
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return 2;
}

}  // namespace wheelaudit::cli
