// The man page and the shell completions, made from the commands themselves so that they cannot drift.
#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "wheelaudit/report/report.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::cli {

namespace {

Strings option_names(const CLI::Option& option) {
  Strings names;
  for (const std::string& name : option.get_snames()) names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
  return names;
}

Strings options_of(const CLI::App& command) {
  Strings names;
  for (const CLI::Option* option : command.get_options()) append(names, option_names(*option));
  return names;
}

std::vector<const CLI::App*> commands_of(const CLI::App& program) {
  return program.get_subcommands([](const CLI::App*) { return true; });
}

// The words that may follow a command or an option.
std::map<std::string, Strings> known_values() {
  std::map<std::string, Strings> values{{"--format", report::format_names()},
                                        {"--color", {"auto", "always", "never"}},
                                        {"--target", {"host"}},
                                        {"list", {"policies", "targets", "cpus", "rules"}},
                                        {"completion", {"bash", "zsh", "fish"}}};
  for (const rules::Rule* rule : systems::all_rules()) values["explain"].emplace_back(rule->id);
  values["--ignore"] = values["explain"];
  for (const systems::Distribution& distribution : systems::distributions())
    add_unique(values["--target"], distribution.name);
  return values;
}

// bash and zsh differ only in how the words are read and offered.
std::string case_statements(const CLI::App& program) {
  Strings names;
  std::string text = "  case $command in\n";
  for (const CLI::App* command : commands_of(program)) {
    names.push_back(command->get_name());
    text += fmt::format("    {}) options=\"{}\" ;;\n", command->get_name(), join(options_of(*command), " "));
  }
  text += fmt::format(
      "    *) options=\"{}\" ;;\n  esac\n  case $previous in\n    *wheelaudit) values=\"{}\" ;;\n",
      join(options_of(program), " "), join(names, " "));
  for (const auto& [word, values] : known_values())
    text += fmt::format("    {}) values=\"{}\" ;;\n", word, join(values, " "));
  return text + "  esac\n  [[ $current == -* ]] && values=$options\n";
}

std::string bash_completion(const CLI::App& program) {
  return fmt::format(
      "# shellcheck shell=bash\n_wheelaudit() {{\n"
      "  local command=${{COMP_WORDS[1]}} current=${{COMP_WORDS[COMP_CWORD]}} "
      "previous=${{COMP_WORDS[COMP_CWORD - 1]}} options values=\n"
      "{}  mapfile -t COMPREPLY < <(compgen -W \"$values\" -- \"$current\")\n}}\ncomplete -o default -F "
      "_wheelaudit wheelaudit\n",
      case_statements(program));
}

std::string zsh_completion(const CLI::App& program) {
  return fmt::format(
      "#compdef wheelaudit\n_wheelaudit() {{\n"
      "  local command=$words[2] current=$words[CURRENT] previous=$words[CURRENT-1] offered values=\n"
      "{}  compadd -- ${{=values}} || _files\n}}\n"
      "if [[ $funcstack[1] == _wheelaudit ]]; then _wheelaudit; else compdef _wheelaudit wheelaudit; fi\n",
      replace_all(case_statements(program), "options", "offered"));
}

std::string fish_completion(const CLI::App& program) {
  const auto quoted = [](const std::string& text) { return "'" + replace_all(text, "'", "\\'") + "'"; };
  std::map<std::string, Strings> values = known_values();
  std::string text;
  for (const CLI::App* command : commands_of(program)) {
    const std::string& name = command->get_name();
    const std::string start = fmt::format("complete -c wheelaudit -n '__fish_seen_subcommand_from {}'", name);
    text += fmt::format("complete -c wheelaudit -n __fish_use_subcommand -f -a {} -d {}\n", name,
                        quoted(command->get_description()));
    if (values.contains(name)) text += fmt::format("{} -f -a '{}'\n", start, join(values[name], " "));
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& long_name : option->get_lnames())
        text += fmt::format("{} -l {}{} -d {}\n", start, long_name,
                            option->get_option_text().empty()
                                ? ""
                                : fmt::format(" -r -a '{}'", join(values["--" + long_name], " ")),
                            quoted(option->get_description()));
    }
  }
  return text;
}

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "\n", "\n\\&");
}

std::string man_page(const CLI::App& program) {
  std::string text = fmt::format(
      ".TH WHEELAUDIT 1 \"\" \"wheelaudit {}\"\n.SH NAME\nwheelaudit \\- audit Python wheels and ELF files\n"
      ".SH SYNOPSIS\n.B wheelaudit\n.I COMMAND\n[\\fIOPTIONS\\fR] [\\fIARGUMENTS\\fR]\n.SH "
      "DESCRIPTION\n{}\n.PP\n.nf\n{}\n.fi\n.SH COMMANDS\n",
      WHEELAUDIT_VERSION, roff(program.get_description()), roff(program.get_footer()));
  for (const CLI::App* command : commands_of(program)) {
    text += fmt::format(".SS {}\n{}.\n", command->get_name(), roff(command->get_description()));
    for (const CLI::Option* option : command->get_options())
      if (option != command->get_help_ptr())
        text += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", roff(join(option_names(*option), ", ")),
                            roff(option->get_option_text()), roff(option->get_description()));
    text += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command->get_footer()));
  }
  text += ".SH RULES\n";
  for (const rules::Rule* rule : systems::all_rules())
    text += fmt::format(".TP\n.B {}\n{} Severity: {}.\n", roff(rule->id), roff(rule->explanation),
                        roff(rule->severity));
  return text + ".SH FILES\n" +
         roff(
             "wheelaudit.toml, or [tool.wheelaudit] in pyproject.toml. The keys are the long options of "
             "check.") +
         "\n.SH ENVIRONMENT\n" +
         roff(
             "NO_COLOR, LD_LIBRARY_PATH and SOURCE_DATE_EPOCH. repair also reads auditwheel's variables, "
             "such as AUDITWHEEL_PLAT.") +
         "\n";
}

}  // namespace

void add_manual_commands(CLI::App& program) {
  const auto shell = std::make_shared<std::string>();
  CLI::App& completion =
      *program.add_subcommand("completion", "Print a completion script for bash, zsh or fish");
  completion.add_option("shell", *shell, "The shell")->required()->option_text("bash|zsh|fish");
  completion.footer("Examples:\n  source <(wheelaudit completion bash)");
  completion.callback([shell, &program] {
    if (*shell != "bash" && *shell != "zsh" && *shell != "fish")
      throw Failure(fmt::format("completion takes bash, zsh or fish, not '{}'", *shell));
    print(*shell == "bash"  ? bash_completion(program)
          : *shell == "zsh" ? zsh_completion(program)
                            : fish_completion(program));
  });
  program.add_subcommand("manual", "Print the man page")
      ->footer("Examples:\n  wheelaudit manual | man -l -")
      ->callback([&program] { print(man_page(program)); });
}

}  // namespace wheelaudit::cli
