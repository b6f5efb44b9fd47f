// Each command adds itself to the program, and leaves its exit status in the invocation when it runs.
#pragma once

namespace CLI {
class App;
}

namespace wheelaudit::cli {

struct Invocation {
  int verbosity = 0;  // from before the command, where auditwheel takes -v
  int exit_status = 0;
};

void add_check_command(CLI::App& program, Invocation& invocation);
void add_show_command(CLI::App& program, Invocation& invocation);
void add_newest_command(CLI::App& program, Invocation& invocation);
void add_constrain_command(CLI::App& program, Invocation& invocation);
void add_host_command(CLI::App& program);
void add_diff_command(CLI::App& program, Invocation& invocation);
void add_rewrite_commands(CLI::App& program, Invocation& invocation);
void add_lddtree_command(CLI::App& program);
void add_report_command(CLI::App& program, Invocation& invocation);
void add_reference_commands(CLI::App& program);
void add_manual_commands(CLI::App& program);

int run_program_with(int argc, const char* const* argv);

}  // namespace wheelaudit::cli
